// Which replica a thread works on.
#ifndef KMC_GPU_DIRECT_TEAM_CUH
#define KMC_GPU_DIRECT_TEAM_CUH

#include "gpu/direct_kernels.h"

struct Assignment {
    Team team;
    int32_t replica;
    char *workspace; // in global memory
    // If not, the workspace is finished or belongs to a team of this warp. Either way the idle team
    // writes nothing but the sums that are there already.
    bool is_running;
};

static __device__ __forceinline__ Assignment assign_replica(const DirectLaunch &launch, int width) {
    int index = blockIdx.x * (WARP / width) + threadIdx.x / width;
    unsigned place = (unsigned)launch.first + min(index, launch.count - 1);
    int32_t replica = launch.running[place % launch.running_count];
    return {{(int)threadIdx.x % width, width},
            replica,
            launch.workspaces + replica * launch.plan.layout.end,
            index < launch.count &&
                replica_runs_by(&launch.ledger.replicas[replica], METHOD_DIRECT)};
}

#endif
