// Executed events, their rates, and the gas that they make.
#include "physics/measure/quantity_kinds.h"

static double events(const Quantity *quantity, const Reading *reading) {
    double total = 0;
    TallyRange range = quantity->tallies;
    for (int i = range.first; i < range.first + range.count; i++)
        total +=
            span_events(reading->span, i) - (double)(reading->at_reset ? reading->at_reset[i] : 0);
    return total / reading_cells(reading);
}

static void add_for_each_process(QuantityBuilder *builder, Quantity kind) {
    for (int process = 0; process < builder->model->process_count; process++) {
        Quantity quantity = kind;
        quantity.name = arena_format(builder->arena, "%s.%s", kind.name,
                                     builder->model->processes[process].name);
        quantity.tallies = (TallyRange){builder->layout.level_count + process, 1, 1};
        quantity_add(builder, quantity);
    }
}

void list_events(QuantityBuilder *builder) {
    Quantity all = {
        .name = "events",
        .units = "1",
        .outputs = IN_TABLE,
        .value = events,
        .tallies = {builder->layout.level_count, builder->model->process_count, 1},
    };
    quantity_add(builder, all);
    add_for_each_process(builder, all);
}

static double rate(const Quantity *quantity, const Reading *reading) {
    return events(quantity, reading) / span_duration(reading->span);
}

void list_rates(QuantityBuilder *builder) {
    add_for_each_process(builder, (Quantity){
                                      .name = "rate",
                                      .units = units_of(builder->model, "1/s"),
                                      .outputs = IN_SUMMARY,
                                      .is_headline = builder->model->gas_count == 0,
                                      .value = rate,
                                  });
}

double weighted_events(const Reading *reading, int first, const double *weights) {
    double sum = 0;
    for (int i = 0; i < reading->model->process_count; i++)
        sum += weights[i] * span_events(reading->span, first + i);
    return sum;
}

const double *gas_weights(const QuantityBuilder *builder, int gas) {
    const Model *model = builder->model;
    double *weights = ARENA_NEW(builder->arena, double, model->process_count);
    for (int i = 0; i < model->process_count; i++)
        weights[i] = molecules_made(&model->processes[i], gas);
    return weights;
}

double weighted_rate(const Quantity *quantity, const Reading *reading) {
    return weighted_events(reading, quantity->tallies.first, quantity->details) /
           reading_cells(reading) / span_duration(reading->span);
}

void list_turnovers(QuantityBuilder *builder) {
    const Model *model = builder->model;
    for (int gas = 0; gas < model->gas_count; gas++)
        quantity_add(builder,
                     (Quantity){
                         .name = arena_format(builder->arena, "tof.%s", model->gas_names[gas]),
                         .units = units_of(model, "1/s"),
                         .outputs = IN_SUMMARY,
                         .is_headline = true,
                         .value = weighted_rate,
                         .tallies.first = builder->layout.level_count,
                         .details = gas_weights(builder, gas),
                     });
}
