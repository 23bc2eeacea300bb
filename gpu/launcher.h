// Launches kernels, and checks, counts and times each one.
#ifndef KMC_GPU_LAUNCHER_H
#define KMC_GPU_LAUNCHER_H

#include "gpu/device.h"
#include "physics/engine.h"

enum { MOST_QUEUED_LAUNCHES = 32 };

// Set `progress`, and leave the rest zero.
typedef struct {
    EngineProgress *progress;
    cudaEvent_t moments[MOST_QUEUED_LAUNCHES + 1]; // before the first launch, and after each
    int queued;
} Launcher;

typedef struct {
    const void *function;
    int threads;         // of a block
    size_t shared_bytes; // likewise
    int64_t resident;    // blocks that the card runs at once; 0 if one would not fit
} Kernel;

// Loads the kernel, and finds `resident`.
bool kernel_prepare(Kernel *kernel, Error *error);

// Returns before the kernel has run.
bool launcher_launch(Launcher *launcher, const Kernel *kernel, int64_t blocks, void **arguments,
                     Error *error);
// Copies once all launches have ended well.
bool launcher_copy(Launcher *launcher, void *to, const void *from, size_t bytes, Error *error);
void launcher_free(Launcher *launcher);

#endif
