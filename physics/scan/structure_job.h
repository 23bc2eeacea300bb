// What TASK_MEASURE_SITES is given: one measurement, on some lattices of a batch. Every result is a
// whole number that does not depend on the order of the work, so it is the same on any processor.
//
// The passes work on strips: up to 64 sites of one basis site that follow one another along x, as
// the bits of a word. Strips are numbered as sites are. An item is a range of them in one lattice.
#ifndef KMC_SCAN_STRUCTURE_JOB_H
#define KMC_SCAN_STRUCTURE_JOB_H

#include "physics/model/measurement_kinds.h"
#include "physics/state/store.h"
#include "physics/tiles/window.h"

// Each pass needs the whole of the one before. Each Groundwork has a run of them, whose last is
// that of the kind.
typedef enum {
    PASS_PACK_PAIRS,
    PASS_TALLY_PAIRS,

    PASS_START_CLUSTERS,
    PASS_JOIN_CLUSTERS,
    PASS_WEIGH_CLUSTERS,
    PASS_TALLY_CLUSTERS,

    PASS_START_COLUMNS,
    PASS_RAISE_COLUMNS,
    PASS_TALLY_COLUMNS,

    PASS_TAKE_ROOTS, // only for a lattice in slabs
} Pass;

enum {
    STRIP_SHIFT = 6,
    STRIP_SITES = 1 << STRIP_SHIFT,
    MEASURING_THREADS = 64,
    MOST_GAUGE_WORDS = 1280
};

// The ends of a pair that a site can be. A member of a cluster or a film is a first one. They are
// a byte apart, so that eight sites pack with one shift each.
enum { IS_FIRST = 1, IS_SECOND = 1 << 8 };

// The sites of a strip that are first ones, and second ones. In clusters the latter are those that
// start a run: members that follow one another along x, and are joined.
typedef struct __attribute__((aligned(16))) {
    uint64_t first, second;
} StripBits;

typedef struct {
    uint16_t roles;
    bool has_runs; // the next site along x is a neighbour
    int32_t layer; // within a cell, from 1
} BasisGauge;

typedef struct {
    Geometry strips; // along x its size counts strips, and its wrap cells
    int32_t length;  // cells along x
    int32_t shift;   // a strip has 2^shift sites: STRIP_SITES, or one where slabs cut across x
    MeasurementKind kind;
    Pass first_pass, last_pass;
    const uint16_t *roles_of_code; // of any species, or any key
    const BasisGauge *basis;
    int32_t low[3], width[3];    // of its cells
    bool has_heights, by_labels; // what the payload is to it
    int32_t least_height;
    const int32_t *first_offsets; // [basis][shell], and then their count
    const Offset *offsets;        // `linear` is 1 for the step back within a run, and otherwise 0
    int32_t shell_count;
    uint32_t least_size;
    const uint32_t *bin_starts;
    int32_t bin_count;
    int32_t up; // the axis along which a film grows
    int32_t layers_a_cell;
    int32_t first_word, word_count;
} Gauge;

// The run that starts at `site` is in the cluster of `root`. Only one of the runs that share a root
// brings its size.
typedef struct {
    uint32_t site, root, size;
} Link;

typedef struct {
    TiledPlan plan; // unused
    Gauge gauge;
    LatticeStore store;
    const int32_t *replicas;        // [slot] in the store
    int64_t strip_count;            // of one lattice
    int64_t first_strip, end_strip; // that the items cover
    int64_t strips_an_item, items_a_lattice;
    Pass first_pass, last_pass; // several only if an item is a whole lattice
    StripBits *bits;            // [slot][strip]
    uint32_t *work;             // [slot][work_words]
    int64_t work_words;
    uint64_t *samples; // [slot][sample_words], which start as zeros
    int32_t sample_words;
    Link *links; // for each bit of the strips that the items cover; zeros where no run starts
} StructureJob;

#endif
