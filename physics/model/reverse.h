// The process that undoes another, event for event.
#ifndef KMC_MODEL_REVERSE_H
#define KMC_MODEL_REVERSE_H

#include "physics/model/merge.h"

typedef enum {
    REVERSE_IS_DISTINCT, // no event of the reverse is one of the process
    REVERSE_IS_SAME,     // they have the same events, with the same values
    REVERSE_OVERLAPS,
} ReverseOverlap;

// Of orderings that are not merged yet.
bool reverse_overlap(const Model *model, PlacementList orderings, MergeRules rules,
                     ReverseOverlap *overlap, Error *error);

// Each placement is turned round, and its counts find what they found before the event. The
// barrier's top stays where it is. Name, law and rate are those of `process`, which must change no
// label.
Process process_reversed(const Model *model, const Process *process, Arena *arena);

#endif
