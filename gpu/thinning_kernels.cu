#include "gpu/task_kernel.cuh"

template <RateSource SOURCE, bool SURELY_SHARED, int THREADS> static TaskKernel kernel() {
    return {
        (const void *)do_task<ThinningJob, TASK_THIN_REGIONS, SOURCE, SURELY_SHARED, THREADS, 2>,
        THREADS};
}

// The evaluator needs twice the registers.
TaskKernel thinning_kernel(RateSource source, bool in_shared) {
    if (source == RATES_FROM_KEYS)
        return in_shared ? kernel<RATES_FROM_KEYS, true, 512>()
                         : kernel<RATES_FROM_KEYS, false, 512>();
    return source == RATES_FROM_EVALUATOR ? kernel<RATES_FROM_EVALUATOR, false, 256>()
                                          : kernel<RATES_FROM_FORMULAS, false, 256>();
}
