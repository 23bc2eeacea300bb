// A checked model with every pattern expanded and every expression evaluated. Nothing in it
// depends on the file format that it came from, or on the method that runs it.
#ifndef KMC_MODEL_MODEL_H
#define KMC_MODEL_MODEL_H

#include "physics/base/arena.h"
#include "physics/base/limits.h"
#include "physics/lattice/lattice.h"
#include "physics/model/step_member.h"
#include "physics/rates/instruction.h"
#include "physics/rates/law.h"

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
    // The site's payload becomes that which a position had before the event, plus `payload_add`.
    // The position counts from 1, and may be the site's own; or it is one of the two below.
    int payload_from;
    int32_t payload_add; // to a height
} PatternSite;

enum {
    PAYLOAD_KEPT = 0,
    PAYLOAD_FRESH = -1, // a label that no neighbour has, or a tracer that starts here
};

static inline bool pattern_site_changes(const PatternSite *site) {
    return site->after != UNCHANGED || site->payload_from != PAYLOAD_KEPT;
}

// What each site holds beside its species.
typedef enum {
    PAYLOAD_NONE,
    PAYLOAD_LABELS,  // one word, of any value
    PAYLOAD_HEIGHTS, // one word, signed
    // The index of the site where the particle started, then how many cells it has moved along
    // each axis, unwrapped. The engine works out the moves from `payload_from`.
    PAYLOAD_TRACERS,
} Payload;

enum { TRACER_WORDS = 4 };

static inline int payload_words(Payload payload) {
    return payload == PAYLOAD_TRACERS ? TRACER_WORDS : payload != PAYLOAD_NONE;
}

// Tracers change no rate.
PORTABLE bool payload_sways_rates(Payload payload) {
    return payload == PAYLOAD_LABELS || payload == PAYLOAD_HEIGHTS;
}

typedef enum { TEST_NONE, TEST_WITHIN, TEST_OUTSIDE } TestKind;

// Of a site's label or height minus that of another site, with both ends included. Like labels are
// within 0 to 0, and unlike ones outside.
typedef struct {
    TestKind kind;
    int32_t low, high;
} PayloadTest;

typedef enum {
    COUNT_INDEXES,  // picks an entry of the owner's tables
    COUNT_FORBIDS,  // the placement is not there unless the count is 0
    COUNT_REQUIRES, // the placement is not there if the count is 0
} CountRole;

// The number of `sites` that hold one of `species`. Sites past an open edge hold none.
typedef struct {
    SpeciesSet species;
    SiteRef *sites;
    int site_count;
    int stride; // what one more adds to the index into the owner's table
    CountRole role;
    PayloadTest test;  // that a site must pass as well, to be counted
    SiteRef reference; // a site of the pattern, with which the test compares
} NeighbourCount;

typedef struct {
    int value; // index into Point.values
    double weight;
} WeightedValue;

// With no terms it is 0.
typedef struct {
    WeightedValue *terms;
    int count;
} ValueSum;

// One way to lay a pattern on the lattice. It repeats in every cell, and no two placements of one
// pattern are translations of each other.
typedef struct {
    PatternSite *sites; // in the order of the user's positions
    int site_count;
    NeighbourCount *counts;
    int count_count;
    // Bit i: position i comes first in one of the orderings that were merged into this placement.
    uint64_t leading;
    int identity;      // orderings that differ in this are never merged
    bool is_remainder; // more states in which an event of another placement happens
    // Of a process; see law.h.
    ValueSum energy_shift; // added to dE, such as the work of a field
    ValueSum barrier_shift, reference_energy;
} Placement;

// Point.values[first + i], where i is the sum of count * stride over a placement's counts.
typedef struct {
    int first, length;
} ValueTable;

typedef struct {
    int gas;
    double amount; // molecules made by one event; negative if used
} GasChange;

// See law.h.
typedef struct {
    ValueTable base; // indexed by the counts, as the rate is
    int proximity;   // index of a value in [0, 1] that has no formula
    bool is_reverse; // takes 1 - proximity
    bool lifts;      // adds the energy of putting `lifted_to` on every site that changes species
    int lifted_to;
} BarrierRule;

typedef struct Process {
    const char *name;
    Origin origin;
    Placement *placements;
    int placement_count;
    CellRange cells; // an event needs one of its leading sites in here
    Law law;
    const char *law_name; // as the user knows it
    ValueTable rate;      // finite and not negative; 0 where `when` fails
    ValueSum gas_energy;  // what the gases add to dE
    BarrierRule barrier;  // if the law has one
    GasChange *gases;
    int gas_count;
    // Of a step written with <->, else NULL. It is the next or the previous process, whose
    // placement i undoes placement i; or this one, as for a hop between like sites.
    const struct Process *reverse;
} Process;

