// A checked model with every pattern expanded and every expression evaluated. Nothing in it
// depends on the file format that it came from, or on the method that runs it.
#ifndef KMC_MODEL_MODEL_H
#define KMC_MODEL_MODEL_H

#include "physics/base/arena.h"
#include "physics/base/limits.h"
#include "physics/lattice/lattice.h"
#include "physics/rates/law_names.h"

typedef struct {
    uint64_t bits[4];
} SpeciesSet;

static inline bool species_set_has(const SpeciesSet *set, int species) {
    return set->bits[species / 64] >> species % 64 & 1;
}

static inline void species_set_add(SpeciesSet *set, int species) {
    set->bits[species / 64] |= (uint64_t)1 << species % 64;
}

enum { UNCHANGED = -1 };

typedef struct {
    SiteRef site;
    SpeciesSet before; // exactly one species if the site changes
    int after;         // a species other than `before`, or UNCHANGED
} PatternSite;

// The number of `sites` that hold one of `species`. Sites past an open edge hold none.
typedef struct {
    SpeciesSet species;
    SiteRef *sites;
    int site_count;
    int stride; // what one more adds to the index into the owner's table
} NeighbourCount;

// One way to lay a pattern on the lattice. It repeats in every cell, and no two placements of one
// pattern are translations of each other.
typedef struct {
    PatternSite *sites; // in the order of the user's positions
    int site_count;
    NeighbourCount *counts;
    int count_count;
    // Bit i: position i comes first in one of the orderings that were merged into this placement.
    uint64_t leading;
} Placement;

// Point.values[first + i], where i is the sum of count * stride over a placement's counts.
typedef struct {
    int first, length;
} ValueTable;

typedef struct {
    int gas;
    double amount; // molecules made by one event; negative if used
} GasChange;

typedef struct {
    const char *name;
    Origin origin;
    Placement *placements;
    int placement_count;
    CellRange cells; // an event needs one of its leading sites in here
    Law law;
    ValueTable rate; // finite and not negative; 0 where `when` fails
    int gas_energy;  // index into Point.values: what the gases add to dE
    GasChange *gases;
    int gas_count;
} Process;

// One entry of `interactions`. All of its sites are UNCHANGED.
typedef struct {
    Origin origin;
    Placement *placements;
    int placement_count;
    ValueTable energy;
} Cluster;

// One entry of `initial`.
typedef struct {
    Origin origin;
    int species;
    const bool *on_basis; // [Lattice.site_count]
    CellRange cells;
    bool is_background;
} Fill;

typedef struct {
    const char *name;
    const char *expression; // of parameters and measured quantities
    Origin origin;
} Observable;

// One point of the sweep. A model without a sweep has one.
typedef struct {
    Box box;
    double *parameters;   // [Model.parameter_count]
    double *values;       // [Model.value_count]
    int64_t *fill_counts; // [Model.fill_count] sites that each random fill replaces
    double end;           // simulated time, finite and positive
    double average_from;  // in [0, end), or NAN to have it chosen
    // Strictly increasing, from 0 to `end`. Points with equal rows share the array.
    const double *row_times;
    int64_t row_count;
} Point;

typedef enum { UNITS_UNSTATED, UNITS_REDUCED, UNITS_PHYSICAL } Units;

// Point.values[VALUE_KT] is kB T: finite, not negative, and 0 if no law needs it.
enum { VALUE_KT = 0 };

typedef struct {
    Arena arena; // owns everything below
    Units units;
    Lattice lattice;
    Origin size_origin;
    const char **species_names;
    int species_count;
    const char **gas_names;
    int gas_count;
    Process *processes;
    int process_count;
    Cluster *clusters;
    int cluster_count;
    Fill *fills;
    int fill_count;
    Observable *observables;
    int observable_count;

    const char **parameter_names;
    int parameter_count;
    int *swept; // indices of parameters, the fastest last
    int swept_count;
    int value_count;
    double *values; // [point_count][value_count]; each Point.values points in here
    Point *points;
    int point_count;

    int replicas; // of each point
    bool has_seed;
    uint64_t seed;
} Model;

void model_free(Model *model);

#endif
