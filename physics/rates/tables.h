// A model compiled for one box: flat arrays that refer to one another by index, so that the GPU
// can use a plain copy.
//
// Every event belongs to one site, its anchor. A site's rate is the sum over the moves that are
// anchored there and match.
#ifndef KMC_RATES_TABLES_H
#define KMC_RATES_TABLES_H

#include "physics/model/model.h"
#include "physics/rates/formula.h"
#include "physics/rates/geometry.h"
#include "physics/rates/rate_terms.h"

typedef struct __attribute__((aligned(8))) {
    int32_t first, count;
} Span;

// Patterns are merged into decision trees, so that matching reads only the sites that can still
// matter. An edge yields its items and leads to the next node, or to none if `node` is negative.
// A node reads one site, and its species picks the edge: node i has those from i * (species_count +
// 1) on, the last for a site outside the box. No stack is needed: the last edge of a subtree leads
// on to the next subtree.
typedef struct __attribute__((aligned(16))) {
    Span items; // in Tables.items
    int32_t node;
    int32_t linear; // a copy from the node's site, but only in Tables.edges and for a frame
} MatchEdge;

typedef struct __attribute__((aligned(8))) {
    Offset site;
    // If not negative, a count in Tables.counts picks the edge: the second if it is above 0.
    int32_t count;
} MatchNode;

typedef struct {
    Offset site;
    int32_t first_member; // in Tables.members: 1 for each species that counts
    int32_t payload_add;  // before the count's test
} CountedSite;

// See NeighbourCount.
typedef struct {
    Span sites;
    int32_t stride;
    CountRole role;
    PayloadTest test;
    Offset reference;
    bool is_bare; // only the payloads matter, as they are: every site exists and any species counts
} Count;

// A number that depends on neighbour counts: values[value + sum of count * stride].
typedef struct {
    int32_t value;
    Span counts;
} Term;

// A cluster that a move makes (+1) or breaks (-1).
typedef struct {
    Term energy;
    int32_t sign;
} ClusterChange;

// Some clusters of one energy. For none, the value is Tables.zero_value.
typedef struct {
    int32_t value, count;
} Clusters;

typedef struct __attribute__((aligned(16))) {
    Clusters made, broken;
} PairEnergies;

// Clusters that hang on just one site beyond the pattern. Most do, and need no decision tree.
typedef struct __attribute__((aligned(8))) {
    int32_t linear; // a copy from Tables.pair_sites, as it is all that an inner anchor needs
    int32_t first_energies; // one for each species, and one for a site outside the box
} Pair;

// Likewise for two sites, if there are few species. The first site's species varies fastest.
typedef struct __attribute__((aligned(16))) {
    int32_t linears[2];
    int32_t first_energies;
} Triple;

// Pairs that test labels or heights: a move makes (+1) or breaks (-1) one for each site counted.
typedef struct {
    Count count;
    int32_t value, sign;
    // For a move of a Ring: its sites that are counted, and whether the label that they are
    // compared with is the anchor's old one or its new one.
    uint32_t ring_sites;
    bool has_new_label;
} Bonds;

enum { MOST_RING_SITES = 32 };

// Moves by which an anchor takes each distinct label among some sites, as in the Potts model. Move
// i takes that of site i, unless the anchor or an earlier site has it too. One pass over the sites
// then finds the few moves that are possible, and the bonds of all of them.
typedef struct {
    Count count;        // only its sites, and whether it is bare
    int32_t first_move; // in Tables.ring_moves
    // If the rates depend on just two counts of bonds, of like labels or else of unlike ones: where
    // they start in a row of Tables.ring_rates, by ring_rate_index. Else -1.
    int32_t first_rate;
    bool counts_like;
} Ring;

// Names a site energy: what it would take to put species `slot` + 1 on a site in place of the first
// species, with all else as it is.
typedef struct __attribute__((aligned(16))) {
    Offset site;
    int32_t slot;
    double sign;
} SiteTerm;

