// A pattern whose values are tabulated by its `neighbours`. The steps come in this order.
#ifndef KMC_CONFIG_COUNTED_H
#define KMC_CONFIG_COUNTED_H

#include "io/config/values.h"

enum { MOST_COUNTED_FORMULAS = 8 };

typedef struct {
    Arena arena;
    const Setting *entry;
    Scope scope; // the parameters, then the counts as the user lists them
    Formula formulas[MOST_COUNTED_FORMULAS];
    int formula_count;
    bool keeps_every_count;                      // also those that no formula uses
    int variable_of_count[MAX_NEIGHBOUR_COUNTS]; // for the counts that are kept
    CountTable table;
    PlacementList placements;
} Counted;

// The caller frees `counted`, also after a failure.
bool counted_begin(Reader *reader, const Setting *entry, Counted *counted);
// A member of the entry, which may use the counts. `formula` is NULL if there is no such member.
bool counted_formula(Reader *reader, Counted *counted, const char *member, const Formula **formula);
// Reads the counts into the pattern, lays it on the lattice, and sizes the table.
bool counted_expand(Reader *reader, Counted *counted, Pattern *pattern);
// Supplies the rule's scope and counts.
bool counted_fill(Reader *reader, Counted *counted, ValueRule rule, ValueTable *table);
// Leaves the distinct placements, which the model owns.
bool counted_merge(Reader *reader, Counted *counted);
void counted_free(Counted *counted);

#endif
