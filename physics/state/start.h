// Puts an ensemble at time zero.
#ifndef KMC_STATE_START_H
#define KMC_STATE_START_H

#include "physics/state/ensemble.h"

// Draws every replica's initial state, counts its tallies and records the first row.
bool ensemble_start(Ensemble *ensemble, int threads, Error *error);

#endif
