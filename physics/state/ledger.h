// The tallies and samples of all replicas.
#ifndef KMC_STATE_LEDGER_H
#define KMC_STATE_LEDGER_H

#include "physics/state/replica.h"

typedef struct {
    TallyLayout layout;
    Replica *replicas;
} Ledger;

#endif
