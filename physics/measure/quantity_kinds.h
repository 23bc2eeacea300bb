// A kind of quantity is a function that lists its members, beside the one that gives their value.
#ifndef KMC_MEASURE_QUANTITY_KINDS_H
#define KMC_MEASURE_QUANTITY_KINDS_H

#include "physics/measure/quantities.h"

typedef struct QuantityBuilder {
    const Model *model;
    TallyLayout layout;
    Arena *arena;
    QuantityList list;
} QuantityBuilder;

static inline void quantity_add(QuantityBuilder *builder, Quantity quantity) {
    ARENA_APPEND(builder->arena, builder->list.items, builder->list.count, quantity);
}

static inline double reading_cells(const Reading *reading) {
    return (double)box_cell_count(&reading->point->box);
}

// The sum over the processes, whose tallies start at `first`, of weight * events in the span.
double weighted_events(const Reading *reading, int first, const double *weights);
// For each process, the molecules of the gas that one event makes.
const double *gas_weights(const QuantityBuilder *builder, int gas);
// Per cell and unit time, with Quantity.details as the weights.
double weighted_rate(const Quantity *quantity, const Reading *reading);

// The standard deviation of `count` whole numbers. Its variance is exact, however large they are.
double spread_of_sums(int64_t count, int64_t sum, Wide squares);

void list_coverages(QuantityBuilder *builder);
void list_coverages_by_type(QuantityBuilder *builder);
void list_changing_parameters(QuantityBuilder *builder);
void list_end_time(QuantityBuilder *builder);
void list_energy(QuantityBuilder *builder);
void list_events(QuantityBuilder *builder);
void list_rates(QuantityBuilder *builder);
void list_turnovers(QuantityBuilder *builder);
void list_selectivities(QuantityBuilder *builder);
void list_reversible_steps(QuantityBuilder *builder);
void list_spectra(QuantityBuilder *builder);
void list_heights(QuantityBuilder *builder);
void list_tracers(QuantityBuilder *builder);
void list_transport(QuantityBuilder *builder);
void list_structure(QuantityBuilder *builder);

// In the order of the columns.
static void (*const quantity_kinds[])(QuantityBuilder *) = {
    list_changing_parameters,
    list_end_time,
    list_coverages,
    list_coverages_by_type,
    list_energy,
    list_events,
    list_rates,
    list_turnovers,
    list_selectivities,
    list_reversible_steps,
    list_spectra,
    list_heights,
    list_tracers,
    list_transport,
    list_structure,
};

#endif
