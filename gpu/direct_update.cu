// The update kernel: commits each replica's clock and counters, and takes the samples that are due.
#include "gpu/direct_team.cuh"
#include "physics/direct/commit.h"

// One atomic a warp.
template <typename Number> static __device__ void add_to_total(Number *total, Number value) {
    for (int distance = 1; distance < WARP; distance *= 2)
        value += __shfl_down_sync(~0u, value, distance);
    if (threadIdx.x == 0 && value != 0)
        atomicAdd(total, value);
}

static __global__ void __launch_bounds__(WARP)
    update_state(const __grid_constant__ DirectLaunch launch) {
    const Assignment task = assign_replica(launch, UPDATE_TEAM_WIDTH);
    Committed committed = direct_commit(&launch.plan, &launch.ledger, task.team, task.replica,
                                        task.is_running ? task.workspace : NULL);
    add_to_total(&launch.totals->events, (unsigned long long)committed.events);
    if (task.team.lane != 0)
        committed = {};
    add_to_total(&launch.totals->finished, (unsigned long long)committed.has_finished);
    add_to_total(&launch.totals->time, committed.time);
    add_to_total(&launch.totals->share_done, committed.share);
}

const void *update_kernel(void) {
    return (const void *)update_state;
}
