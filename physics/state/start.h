// Puts an ensemble at time zero.
#ifndef KMC_STATE_START_H
#define KMC_STATE_START_H

#include "physics/compile/compile.h"
#include "physics/model/initial.h"

// Draws every replica's initial state, counts its tallies and records the first row.
bool ensemble_start(Ensemble *ensemble, int threads, Error *error);

// The lattice in which a replica, numbered as in the ensemble, starts.
bool start_lattice(const Model *model, uint64_t seed, int64_t replica, LatticeState state,
                   Error *error);

// Adds a whole lattice's levels to `tallies`.
void count_levels(const Compiled *compiled, LatticeState state, int64_t *tallies);

#endif
