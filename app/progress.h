// How far a run has come: a bar on a terminal, and occasional lines in a log.
#ifndef KMC_APP_PROGRESS_H
#define KMC_APP_PROGRESS_H

#include <stdint.h>

typedef struct {
    double wall_time;      // s
    double share_done;     // of the whole run, from 0 to 1
    double simulated_time; // in the batch at hand
    uint64_t events;       // since the program started
} ProgressSample;

// Zeroed at first.
typedef struct {
    int64_t sample_count;
    ProgressSample first;
    double next_wall_time; // s; nothing is shown before it
} Progress;

// Cheap enough to call after every slice.
void progress_update(Progress *progress, ProgressSample now);

#endif
