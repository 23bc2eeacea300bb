// Builds weighted sums of values. A sum starts zeroed, and only these functions add to it.
#ifndef KMC_MODEL_VALUE_SUM_H
#define KMC_MODEL_VALUE_SUM_H

#include "physics/model/model.h"

// Each value has one term, and a term whose weight becomes 0 is dropped.
void value_sum_add(ValueSum *sum, WeightedValue term, Arena *arena);
void value_sum_add_all(ValueSum *sum, ValueSum terms, double factor, Arena *arena);

#endif
