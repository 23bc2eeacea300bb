// The select kernel: each team runs a bounded batch of events on one replica.
#ifndef KMC_GPU_DIRECT_SELECT_CUH
#define KMC_GPU_DIRECT_SELECT_CUH

#include "gpu/direct_team.cuh"
#include "physics/direct/step.h"

static_assert(sizeof(Draw) == DRAW_BYTES, "the host sizes shared memory by DRAW_BYTES");

static __device__ void copy_workspace(Team team, char *to, const char *from, int bytes) {
#pragma unroll 8
    for (int i = team.lane; i < bytes / (int)sizeof(uint4); i += team.width)
        ((uint4 *)to)[i] = ((const uint4 *)from)[i];
}

template <bool IN_SHARED, int WIDTH, bool HAS_KEYS>
static __global__ void __launch_bounds__(WARP, 16)
    select_events(const __grid_constant__ DirectLaunch launch) {
    extern __shared__ uint4 shared[];
    const int draw_count = TEAM_DRAW_COUNT(WIDTH), slot = threadIdx.x / WIDTH;
    const uint64_t deadline = wall_nanoseconds() + launch.nanoseconds;
    const Assignment task = assign_replica(launch, WIDTH);
    if (!teams_any(task.is_running))
        return;

    Draw *draws = (Draw *)shared;
    const int bytes = (int)launch.plan.layout.end;
    char *workspace = task.workspace;
    if (IN_SHARED) {
        workspace = (char *)(draws + WARP / WIDTH * draw_count) + slot * bytes;
        copy_workspace(task.team, workspace, task.workspace, bytes);
        team_sync();
    }
    const Selection run = {&launch.plan, workspace,       task.team,
                           HAS_KEYS,     task.is_running, draws + slot * draw_count,
                           draw_count,   deadline};
    direct_select(&run);
    team_sync();
    if (IN_SHARED && task.is_running)
        copy_workspace(task.team, task.workspace, workspace, bytes);
}

template <bool IN_SHARED, int WIDTH> static const void *kernel_of_width(bool has_keys) {
    return has_keys ? (const void *)select_events<IN_SHARED, WIDTH, true>
                    : (const void *)select_events<IN_SHARED, WIDTH, false>;
}

template <bool IN_SHARED> static const void *select_kernel(int team_width, bool has_keys) {
    return team_width == 4    ? kernel_of_width<IN_SHARED, 4>(has_keys)
           : team_width == 8  ? kernel_of_width<IN_SHARED, 8>(has_keys)
           : team_width == 16 ? kernel_of_width<IN_SHARED, 16>(has_keys)
                              : kernel_of_width<IN_SHARED, 32>(has_keys);
}

#endif
