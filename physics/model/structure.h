// Measurements of a lattice's structure, and the times at which whole lattices are looked at.
#ifndef KMC_MODEL_STRUCTURE_H
#define KMC_MODEL_STRUCTURE_H

#include "physics/model/measurement_kinds.h"
#include "physics/model/pattern.h"

extern const char *const measurement_kind_names[MEASUREMENT_KIND_COUNT];

// What is found in a lattice before a kind tallies it. It also decides the kind's settings.
typedef enum {
    FINDS_PAIRS,    // the sites that can be a pair's first end, and its second
    FINDS_CLUSTERS, // and their sizes
    FINDS_COLUMNS,  // and their heights
} Groundwork;

typedef struct Measurement Measurement;
struct QuantityBuilder;

// All that the host knows of a kind.
typedef struct MeasurementForm {
    Groundwork groundwork;
    // Of clusters.
    bool by_labels;     // only sites with like labels are joined
    int32_t least_size; // unless the model says
    // Of pairs.
    int usual_shells;      // how many it takes unless the model says; at least 1
    bool refuses_overlaps; // its two sets of species are equal or have nothing in common
    // A sample is a row of whole numbers, its words. This gives how many are the measurement's.
    int (*count_words)(const Measurement *measurement);
    uint32_t maxima; // a bit for each word that is a maximum; the others are sums
    void (*list_quantities)(struct QuantityBuilder *builder, const Measurement *measurement);
} MeasurementForm;

// A neighbour of a basis site in cell 0.
typedef struct {
    int32_t from, shell; // a basis site, and an index into Measurement.shells
    SiteRef to;
    double distance;
} Partner;

typedef struct {
    int number; // as in the name of its quantity
    double distance;
} MeasuredShell;

struct Measurement {
    const char *name;
    Origin origin;
    MeasurementKind kind;
    const MeasurementForm *form;
    SpeciesSet species[2]; // of the first and the second site of a pair; else they are equal
    int types[2];          // likewise; may be ANY_TYPE
    CellRange cells;
    int32_t least_height; // of a site that counts, with heights
    Partner *partners;
    int partner_count;
    MeasuredShell *shells; // of pairs
    int shell_count;
    int32_t least_size;   // of a cluster that counts
    uint32_t *bin_starts; // the least size in each bin, and then the first past the last
    int bin_count;
    int first_word;
};

static inline bool measures_pairs(const Measurement *measurement) {
    return measurement->form->groundwork == FINDS_PAIRS;
}

static inline bool measures_clusters(const Measurement *measurement) {
    return measurement->form->groundwork == FINDS_CLUSTERS;
}

static inline bool measures_columns(const Measurement *measurement) {
    return measurement->form->groundwork == FINDS_COLUMNS;
}

static inline int32_t measurement_bin_width(const Measurement *measurement, int bin) {
    return (int32_t)(measurement->bin_starts[bin + 1] - measurement->bin_starts[bin]);
}

static inline int measurement_words(const Measurement *measurement) {
    return measurement->form->count_words(measurement);
}

// The cells that it covers, as a box of their own. `corner` gets the first of them.
Box measurement_region(const Measurement *measurement, const Box *box, int32_t corner[3]);

// Appends the neighbours at a separation, as one more shell with this number. Fails if there are
// none.
bool measurement_add_shell(Measurement *measurement, Expander *expander,
                           const Separation *separation, int number, Arena *arena, Error *error);
// Divides its one shell into bins of distance that start at `least`; with a width of 0, into the
// distances that occur. Empty bins are left out.
void measurement_split_shell(Measurement *measurement, double least, double width, double tolerance,
                             Arena *arena);
// A bin for each size up to `exact`, and then four for each doubling, up to `most`.
void measurement_add_bins(Measurement *measurement, int32_t exact, int32_t most, Arena *arena);

// Whether the run needs whole lattices on its way.
static inline bool model_looks(const Model *model) {
    return model->measurement_count > 0 || model->snapshots.replica_count > 0;
}

// looks.c
// How many of some increasing times are not after `time`.
int64_t times_up_to(const double *times, int64_t count, double time);
// Where a replica of the ensemble is among those that have snapshots: points first, and then
// replicas. -1 if it has none.
int64_t snapshot_place(const Model *model, int64_t replica);
// The first time after `time` at which the replica's lattice is needed. It is infinite only if the
// lattice is not needed at the replica's end either.
double next_look(const Model *model, int64_t replica, double time);

#endif
