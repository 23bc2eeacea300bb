// These kernels work on a whole lattice, so they count its sites in 64 bits.
#include "gpu/task_kernels.h"
#include "physics/scan/tasks.h"

enum { THREADS = 256 };

template <TaskKind KIND>
static __global__ void __launch_bounds__(THREADS)
    do_scan(const __grid_constant__ ScanJob job, const TaskLaunch launch) {
    extern __shared__ uint4 shared[];
    Work work = {};
    work.item = launch.first_item + blockIdx.x;
    work.team = {(int)threadIdx.x, THREADS};
    work.scratch =
        launch.scratch ? launch.scratch + blockIdx.x * launch.scratch_bytes : (char *)shared;
    scan_do(KIND, &job, &work);
}

TaskKernel scan_kernel(TaskKind kind) {
    return {kind == TASK_DRAW_SITES    ? (const void *)do_scan<TASK_DRAW_SITES>
            : kind == TASK_BIN_PLACES  ? (const void *)do_scan<TASK_BIN_PLACES>
            : kind == TASK_COUNT_SITES ? (const void *)do_scan<TASK_COUNT_SITES>
                                       : (const void *)do_scan<TASK_SURVEY_SITES>,
            THREADS};
}
