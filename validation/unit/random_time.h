// Stages, ramps, gradients and stop rules for a random model.
#ifndef KMC_UNIT_RANDOM_TIME_H
#define KMC_UNIT_RANDOM_TIME_H

#include "io/config/config.h"

// Gives about half of the sources some overrides. The arena owns them.
void random_time_overrides(uint64_t seed, ModelSource *source, Arena *arena);

#endif
