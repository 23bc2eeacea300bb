// Seeded random models, for properties that must hold of every model.
#ifndef KMC_UNIT_RANDOM_MODEL_H
#define KMC_UNIT_RANDOM_MODEL_H

#include "physics/model/model.h"

// A valid model that runs a few thousand events. The caller frees it.
void random_model(uint64_t seed, Model *model);

#endif
