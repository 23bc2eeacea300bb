// Species that cover several sites. To the engines each part of each orientation is a species of
// its own, called a code here. A code on a basis site tells where the rest of its molecule is, so
// no pattern can join the parts of two molecules. Other basis sites use the same codes again.
#ifndef KMC_MODEL_MOLECULE_H
#define KMC_MODEL_MOLECULE_H

#include "physics/model/model.h"

// One way to lay a molecule's positions on the lattice. Two poses that put like parts on the same
// sites have the same codes.
typedef struct {
    SiteRef *sites; // the first is in cell 0
    uint8_t *codes;
} Pose;

typedef struct {
    Pose pose;
    int position;
} PosePosition;

typedef struct {
    PosePosition *items;
    int count;
} PosePositionList;

struct Molecule {
    int site_count;          // 1 for a species that is no molecule, and then the rest is empty
    const char **part_names; // each once; one empty name if the parts have none
    int part_count;
    int *parts;                 // [site_count] indices into part_names
    SpeciesSet *codes_of_part;  // [part_count]
    PosePositionList *on_basis; // [Lattice.site_count] every position of a pose that lies there
};

// Those that the user named come first, and each is its own first code.
static inline int named_species_count(const Model *model) {
    return model->species_count - model->added_code_count;
}

// The named species that a code belongs to.
int species_of_code(const Model *model, int code);
// How many sites it covers. Takes any code.
int species_site_count(const Model *model, int code);
// The codes of a named species.
SpeciesSet species_codes(const Model *model, int species);

// Those of "CO", or of a part of a molecule, as in "CHO.C" or "O2.*".
bool species_find_codes(const Model *model, const char *name, const Origin *origin,
                        SpeciesSet *codes, Error *error);

// Gives Model.molecules[species], which has its parts, a pose for each ordering. Fails if the
// model runs out of codes.
bool molecule_add_poses(Model *model, int species, const Placement *orderings, int count);
// The pose on these sites, or NULL.
const Pose *molecule_find_pose(const Molecule *molecule, const SiteRef *sites);
// What a code stands for on a basis site; NULL unless it is a part of a molecule that can be there.
const PosePosition *molecule_part_of_code(const Model *model, int basis, int code);
// Where `position` lies if `known` is on `site`.
SiteRef pose_site(const PosePosition *known, SiteRef site, int position);

// The parts of all named species in turn, as in "CO", "CHO.C", "CHO.O" and "O2". Returns how many.
int model_part_names(const Model *model, Arena *arena, const char *names[MAX_SPECIES]);
// For each code, an index into those.
void model_parts_of_codes(const Model *model, uint8_t parts[MAX_SPECIES]);
// The index of one site of the molecule that covers site `index`, the same for all of its sites.
int64_t molecule_home(const Model *model, const Box *box, int64_t index, int code);

#endif
