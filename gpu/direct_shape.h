// Chooses how the select kernel lays replicas on the card. No result depends on the choice.
#ifndef KMC_GPU_DIRECT_SHAPE_H
#define KMC_GPU_DIRECT_SHAPE_H

#include "gpu/launcher.h"
#include "physics/direct/batch.h"

typedef struct {
    Kernel kernel;
    int team_width;
    int64_t resident; // replicas that the card runs at once
} SelectShape;

bool choose_select_shape(const DirectBatch *batch, SelectShape *shape, Error *error);

#endif
