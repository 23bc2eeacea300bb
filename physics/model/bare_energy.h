// The energy change of an event on an infinite lattice that is otherwise empty.
#ifndef KMC_MODEL_BARE_ENERGY_H
#define KMC_MODEL_BARE_ENERGY_H

#include "physics/model/pattern.h"
#include "physics/model/value_sum.h"

// The sites that the model's clusters read, by basis site.
typedef struct {
    struct ClusterReads *of_basis;
} ClusterIndex;

ClusterIndex cluster_index(const Model *model, Arena *arena);

typedef struct {
    const Placement *placement;
    int before[MAX_PATTERN_SITES], after[MAX_PATTERN_SITES];
    int empty; // the species on all other sites
} BarePattern;

// A position at which the pattern has alternatives is left empty.
BarePattern bare_pattern(const Pattern *pattern, const Placement *placement, int empty);

// The clusters' part, as a sum of their energies.
ValueSum bare_energy_change(const ClusterIndex *index, const BarePattern *bare, Arena *arena);

#endif
