// What the steps of the compiler share.
#ifndef KMC_COMPILE_BUILDER_H
#define KMC_COMPILE_BUILDER_H

#include "physics/base/index_map.h"
#include "physics/compile/compile.h"
#include "physics/lattice/geometry.h"
#include "physics/model/species_set.h"

// Past this many entries in one table, the model is refused.
enum { MAX_TABLE_ENTRIES = 1 << 26 };
// Past this many, a table that only saves time is left out.
enum { MOST_LOOKUP_ENTRIES = 1 << 25 };

// A site that matters, and the species that it is tested for.
typedef struct {
    SiteRef site;
    const SpeciesSet *species; // NULL if only the payload matters
    bool with_payload;
} Read;

// What a decision tree asks: whether a site holds one of some species, or else passes a count.
typedef struct {
    SiteRef site;
    const SpeciesSet *species;
    int32_t count; // in Tables.counts, or -1
} Question;

typedef struct {
    Read *reads;
    int count;
} ReadList;

// Matches where every question is answered with yes.
typedef struct {
    Question *questions;
    int question_count;
    int32_t item;
    double item_reads; // the most sites that using the item reads
} Pattern;

typedef struct {
    Pattern *patterns;
    int count;
} PatternList;

// A site that a cluster reads.
typedef struct {
    const Cluster *cluster;
    const Placement *placement;
    SiteRef site;
    const SpeciesSet *species; // that the cluster needs there; NULL for a site that it only counts
} ClusterSite;

// What a move was made from.
typedef struct {
    const Placement *placement;
    SiteRef anchor; // in the placement's frame
    ReadList reads; // all that its rate and tallies depend on, from the anchor; transient
} MoveSource;

// The distinct tables of one length in Tables.pair_energies.
typedef struct {
    IndexMap contents;
    int32_t *starts;
} PairTables;

typedef enum { ANCHOR_ON_CORNER, ANCHOR_ON_RAREST } AnchorRule;

typedef struct {
    Compiled *compiled;
    const Model *model;
    AnchorRule rule; // corners are for a look-up table, and too large once that is
    struct Stencil *stencil;
    struct SiteEnergyReads *site_energy_reads; // NULL without site energies
    Arena scratch;
    Arena transient;     // owns what add_read adds, and is emptied once a move is done
    MoveSource *sources; // [move]
    IndexMap member_sets;
    PairTables pair_tables[2]; // of pairs and of triples
    struct {
        ClusterSite *sites;
        int count;
    } *cluster_sites;   // [basis]
    double *item_reads; // [item]
    double *node_reads; // [node] the most from there to the end of its tree
    bool is_too_large;
} Builder;

// Appends to one of the arrays in Tables.
#define TABLE_APPEND(builder, name, ...)                                                           \
    do {                                                                                           \
        Compiled *into = (builder)->compiled;                                                      \
        into->tables.name = arena_regrow(&into->arena, into->tables.name,                          \
                                         (size_t)into->sizes.name, sizeof *into->tables.name);     \
        into->tables.name[into->sizes.name] = (__VA_ARGS__);                                       \
        into->sizes.name++;                                                                        \
        (builder)->is_too_large |= into->sizes.name >= MAX_TABLE_ENTRIES;                          \
    } while (0)

// builder.c
extern const SpeciesSet any_species;
// One name for all the periodic images of a site.
SiteRef wrap_site(const Box *box, SiteRef site);
bool is_same_site(const Box *box, SiteRef a, SiteRef b);
bool is_same_offset(Offset a, Offset b);
Offset make_offset(Builder *builder, SiteRef site);
void add_read(Builder *builder, ReadList *list, Read read);
// To Tables.weighted_values.
Span append_sum(Builder *builder, ValueSum sum);

// scene.c

// What a move's pattern tells of the lattice, before or after the event. Everything is compiled as
// seen from its anchor.
typedef struct {
    const Placement *known; // may have no sites
    SiteRef anchor;         // in the frame of `known`
    bool is_after;
} Scene;

// A placement laid into a scene, with `origin` in its own frame falling on the scene's anchor cell.
typedef struct {
    const Placement *placement;
    SiteRef origin;
} Laid;

