// How a kind of measurement of structure lists its quantities.
#ifndef KMC_MEASURE_QUANTITY_STRUCTURE_H
#define KMC_MEASURE_QUANTITY_STRUCTURE_H

#include "physics/measure/quantity_kinds.h"
#include "physics/model/structure.h"

typedef struct Recipe Recipe;

// One measurement in one sample.
typedef struct {
    const Recipe *recipe;
    const uint64_t *words;
    double sites; // that a share is of; see Recipe
} Sample;

typedef double SampleFormula(const Sample *sample);

struct Recipe {
    const Measurement *measurement;
    SampleFormula *numerator, *denominator; // the second may be NULL
    int word;                               // that it is about
    // Sample.sites is this many for each of the measurement's cells, of which one layer counts
    // along the axes that have a bit in `flat_axes`.
    int sites_per_cell;
    unsigned flat_axes;
    // As in Quantity; stacked quantities that differ only after the last dot make one array.
    bool is_headline, is_stacked;
    double least_change; // of the numerator
};

// The value of Recipe.word.
double sample_word(const Sample *sample);
// Lists a quantity whose name is the measurement's, a dot, and `ending`.
void quantity_add_sampled(QuantityBuilder *builder, const char *ending, Recipe recipe);

#endif
