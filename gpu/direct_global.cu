// The select kernels for replicas of any size.
#include "gpu/direct_select.cuh"

const void *select_kernel_global(const DirectPlan *plan, int team_width) {
    return plan->tables.lookup.key_count ? kernel_with_keys<false, 0>(team_width)
                                         : kernel_without_keys<false>(plan);
}
