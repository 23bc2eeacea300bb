// A pattern as the user describes it, and the ways to lay it on the infinite lattice.
#ifndef KMC_MODEL_PATTERN_H
#define KMC_MODEL_PATTERN_H

#include "physics/lattice/neighbours.h"
#include "physics/lattice/symmetry.h"
#include "physics/model/model.h"

// How far apart two sites are.
typedef struct {
    const int *shells; // from 1
    int shell_count;
    DistanceRange distance; // applies if there are no shells
} Separation;

typedef struct {
    Origin origin;
    SpeciesSet species;
    uint64_t around; // bit i: the neighbours of position i
    bool is_common;  // only those that neighbour all of these positions
    int type;        // of the counted sites, or ANY_TYPE
    Separation separation;
    PayloadTest test;
    int reference;    // the position, from 0, with which the test compares
    int own_position; // from 1, if it counts that site of the pattern in place of neighbours
} CountRule;

// A test that two positions, from 0, must pass.
typedef struct {
    int position, reference;
    PayloadTest test;
    SpeciesSet species; // all of the model's
} Comparison;

typedef enum {
    PATTERN_SINGLE,    // one site, wherever its type occurs
    PATTERN_PAIR,      // two sites at `separation`
    PATTERN_EXPLICIT,  // the sites as given
    PATTERN_SYMMETRIC, // the sites as given, and their images
} PatternForm;

typedef struct {
    Origin origin;
    PatternForm form;
    bool is_reversible; // written with <->
    PatternSite sites[MAX_PATTERN_SITES];
    int types[MAX_PATTERN_SITES]; // or ANY_TYPE
    int site_count;
    Separation separation;
    CountRule counts[MAX_NEIGHBOUR_COUNTS];
    int count_count;
    Comparison *comparisons;
    int comparison_count;
    bool once_per_label; // of a pair: one event for each label that the second sites offer a first
} Pattern;

typedef struct {
    Placement *items;
    int count;
} PlacementList;

// What the patterns of one lattice share.
typedef struct {
    Arena arena;
    NeighbourList neighbours;
    Symmetry symmetry; // found on first use
    int64_t expanded_sites;
} Expander;

// The lattice is borrowed. The caller frees the expander, also after a failure.
bool expander_init(Expander *expander, const Lattice *lattice, const Origin *origin, Error *error);
void expander_free(Expander *expander);

// Every assignment of lattice sites to the pattern's positions, with the first in cell 0. Some may
// be the same event (see merge.h). Counts have sorted sites and no stride yet. Fails if there are
// none.
bool pattern_orderings(Expander *expander, const Pattern *pattern, Arena *arena,
                       PlacementList *orderings, Error *error);

#endif
