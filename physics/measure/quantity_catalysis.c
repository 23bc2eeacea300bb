// Selectivity, and the two directions of reversible steps.
#include "physics/measure/quantity_kinds.h"

// Quantity.details are two lists of weights: those of its own gas, and of all products.
static double product_turnover(const Quantity *quantity, const Reading *reading, int list) {
    const double *const *weights = quantity->details;
    return weighted_rate(&(Quantity){.tallies = quantity->tallies, .details = weights[list]},
                         reading);
}

static double own_turnover(const Quantity *quantity, const Reading *reading) {
    return product_turnover(quantity, reading, 0);
}

static double total_turnover(const Quantity *quantity, const Reading *reading) {
    return product_turnover(quantity, reading, 1);
}

void list_selectivities(QuantityBuilder *builder) {
    const Model *model = builder->model;
    const Analysis *analysis = &model->analysis;
    if (analysis->product_count < 2)
        return;
    double *made = ARENA_NEW(builder->arena, double, model->process_count);
    for (int i = 0; i < analysis->product_count; i++) {
        int gas = analysis->products[i];
        const double *weights[2] = {gas_weights(builder, gas), made};
        for (int process = 0; process < model->process_count; process++)
            made[process] += weights[0][process];
        quantity_add(builder, (Quantity){
                                  .name = arena_format(builder->arena, "selectivity.%s",
                                                       model->gas_names[gas]),
                                  .units = "1",
                                  .outputs = IN_SUMMARY,
                                  .is_headline = true,
                                  .value = own_turnover,
                                  .denominator = total_turnover,
                                  .tallies.first = builder->layout.level_count,
                                  .details = arena_copy(builder->arena, weights, 1, sizeof weights),
                              });
    }
}

// The reverse is the next process.
static double frequency(const Quantity *quantity, const Reading *reading, double reverse_weight) {
    int forward = quantity->tallies.first;
    return (span_events(reading->span, forward) +
            reverse_weight * span_events(reading->span, forward + 1)) /
           reading_cells(reading) / span_duration(reading->span);
}

static double net_frequency(const Quantity *quantity, const Reading *reading) {
    return frequency(quantity, reading, -1);
}

static double forward_frequency(const Quantity *quantity, const Reading *reading) {
    return frequency(quantity, reading, 0);
}

static double total_frequency(const Quantity *quantity, const Reading *reading) {
    return frequency(quantity, reading, 1);
}

void list_reversible_steps(QuantityBuilder *builder) {
    const Model *model = builder->model;
    const Quantity kinds[] = {
        {.name = "net_rate", .units = units_of(model, "1/s"), .value = net_frequency},
        {.name = "partial_equilibrium",
         .units = "1",
         .value = forward_frequency,
         .denominator = total_frequency},
    };
    for (int kind = 0; kind < LENGTH(kinds); kind++)
        for (int i = 0; i < model->process_count; i++) {
            const Process *process = &model->processes[i];
            if (process->reverse != process + 1)
                continue;
            Quantity quantity = kinds[kind];
            quantity.name = arena_format(builder->arena, "%s.%s", quantity.name, process->name);
            quantity.outputs = IN_SUMMARY;
            quantity.tallies.first = builder->layout.level_count + i;
            quantity_add(builder, quantity);
        }
}