// One entry of `interactions`. All of its sites are UNCHANGED.
typedef struct {
    Origin origin;
    Placement *placements;
    int placement_count;
    ValueTable energy;
} Cluster;

typedef struct {
    uint64_t *bits; // one for each site of the box
    int64_t site_count;
} FillMask;

typedef struct {
    SiteRef site;
    uint8_t code;
} ListedSite;

// One entry of `initial`.
typedef struct {
    Origin origin;
    int species;
    const bool *on_basis; // [Lattice.site_count]
    CellRange cells;
    bool is_background;
    const Instruction *where; // a formula of position that is 0 outside the region, or NULL
    bool where_varies;        // between sweep points
    FillMask *masks;          // [Model.point_count] of `where`, from initial_find_regions
    const double *fractions;  // [Model.point_count] of a mask; Point.fill_counts is then a guess
    // If it lays molecules or avoids neighbours: what it writes, and as a count what it avoids.
    Placement *placements;
    int placement_count;
    ListedSite *listed; // [Point.fill_counts] if it takes these sites and none at random
} Fill;

typedef struct {
    uint8_t *species;  // [site]
    uint32_t *payload; // [site][payload_words], or NULL.
} LatticeState;

typedef enum { START_FROM_RUN, START_FROM_XYZ, START_FROM_LIST } StartFormat;

// The states that the fills act on, in place of a lattice of the first species.
typedef struct {
    Origin origin;
    const char *path; // NULL if there are none
    StartFormat format;
    const char *column, *unlisted; // of an XYZ file; may be NULL
    int point, replica;            // of a run: the one to take, or -1 for all
    // The rest is read only when a run starts. Points and replicas take the states in turn.
    LatticeState *states; // [point_count][replicas]
    int point_count, replicas;
} Start;

// How labels or heights start. With neither ranges nor an expression, each site has its index.
typedef struct {
    Origin origin;
    const int64_t *ranges;  // [Model.point_count][2] each site draws from one, ends included
    const char *expression; // of the parameters and the position
} PayloadStart;

typedef struct {
    const char *name;
    const char *expression; // of parameters and measured quantities
    Origin origin;
} Observable;

typedef struct {
    const char *name;
    bool resets; // event counts start again with it, and no average starts earlier
} Stage;

// One point of the sweep. A model without a sweep has one.
typedef struct {
    Box box;
    double *parameters;      // [Model.stage_count][Model.parameter_count]
    double *swept_values;    // [Model.swept_count] as the sweep gives them; a stage may set others
    double *values;          // [Model.stage_count][Model.value_count]
    double *stage_ends;      // [Model.stage_count - 1] increasing; the last stage has no end
    uint64_t event_limit;    // a replica ends after this many events; 0 for no limit
    int64_t until_threshold; // see Model.until_weights
    double separation;       // of acceleration; 0 without it
    int64_t *fill_counts;    // [Model.fill_count] sites that each random fill replaces
    double end;          // simulated time; positive, and infinite only beside another way to end
    double average_from; // in [0, end), or NAN to have it chosen
    // Strictly increasing, from 0 to `end`. Points with equal rows share the array.
    const double *row_times;
    int64_t row_count;
    const double *frame_times; // of the snapshots; strictly increasing, and none after `end`
    int64_t frame_count;
} Point;

// Which replicas have snapshots.
typedef struct {
    int *place_of_point;            // [sweep point] among those that have, or -1
    int *place_of_replica;          // [Model.replicas] likewise
    int point_count, replica_count; // 0 if there are no snapshots
    int64_t most_frames;            // of one point
    double bytes;                   // of all frames, before compression
} SnapshotPlan;

// What the results say about catalysis.
typedef struct {
    int *products; // gases
    int product_count;
    // For the degree of rate control, the sweep is repeated twice for each of these steps: with its
    // rate times `factor`, and then divided by it.
    const char **step_names;
    int step_count;
    double factor;
} Analysis;

// A standard error at which a sweep point may end. The larger of the two holds; one may be 0.
typedef struct {
    const char *quantity; // of the summary
    double relative, absolute;
    Origin origin;
} Goal;

