// The threads that work on one replica together: a few lanes of a warp on the GPU, and a single
// thread on the CPU. All teams of a warp stay in step, so every lane must reach each call here.
#ifndef KMC_BASE_TEAM_H
#define KMC_BASE_TEAM_H

#include "physics/base/portable.h"

typedef struct {
    int lane, width;
} Team;

#ifdef __CUDACC__
// Makes what the lanes have written visible to one another.
PORTABLE void team_sync(void) {
    __syncwarp();
}

// Whether the condition holds for any team in step with this one.
PORTABLE bool teams_any(bool condition) {
    return __any_sync(~0u, condition);
}
#else
PORTABLE void team_sync(void) {
}

PORTABLE bool teams_any(bool condition) {
    return condition;
}
#endif

#endif
