// Makes each distinct event, or cluster of sites, count once.
#ifndef KMC_MODEL_MERGE_H
#define KMC_MODEL_MERGE_H

#include "physics/model/count_table.h"

typedef struct {
    const Origin *origin;
    const CountTable *table; // may be NULL if there are no counts
    bool needs_leading;      // split placements until Placement.leading is right in every state
} MergeRules;

// Replaces the orderings in the list. Those that do the same to the same sites, at the same rate,
// become placements of which at most one matches any state. The arena owns the result.
bool merge_orderings(PlacementList *placements, MergeRules rules, Arena *arena, Error *error);

#endif
