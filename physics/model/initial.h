// The state in which a replica starts.
#ifndef KMC_MODEL_INITIAL_H
#define KMC_MODEL_INITIAL_H

#include "physics/model/model.h"

// Fills `species`, one byte for each site of the point's box, from the streams of `key`. Safe to
// call from several threads. Fails if a random fill runs out of background sites.
bool initial_draw(const Model *model, const Point *point, uint64_t key, uint8_t *species,
                  Error *error);

#endif
