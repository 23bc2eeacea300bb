// What the steps of the compiler share.
#ifndef KMC_COMPILE_BUILDER_H
#define KMC_COMPILE_BUILDER_H

#include "physics/base/index_map.h"
#include "physics/compile/compile.h"
#include "physics/lattice/geometry.h"
#include "physics/model/species_set.h"

// Past this many entries in one table, the model is refused.
enum { MAX_TABLE_ENTRIES = 1 << 25 };

// A site that matters, and the species that it is tested for.
typedef struct {
    SiteRef site;
    const SpeciesSet *species;
} Read;

typedef struct {
    Read *reads;
    int count;
} ReadList;

// Matches where every read holds one of its species.
typedef struct {
    ReadList conditions;
    int32_t item;
    double item_reads; // the most sites that using the item reads
} Pattern;

typedef struct {
    Pattern *patterns;
    int count;
} PatternList;

// The clusters that one change of species at one basis site makes and breaks.
typedef struct {
    MatchEdge root;
    ReadList reads; // from the changed site
} EnergyProgram;

// A site that a cluster reads.
typedef struct {
    const Cluster *cluster;
    const Placement *placement;
    int32_t first_tally;
    SiteRef site;
} ClusterSite;

// What a move was made from.
typedef struct {
    const Placement *placement;
    SiteRef anchor; // in the placement's frame
    ReadList reads; // of the pattern and the counts, from the anchor
} MoveSource;

typedef struct {
    Compiled *compiled;
    const Model *model;
    Arena scratch;
    MoveSource *sources; // [move]
    IndexMap member_sets;
    struct {
        ClusterSite *sites;
        int count;
    } * cluster_sites; // [basis]
    IndexMap changes;  // (basis, before, after), which numbers the programs
    EnergyProgram *programs;
    double *item_reads; // [item]
    double *node_reads; // [node] the most from there to the end of its tree
    bool is_too_large;
} Builder;

// Appends to one of the arrays in Tables.
#define TABLE_APPEND(builder, name, ...)                                                           \
    do {                                                                                           \
        Compiled *into = (builder)->compiled;                                                      \
        ARENA_APPEND(&into->arena, into->tables.name, into->sizes.name, __VA_ARGS__);              \
        (builder)->is_too_large |= into->sizes.name >= MAX_TABLE_ENTRIES;                          \
    } while (0)

// builder.c
// One name for all the periodic images of a site.
SiteRef wrap_site(const Box *box, SiteRef site);
bool is_same_site(const Box *box, SiteRef a, SiteRef b);
Offset make_offset(Builder *builder, SiteRef site);
// The placement's sites other than `origin`, as seen from it.
ReadList other_sites(Builder *builder, const Placement *placement, SiteRef origin);
// Leaves the site `origin` out of the counts if `skip_origin`. Adds what it reads to `reads`.
Span make_counts(Builder *builder, const Placement *placement, SiteRef origin, bool skip_origin,
                 ReadList *reads);

double count_reads(const Builder *builder, Span counts);

// matcher.c
MatchEdge build_matcher(Builder *builder, PatternList list);
// The most sites that following the edge to the end can read.
double edge_reads(const Builder *builder, MatchEdge edge);

// Patterns by the basis site and species of their anchor.
PatternList *root_lists_create(Builder *builder);
void root_lists_add(Builder *builder, PatternList *lists, const PatternSite *anchor,
                    Pattern pattern);
MatchEdge *build_roots(Builder *builder, const PatternList *lists);

// energy.c
void build_census(Builder *builder);
// The index in Builder.programs of the program for a site that changes.
int energy_program(Builder *builder, const PatternSite *site);

// moves.c
typedef enum { ANCHOR_ON_CORNER, ANCHOR_ON_RAREST } AnchorRule;
void build_moves(Builder *builder, AnchorRule rule);

// stencil.c
// Returns whether all neighbourhoods fit a look-up table.
bool build_touches(Builder *builder);

// zones.c
void build_zones(Compiled *compiled);

#endif
