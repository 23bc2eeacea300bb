// The threads that work on one replica or tile together: lanes of a warp or block on the GPU, and a
// single thread on the CPU. All teams of a warp stay in step, so every lane must reach each call
// here.
#ifndef KMC_BASE_TEAM_H
#define KMC_BASE_TEAM_H

#include "physics/base/portable.h"

typedef struct {
    int lane, width;
} Team;

PORTABLE Team one_lane(void) {
    Team team = {0, 1};
    return team;
}

#ifdef __CUDACC__
// Makes what the lanes have written visible to one another.
PORTABLE void team_sync(void) {
    __syncwarp();
}

// Whether the condition holds for any team in step with this one.
PORTABLE bool teams_any(bool condition) {
    return __any_sync(~0u, condition);
}

// These four are for a team that is a whole warp.
PORTABLE uint32_t team_least_word(uint32_t value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_min_sync(~0u, value);
#else
    for (int distance = 1; distance < 32; distance *= 2)
        value = min(value, __shfl_xor_sync(~0u, value, distance));
    return value;
#endif
}

PORTABLE uint64_t team_least(uint64_t value) {
    uint32_t high = team_least_word((uint32_t)(value >> 32));
    return (uint64_t)high << 32 | team_least_word(value >> 32 == high ? (uint32_t)value : ~0u);
}

PORTABLE uint32_t team_union(uint32_t bits) {
#if __CUDA_ARCH__ >= 800
    return __reduce_or_sync(~0u, bits);
#else
    for (int distance = 1; distance < 32; distance *= 2)
        bits |= __shfl_xor_sync(~0u, bits, distance);
    return bits;
#endif
}

PORTABLE Wide team_sum(Wide value) {
    for (int distance = 1; distance < 32; distance *= 2)
        value += (Wide)__shfl_xor_sync(~0u, (unsigned long long)(value >> 64), distance) << 64 |
                 __shfl_xor_sync(~0u, (unsigned long long)value, distance);
    return value;
}

// For a team that is a whole block.
PORTABLE void block_sync(void) {
    __syncthreads();
}

PORTABLE bool block_any(bool condition) {
    return __syncthreads_or(condition);
}
#else
PORTABLE void team_sync(void) {
}

PORTABLE bool teams_any(bool condition) {
    return condition;
}

PORTABLE uint32_t team_least_word(uint32_t value) {
    return value;
}

PORTABLE uint32_t team_union(uint32_t bits) {
    return bits;
}

PORTABLE uint64_t team_least(uint64_t value) {
    return value;
}

PORTABLE Wide team_sum(Wide value) {
    return value;
}

PORTABLE void block_sync(void) {
}

PORTABLE bool block_any(bool condition) {
    return condition;
}
#endif

#endif
