// The CPU's hot loops. They are compiled once for each instruction set, and all give the same bits.
#ifndef KMC_CPU_LOOPS_H
#define KMC_CPU_LOOPS_H

#include "physics/direct/workspace.h"
#include "physics/tiles/processor.h"

typedef struct {
    // Runs one replica by the direct method until the deadline. Returns the events executed.
    uint64_t (*run_replica)(const DirectPlan *plan, const Ledger *ledger, int32_t replica,
                            char *workspace, uint64_t deadline);
    void (*do_item)(const Task *task, int64_t item, char *scratch);
} CpuLoops;

extern const CpuLoops cpu_loops_baseline, cpu_loops_avx2;

// The fastest that this CPU can run.
static inline const CpuLoops *cpu_loops(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi2"))
        return &cpu_loops_avx2;
#endif
    return &cpu_loops_baseline;
}

#endif
