// A stretch of simulated time over which all replicas of one sweep point can be averaged.
#ifndef KMC_MEASURE_WINDOW_H
#define KMC_MEASURE_WINDOW_H

#include "physics/measure/span.h"

typedef struct {
    const Ensemble *ensemble;
    int point;
    const double *times; // increasing; every replica has a mark at each
    int count;           // below 2, the window is empty
} Window;

// From 0 to the last mark that all replicas share. The arena owns the times.
Window window_of_run(const Ensemble *ensemble, int point, Arena *arena);
// From 0 to the end of one replica, on marks that only it need have.
Window window_of_replica(const Ensemble *ensemble, int point, int replica, Arena *arena);
// The part from the first mark at or after `time`.
Window window_from(Window window, double time);
// The index of the mark nearest to `time`.
int window_nearest(Window window, double time);
// The same stretch, with only the marks that cut it into at most `batches` nearly equal parts.
// `times` has room for batches + 1.
Window window_in_batches(Window window, int batches, double *times);

// The marks at the window's times, for a replica counted within its point. The arena owns them.
const Mark *window_marks(Window window, int replica, Arena *arena);
// The time of the last event in any absorbed replica, or 0.
double window_last_absorption(Window window);

static inline double window_end(Window window) {
    return window.times[window.count - 1];
}

static inline double window_duration(Window window) {
    return window_end(window) - window.times[0];
}

#endif
