// A state as a file gives it: a name for each site. Every source of a start is read into one.
#ifndef KMC_START_SKETCH_H
#define KMC_START_SKETCH_H

#include "physics/base/index_map.h"
#include "physics/model/initial.h"

typedef struct {
    Model *model;
    const Box *box;
    Error *error;
    Arena arena;
    IndexMap names;       // such as "CO" or "CHO.C"
    SpeciesSet *codes;    // for each name, those that it may stand for
    uint16_t *name_of;    // [site]
    int64_t *molecule_of; // [site] equal within a molecule; NULL if the file does not say
    uint32_t *payload;    // [site] in the model's arena; NULL if the file has none
} Sketch;

// sketch.c
Sketch sketch_create(Model *model, const Box *box, Error *error);
// The index of a name, or -1 after refusing one that the model lacks.
int sketch_name(Sketch *sketch, const char *name, const Origin *origin);
// Works out the code of each site. The model owns the state.
bool sketch_finish(Sketch *sketch, LatticeState *state);

// Each of these fills the rest of Model.start.
bool start_read_text(Model *model, Error *error);
bool start_read_run(Model *model, Error *error);

#endif
