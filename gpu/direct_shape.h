// Chooses how the select kernel lays replicas on the card. No result depends on the choice.
#ifndef KMC_GPU_DIRECT_SHAPE_H
#define KMC_GPU_DIRECT_SHAPE_H

#include "physics/direct/batch.h"

typedef struct {
    const void *kernel;
    int team_width;
    size_t shared_bytes; // of a block
    int64_t resident;    // replicas that the card runs at once
} SelectShape;

bool choose_select_shape(const DirectBatch *batch, SelectShape *shape, Error *error);

#endif