// The known site that `site`, seen from the anchor, falls on; or NULL.
const PatternSite *known_site(const Builder *builder, const Scene *scene, SiteRef site);
// Returns false if the scene rules the placement out. Else appends what is left to test of its
// sites' species.
bool resolve_sites(Builder *builder, const Scene *scene, Laid laid, ReadList *conditions);
// Returns false if the scene rules the placement out. Else works what is known of its counts into
// `term->value`, compiles the rest, and appends what they read.
bool resolve_counts(Builder *builder, const Scene *scene, Laid laid, Term *term, ReadList *reads);
// The set's first entry in Tables.members.
int32_t members_of(Builder *builder, const SpeciesSet *set);
double count_reads(const Builder *builder, Span counts);

// matcher.c
// Leaves out a condition that always holds.
void pattern_ask(Builder *builder, Arena *arena, Pattern *pattern, Read condition);
MatchEdge build_matcher(Builder *builder, PatternList list);
// The most sites that following the edge to the end can read.
double edge_reads(const Builder *builder, MatchEdge edge);

// Patterns by the basis site and species of their anchor.
PatternList *root_lists_create(Builder *builder);
// Gives the pattern the placement's other sites as its conditions, and returns those.
ReadList root_lists_add(Builder *builder, PatternList *lists, const Placement *placement,
                        const PatternSite *anchor, Pattern pattern);
MatchEdge *build_roots(Builder *builder, const PatternList *lists);

// energy.c
void build_census(Builder *builder);
// Appends what it reads.
EnergyChange build_energy_change(Builder *builder, const Placement *placement, SiteRef anchor,
                                 ReadList *reads);
// Likewise, for what is left beside the site energies.
EnergyChange build_energy_correction(Builder *builder, const Placement *placement, SiteRef anchor,
                                     ReadList *reads);
// Roughly how many clusters can change with the site.
int count_clusters_at(const Builder *builder, const PatternSite *site);
double energy_change_reads(const Builder *builder, const EnergyChange *change);

// pairs.c

// A cluster with one or two conditions left and no counts.
typedef struct {
    Read conditions[2]; // the second has no species if there is one
    int32_t value, sign;
} PairTerm;

typedef struct {
    PairTerm *terms;
    int count;
} PairTerms;

// Takes a cluster that a Pair or a Triple can hold, into the first or the second list.
bool add_pair_term(Builder *builder, PairTerms lists[2], ReadList conditions, ClusterChange change);
// Sorts the terms, and returns how many pairs or triples they make. Appends what it reads.
int build_pairs(Builder *builder, PairTerms list, ReadList *reads);

// site_energies.c
// Leaves the builder with none unless they pay.
void build_site_energies(Builder *builder, const double *abundance);
// As build_energy_change, from the site energies.
EnergyChange build_split_change(Builder *builder, const Placement *placement, SiteRef anchor,
                                ReadList *reads);
Span build_stale_energies(Builder *builder, const Placement *placement, SiteRef anchor);

// rings.c
void build_rings(Builder *builder, const PatternList *lists);

// sums.c
bool value_has_formula(const Tables *tables, int32_t value);
// Works out Tables.pair_sums, fixed_energies and ring_rates for each row.
void build_sums(Builder *builder);

// bonds.c

// A Bonds while it is gathered.
typedef struct {
    Offset reference;
    PayloadTest test;
    int32_t value, sign;
    CountedSite *sites;
    int site_count;
} BondGroup;

typedef struct {
    BondGroup *items;
    int count;
} BondGroups;

// Takes a pair that tests its labels or heights, if `neighbour` is all that is left to read.
bool add_bond(Builder *builder, BondGroups *groups, const Placement *cluster, ClusterChange change,
              Read neighbour);
Span build_bonds(Builder *builder, BondGroups groups);
// Needs the finished geometry.
void mark_bare_counts(Compiled *compiled);

// anchors.c
// A guess at the share of the sites that each species takes: 0 only if it can never appear.
double *guess_abundance(Builder *builder);
bool can_match(const Placement *placement, const double *abundance, int species_count);
// With no abundances, takes a corner of the pattern.
const PatternSite *choose_anchor(const Placement *placement, const double *abundance);

// writes.c
Span build_writes(Builder *builder, const Placement *placement, SiteRef anchor);

// moves.c
void build_moves(Builder *builder);

// stencil.c

// A key holds species alone, and a table one time and place, for all replicas.
static inline bool may_have_keys(const Model *model) {
    return !model->payload && !model->formula_starts && !model_is_accelerated(model);
}

void stencil_open(Builder *builder);
void stencil_add(Builder *builder, const MoveSource *source, const SpeciesSet *of_anchor);
// Returns whether all neighbourhoods fit a look-up table.
bool build_touches(Builder *builder);

// zones.c
void build_zones(Compiled *compiled);

#endif
