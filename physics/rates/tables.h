// A model compiled for one box: flat arrays that refer to one another by index, so that the GPU
// can use a plain copy.
//
// Every event belongs to one site, its anchor. A site's rate is the sum over the moves that are
// anchored there and match.
#ifndef KMC_RATES_TABLES_H
#define KMC_RATES_TABLES_H

#include "physics/rates/geometry.h"
#include "physics/rates/law_names.h"

typedef struct {
    int32_t first, count;
} Span;

// Patterns are merged into decision trees, so that matching reads only the sites that can still
// matter. An edge yields its items and leads to the next node, or to none if `node` is negative.
// A node reads one site, and its species picks the edge. No stack is needed: the last edge of a
// subtree leads on to the next subtree.
typedef struct {
    int32_t node;
    Span items; // in Tables.items
} MatchEdge;

typedef struct {
    Offset site;
    int32_t first_edge; // one for each species, and one for a site outside the box
} MatchNode;

typedef struct {
    Span sites;           // in Tables.offsets
    int32_t first_member; // in Tables.members: 1 for each species that counts
    int32_t stride;
} Count;

// A number that depends on neighbour counts: values[value + sum of count * stride].
typedef struct {
    int32_t value;
    Span counts;
} Term;

// A cluster that a change of one site makes (+1) or breaks (-1).
typedef struct {
    Term energy;
    int32_t tally; // that of values[energy.value]
    int32_t sign;
} ClusterChange;

typedef struct {
    Offset site;
    int32_t species;
    MatchEdge clusters; // from the written site; its items are ClusterChanges
} Write;

typedef struct {
    int32_t tally, amount;
} TallyChange;

// An anchor whose rate an event can change.
typedef struct __attribute__((aligned(8))) {
    Offset anchor;
    int32_t key_change; // see Lookup
} Touch;

// A move needs one of these sites to be in its process's range of cells.
typedef struct {
    Offset site;
    uint32_t low[3], high[3];
} Lead;

// A placement of a process, seen from its anchor.
typedef struct {
    Term rate;
    Law law;
    int32_t gas_energy; // index of a value
    Span leads;         // empty if the process runs everywhere
    Span writes, touches;
    Span tally_changes; // of the process and the species; clusters depend on the surroundings
} Move;

// A move in known surroundings. Choices that change the tallies alike share an effect, so an event
// counts just that.
typedef struct __attribute__((aligned(8))) {
    int32_t first_touch;
    uint16_t touch_count, effect;
} Choice;

typedef struct {
    int32_t effect, amount;
} EffectShare;

typedef struct __attribute__((aligned(16))) {
    double rates[4];
} Four;

// The evaluator's answers for every neighbourhood of an anchor. A site then holds a key in place
// of a species: a weighted sum over the sites that it reads, with its own species as the lowest
// digit, so that an event adds a constant to each key that it touches.
typedef struct {
    int32_t key_count; // 0 if there is no table
    int32_t fours;     // 4 * fours is more than the moves that match any key
    int32_t effect_count;
    double *totals;    // [point][key]
    Four *cumulatives; // [point][key][fours] the sum before each choice, padded with the total
    Choice *choices;   // [key][4 * fours], padded with effect 0, which is no event
    Span *shares_of_tally;
    EffectShare *shares;
} Lookup;

typedef uint16_t Key;

typedef struct {
    Geometry geometry;
    int32_t species_count, value_count;
    double *values;          // [point][value], for the points of the batch
    MatchEdge *move_roots;   // [basis][species]; the items are Moves
    MatchEdge *census_roots; // [basis][species]; every cluster once, as a ClusterChange
    MatchNode *nodes;
    MatchEdge *edges;
    int32_t *items;
    Move *moves;
    Write *writes;
    Lead *leads;
    Touch *touches;
    TallyChange *tally_changes;
    ClusterChange *cluster_changes;
    Count *counts;
    Offset *offsets;
    uint8_t *members;
    Lookup lookup;
} Tables;

#endif
