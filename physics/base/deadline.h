// Wall-clock time, which bounds a slice of work and never changes its result.
#ifndef KMC_BASE_DEADLINE_H
#define KMC_BASE_DEADLINE_H

#include <time.h>

#include "physics/base/portable.h"

// ns, from an arbitrary start.
PORTABLE uint64_t wall_nanoseconds(void) {
#ifdef __CUDACC__
    uint64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
#else
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
#endif
}

#endif
