#include "app/wall_clock.h"

#include <time.h>

static double start;

static double monotonic_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void wall_clock_start(void) {
    start = monotonic_seconds();
}

double wall_clock(void) {
    return monotonic_seconds() - start;
}
