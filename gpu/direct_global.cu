// The select kernels for replicas of any size.
#include "gpu/direct_select.cuh"

const void *select_kernel_global(int team_width, bool has_keys) {
    return select_kernel<false>(team_width, has_keys);
}
