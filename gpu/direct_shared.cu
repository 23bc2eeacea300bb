// The select kernels for replicas that fit in shared memory.
#define KMC_SMALL_BOX
#include "gpu/direct_select.cuh"

const void *select_kernel_shared(int team_width, bool has_keys) {
    return select_kernel<true>(team_width, has_keys);
}
