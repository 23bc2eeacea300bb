// A value for each combination of a pattern's neighbour counts.
#ifndef KMC_MODEL_COUNT_TABLE_H
#define KMC_MODEL_COUNT_TABLE_H

#include "physics/model/pattern.h"

typedef struct {
    int count_count;
    int radix[MAX_NEIGHBOUR_COUNTS]; // the most sites that the count covers, plus 1
    int stride[MAX_NEIGHBOUR_COUNTS];
    int length;
    bool *possible; // [length] whether some state of the lattice gives these counts
    // [row_count][length], one row for each set of parameters. The caller fills them.
    double *values;
    int row_count;
} CountTable;

// Sizes the table, and sets the strides of the orderings' counts.
bool count_table_lay_out(CountTable *table, PlacementList orderings, const Origin *origin,
                         Error *error);
// Sets `possible`.
void count_table_find_possible(CountTable *table, PlacementList orderings, int species_count,
                               bool has_open_edge, Arena *arena);

static inline int count_table_digit(const CountTable *table, int entry, int count) {
    return entry / table->stride[count] % table->radix[count];
}

// Whether every row stays the same, up to rounding, when count i takes the value of count from[i].
bool count_table_is_symmetric(const CountTable *table, const int *from);

#endif