// Slows fast, balanced steps; see state/scaling.h.
typedef struct {
    StepMember *members; // [Model.process_count]; NULL in an exact run
    // The sweep is repeated once more, last of all, at its separation over COMPARISON_RATIO.
    bool estimates_error;
} Acceleration;

enum { COMPARISON_RATIO = 4 };

typedef struct Molecule Molecule;

typedef enum { UNITS_UNSTATED, UNITS_REDUCED, UNITS_PHYSICAL } Units;

// The tables of the first batch, which compile_model makes once and then lends.
typedef struct {
    Arena arena;
    struct Compiled *compiled;
} CompileCache;

// Point.values[VALUE_KT] is kB T: finite, not negative, and 0 if no law needs it.
enum { VALUE_KT = 0 };

typedef struct {
    Arena arena; // owns everything below
    Units units;
    Lattice lattice;
    Origin size_origin;
    const char **species_names;
    int species_count;   // to the engines, so with the codes that molecules add; see molecule.h
    Molecule *molecules; // for each species that the user named; NULL if all cover one site
    uint8_t *owners_of_added_codes;
    int added_code_count;
    double *charges;   // [species_count] in elementary charges
    int empty_species; // of an empty site, or -1 if the model does not say
    const char **gas_names;
    int gas_count;
    Process *processes;
    int process_count;
    Cluster *clusters;
    int cluster_count;
    Fill *fills;
    int fill_count;
    Start start;
    Observable *observables;
    int observable_count;
    struct Measurement *measurements; // see structure.h
    int measurement_count;
    int sample_words; // of all of them
    SnapshotPlan snapshots;
    Analysis analysis;
    Acceleration acceleration;
    ValueTable field; // a value for each Cartesian axis; of length 0 if there is no field

    const char **parameter_names;
    int parameter_count;
    int *swept; // indices of parameters, the fastest last
    int swept_count;
    // [parameter_count] the value of each that depends on time or stage but not on position, or -1.
    // NULL if there is none.
    int *parameter_values;
    int value_count;
    Stage *stages; // NULL if the model states none
    // Point.average_from is the start of the last stage, and the averages start there or later.
    bool average_from_is_least;
    int stage_count; // at least 1
    double *values;  // [point_count][stage_count][value_count]; each Point.values points in here
    // A value that depends on time or position has a formula, and its entry in Point.values is
    // only a sample. The energy of a cluster may depend on time, but not on position.
    int32_t *formula_starts; // [stage_count][value_count] in `instructions`, or -1; NULL if all are
    Instruction *instructions;
    int instruction_count;
    Point *points;
    int point_count;

    Payload payload;
    PayloadStart payload_start;
    SpeciesSet traced; // with tracers: the species whose displacements are tallied
    // A replica ends at the first event after which the sum of weight * sites reaches
    // Point.until_threshold. [site type][species], each -1, 0 or 1; NULL for no such rule.
    int8_t *until_weights;
    Goal *goals; // a point ends once it meets them all; see control/precision.h
    int goal_count;

    int replicas; // of each point
    bool has_seed;
    uint64_t seed;

    CompileCache *cache; // NULL for a model that may still change
} Model;

void model_free(Model *model);

static inline bool model_is_accelerated(const Model *model) {
    return model->acceleration.members;
}

// What every output of the model is marked with; empty if it is exact.
static inline const char *model_approximation(const Model *model) {
    return model_is_accelerated(model) ? "acceleration" : "";
}

// How many times the sweep is run. Rate control and the error of acceleration add repeats.
static inline int model_sweep_runs(const Model *model) {
    return 1 + 2 * model->analysis.step_count + model->acceleration.estimates_error;
}

// The points of the user's sweep. They come before those that are added.
static inline int model_sweep_points(const Model *model) {
    return model->point_count / model_sweep_runs(model);
}

// Results leave them out.
static inline void model_drop_added_points(Model *model) {
    model->point_count = model_sweep_points(model);
    model->analysis.step_count = 0;
    model->acceleration.estimates_error = false;
}

static inline int comparison_point(const Model *model, int point) {
    return model->point_count - model_sweep_points(model) + point;
}

static inline int scaled_point(const Model *model, int point, int step, bool is_faster) {
    return point + (2 * step + (is_faster ? 1 : 2)) * model_sweep_points(model);
}

// By one event; negative if they are used.
static inline double molecules_made(const Process *process, int gas) {
    for (int i = 0; i < process->gas_count; i++)
        if (process->gases[i].gas == gas)
            return process->gases[i].amount;
    return 0;
}

#endif
