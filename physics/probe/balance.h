// Looks for a cycle that breaks detailed balance, among states that the initial one leads to.
#ifndef KMC_PROBE_BALANCE_H
#define KMC_PROBE_BALANCE_H

#include "physics/probe/cycles.h"
#include "physics/probe/probe.h"

typedef enum {
    BALANCE_KEPT,   // in every cycle that was seen
    BALANCE_DRIVEN, // but for cycles with a net gas reaction, or with net work by the field
    BALANCE_BROKEN,
} BalanceVerdict;

typedef struct {
    BalanceVerdict verdict;
    Cycle cycle;         // unless it is kept
    int one_way_process; // the first that was seen to have no way back, or -1
    int64_t state_count; // that were looked at
} BalanceReport;

// Takes some hundredths of a second, and changes the probe's lattice.
void probe_balance(Probe *probe, BalanceReport *report);

#endif
