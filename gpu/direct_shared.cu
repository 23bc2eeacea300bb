// The select kernels for replicas that fit in shared memory.
#define KMC_SMALL_BOX
#include "gpu/direct_select.cuh"

const void *select_kernel_shared(const DirectPlan *plan, int team_width) {
    if (!plan->tables.lookup.key_count)
        return kernel_without_keys<true>(plan);
    switch (plan->layout.depth) {
    case 3:
        return kernel_with_keys<true, 3>(team_width);
    case 4:
        return kernel_with_keys<true, 4>(team_width);
    case 5:
        return kernel_with_keys<true, 5>(team_width);
    default:
        return kernel_with_keys<true, 0>(team_width);
    }
}
