// The definitions of the tiled methods' trajectories: one queue over the whole lattice, with no
// frames, regions or rounds.
#ifndef KMC_UNIT_SERIAL_QUEUE_H
#define KMC_UNIT_SERIAL_QUEUE_H

#include "physics/engine.h"

EngineOpen serial_queue_open;

// How many events have had the same time as the one before.
extern int64_t serial_queue_ties;

#endif
