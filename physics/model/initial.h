// The state in which a replica starts.
#ifndef KMC_MODEL_INITIAL_H
#define KMC_MODEL_INITIAL_H

#include "physics/model/model.h"

typedef struct {
    uint8_t *species;  // [site]
    uint32_t *payload; // [site][payload_words], or NULL. Tracers are set up by the caller.
} LatticeState;

// Fills the state of every site of the point's box from the streams of `key`. Safe to
// call from several threads. Fails if a random fill runs out of background sites.
bool initial_draw(const Model *model, const Point *point, uint64_t key, LatticeState state,
                  Error *error);

// The sites that both fills cover. Give one fill twice for its own.
int64_t initial_shared_sites(const Fill *first, const Fill *second, const Box *box);
// The most background sites that the earlier fills can leave for fill `index`.
int64_t initial_room(const Model *model, const Point *point, int index);

#endif
