// The direct method: rejection-free, one event after another in each replica.
#ifndef KMC_DIRECT_DIRECT_H
#define KMC_DIRECT_DIRECT_H

#include "physics/engine.h"

EngineOpen direct_open_cpu;

#endif
