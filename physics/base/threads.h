// How many threads a loop is worth.
#ifndef KMC_BASE_THREADS_H
#define KMC_BASE_THREADS_H

// A step takes a few ns. Waking threads can take milliseconds on a busy machine, so a short loop
// does better alone.
static inline int threads_for_work(double steps, int threads) {
    return steps < 1e6 ? 1 : threads;
}

#endif
