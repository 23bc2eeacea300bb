// What the ways of expanding a pattern share.
#ifndef KMC_MODEL_EXPANSION_H
#define KMC_MODEL_EXPANSION_H

#include "physics/model/molecule.h"
#include "physics/model/pattern.h"

typedef struct {
    Expander *expander;
    const Lattice *lattice;
    const Pattern *pattern;
    Arena *arena;
    PlacementList *orderings;
    Error *error;
} Expansion;

// Picks neighbours out of a neighbour list.
typedef struct {
    DistanceRange *ranges; // NULL until prepared
    int range_count;
    int type;
    const NeighbourList *list;
} Selector;

// pattern.c
bool selector_prepare(Expansion *expansion, const Separation *separation, TypePair types,
                      const Origin *origin, Selector *selector);
bool selector_takes(const Selector *selector, const Neighbour *neighbour);
// The most sites in all of a model's orderings.
int64_t expansion_limit(const Expansion *expansion);
// Passes over sites on which the pattern's molecules cannot lie.
bool expansion_add_ordering(Expansion *expansion, const SiteRef *sites);

// pattern_graph.c
bool expand_graph(Expansion *expansion);

// pattern_molecules.c
// Puts the codes of molecules into a copy of the pattern's sites. False if one does not fit.
bool pattern_resolve_molecules(const Model *model, const Pattern *pattern, PatternSite *sites);

#endif