// The clusters that a move changes. What the pattern says of its own sites is worked in, so that
// only the surroundings are left to read, and a cluster that is made and broken is not there.
typedef struct {
    Span site_terms; // only in Tables.split_moves
    Span pairs, triples, bonds;
    Span certain;     // in Tables.weighted_values: made or broken whatever the surroundings
    MatchEdge others; // the items are ClusterChanges
    Span other_items; // all of those
} EnergyChange;

typedef enum { WRITE_KEEPS_PAYLOAD, WRITE_COPIES_PAYLOAD, WRITE_FRESH_PAYLOAD } WriteKind;

typedef struct {
    Offset site, source; // of the payload
    int32_t species;
    WriteKind kind;
    int32_t payload_add[TRACER_WORDS];
    int32_t old_tracer, new_tracer; // first tally of the species before and after, or -1
} Write;

typedef struct {
    int32_t tally, amount;
} TallyChange;

// An anchor whose rate an event can change.
typedef struct __attribute__((aligned(8))) {
    Offset anchor;
    union {
        int32_t key_change; // with Tables.has_key_changes; see Lookup
        // Or else the species of the anchor whose rates can change: a bit for each, modulo 32.
        uint32_t species;
    };
} Touch;

// A move needs one of these sites to be in its process's range of cells.
typedef struct {
    Offset site;
    uint32_t low[3], high[3];
} Lead;

// See law_has_barrier. The spans are in Tables.weighted_values.
typedef struct {
    int32_t base, proximity; // indices of values
    bool is_reverse, lifts;
    Span shift, reference_energy;
    EnergyChange lift;
} Barrier;

// What the surroundings do not change of a move's energies. Most moves of a process share them.
typedef struct __attribute__((aligned(16))) {
    EnergySum change;
    // The rest is for a law with a barrier.
    EnergySum height; // without the base, and without proximity * dE
    double proximity;
    bool lifts;
} FixedEnergies;

// A placement of a process, seen from its anchor. What its rate needs comes first.
typedef struct __attribute__((aligned(16))) {
    Term rate;
    Law law;
    int32_t fixed; // index into a row of Tables.fixed_energies
    int32_t process;
    int32_t base_after_rate; // how far Barrier.base is past `rate.value`; 0 with no barrier
    int32_t ring;            // its index in Tables.rings, plus 1; or 0
    EnergyChange clusters;
    Span leads; // empty if the process runs everywhere
    int32_t ring_place;
    // For trying this move alone, with no decision tree.
    Span conditions; // the pattern's sites but the anchor, as CountedSites
    int32_t anchor_basis;
    int32_t first_anchor_member; // in Tables.members
    Span energy_shift;           // in Tables.weighted_values: gases and fields
    int32_t barrier;             // index, if the law has one
    Span writes, touches;
    Span stale_energies; // in Tables.site_terms: the site energies that it changes
    Span tally_changes;  // of the process, the species and the certain clusters
    int32_t until_step;  // what it adds to the sum of Model.until_weights
    double centre[3];    // of the sites that change, in cell vectors from the anchor's cell
} Move;

// A move in known surroundings. Choices that change the tallies alike share an effect, so an event
// counts just that.
typedef struct __attribute__((aligned(8))) {
    int32_t first_touch;
    uint16_t effect;
    uint8_t touch_count;
    int8_t until_step;
} Choice;

typedef struct {
    int32_t effect, amount;
} EffectShare;

typedef struct __attribute__((aligned(16))) {
    double rates[4];
} Four;

// One site that the anchors of one basis site read.
typedef struct __attribute__((aligned(8))) {
    Offset site;
    int32_t first_part; // in KeyRecipe.parts: what each species there adds to the anchor's key
} KeyDigit;

enum { DIGITS_TOGETHER = 5, MOST_PLAIN_DIGITS = 3 * DIGITS_TOGETHER };

// With one site a cell, a key is often just a weighted sum of a few species. A GPU then finds all
// that it needs among its kernel's arguments, which are quicker to read than any table.
typedef struct {
    int32_t count; // 0 if not
    int32_t first_key;
    Offset sites[MOST_PLAIN_DIGITS];
    int32_t weights[MOST_PLAIN_DIGITS]; // padded with zeros
} PlainKey;

