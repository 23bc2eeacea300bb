#include "gpu/task_kernel.cuh"

template <RateSource SOURCE, bool SURELY_SHARED, int BLOCKS> static TaskKernel kernel() {
    const int threads = 256;
    return {(const void *)
                do_task<ThinningJob, TASK_THIN_REGIONS, SOURCE, SURELY_SHARED, threads, BLOCKS>,
            threads};
}

TaskKernel thinning_kernel(RateSource source, bool in_shared) {
    if (source == RATES_FROM_KEYS)
        return in_shared ? kernel<RATES_FROM_KEYS, true, 4>() : kernel<RATES_FROM_KEYS, false, 4>();
    return source == RATES_FROM_EVALUATOR ? kernel<RATES_FROM_EVALUATOR, false, 3>()
                                          : kernel<RATES_FROM_FORMULAS, false, 2>();
}
