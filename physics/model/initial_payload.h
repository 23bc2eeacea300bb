// The labels or heights with which a replica starts.
#ifndef KMC_MODEL_INITIAL_PAYLOAD_H
#define KMC_MODEL_INITIAL_PAYLOAD_H

#include "physics/model/expression.h"

typedef struct {
    double least, most;
} PayloadRange;

// What a site may start with.
static inline PayloadRange initial_payload_range(Payload payload) {
    return payload == PAYLOAD_LABELS ? (PayloadRange){0, UINT32_MAX}
                                     : (PayloadRange){-MAX_HEIGHT, MAX_HEIGHT};
}

// The parameters, then the Cartesian coordinates of a site. The arena owns the list of names.
Scope initial_payload_scope(const Model *model, Arena *arena);

// Fills the payload of each site, if the model has one. Safe to call from several threads.
// Fails if an expression gives a site no whole number in the range.
bool initial_payload_draw(const Model *model, const Point *point, uint64_t key, uint32_t *payload,
                          Error *error);

#endif