// How the keys of a look-up table are made. Along each axis, cells fall into zones within which
// open edges and ranges of cells act alike.
typedef struct {
    Span *digits_of_basis;
    KeyDigit *digits;
    int32_t *parts;
    int32_t *zone_starts[3]; // increasing from 0
    int zone_counts[3];
    int32_t *first_key; // [basis] within a zone
    int32_t keys_a_zone, key_count;
    PlainKey plain; // set by compiled_use_frame
} KeyRecipe;

// The evaluator's answers for every neighbourhood of an anchor. A site then holds a key in place
// of a species: a weighted sum over the sites that it reads, with its own species as the lowest
// digit, so that an event adds a constant to each key that it touches.
typedef struct {
    int32_t key_count; // 0 if there is no table
    int32_t fours;     // 4 * fours is more than the moves that match any key
    int32_t effect_count;
    double *totals;    // [row][key]
    Four *cumulatives; // [row][key][fours] the sum before each choice, padded with the total
    Choice *choices;   // [key][4 * fours], padded with effect 0, which is no event
    int32_t *moves;    // [key][4 * fours] of the choices
    Span *shares_of_tally;
    EffectShare *shares;
} Lookup;

typedef uint16_t Key;

// A row is one stage of one sweep point of the batch: point * stage_count + stage.
typedef struct {
    Geometry geometry;
    double cell[3][3];
    int32_t species_count, stage_count;
    int32_t zero_value; // index of the last value of a row, which is 0
    Payload payload;
    // No formulas, labels, heights, ranges of cells, lifts or clusters with counts, and all sums
    // are worked out. The direct method has a shorter copy of the evaluator for such a model.
    bool is_simple;
    int32_t first_payload_tally;
    double *values;          // [row][value]
    int32_t *formula_starts; // [stage][value], or NULL; see Model
    Instruction *instructions;
    bool uses_position;       // in any formula
    int32_t *tally_of_value;  // for the energies of clusters
    int32_t *basis_positions; // [basis][axis] in cell vectors / TRACER_SCALE
    MatchEdge *move_roots;    // [basis][species]; the items are Moves
    MatchEdge *census_roots;  // [basis][species]; every cluster once, as a ClusterChange
    MatchNode *nodes;
    MatchEdge *edges;
    bool has_counting_nodes;
    int32_t *items;
    Move *moves;
    Barrier *barriers;
    WeightedValue *weighted_values;
    Write *writes;
    Lead *leads;
    Touch *touches;
    bool has_key_changes; // see Touch
    TallyChange *tally_changes;
    ClusterChange *cluster_changes;
    Pair *pairs;
    Triple *triples;
    Offset *pair_sites, *triple_sites; // one for each pair, and two for each triple
    PairEnergies *pair_energies;
    // These two only save time. Each is NULL if its energies may vary, or it would be huge.
    EnergySum *pair_sums;          // from first_pair_sums[row] on: made less broken
    FixedEnergies *fixed_energies; // [row][fixed_count]
    int32_t *first_pair_sums;      // the same for rows whose clusters have the same energies
    int32_t fixed_count;
    Bonds *bonds;
    // These are NULL if there are no rings.
    Ring *rings;
    int32_t *ring_moves;
    double *ring_rates; // [row][ring_rate_count]; only saves time
    int32_t ring_rate_count;
    Span *rings_of_root;       // [basis][species]
    MatchEdge *ringless_roots; // as move_roots, with the other moves
    // Where it pays, the direct method keeps this many site energies for each site; else it is 0.
    int32_t site_energy_slots;
    double site_energy_size;    // stands for the sizes of the terms of one
    EnergyChange *site_changes; // [basis][slot] what they are
    Move *split_moves;          // the moves again, with energies that read them
    SiteTerm *site_terms;
    int32_t *homes; // [site of the padded lattice] the site of the box that it is an image of
    Count *counts;
    CountedSite *counted_sites;
    uint8_t *members;
    KeyRecipe keys;
    Lookup lookup;
} Tables;

#endif
