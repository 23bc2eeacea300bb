// A kind of quantity is a function that lists its members, beside the one that gives their value.
#include "physics/measure/quantities.h"

typedef struct {
    const Model *model;
    TallyLayout layout;
    Arena *arena;
    QuantityList list;
} Builder;

static void add(Builder *builder, Quantity quantity) {
    ARENA_APPEND(builder->arena, builder->list.items, builder->list.count, quantity);
}

static double cells(const Reading *reading) {
    return (double)box_cell_count(&reading->point->box);
}

static double coverage(const Quantity *quantity, const Reading *reading) {
    return span_levels(reading->span, quantity->tallies) /
           (cells(reading) * quantity->sites_per_cell);
}

static void list_coverages(Builder *builder) {
    const Model *model = builder->model;
    for (int species = 0; species < model->species_count; species++)
        add(builder,
            (Quantity){
                .name = arena_format(builder->arena, "coverage.%s", model->species_names[species]),
                .units = "1",
                .outputs = IN_BOTH,
                .is_headline = true,
                .value = coverage,
                .tallies = {species, model->lattice.type_count, model->species_count},
                .sites_per_cell = model->lattice.site_count,
            });
}

static void list_coverages_by_type(Builder *builder) {
    const Model *model = builder->model;
    const Lattice *lattice = &model->lattice;
    if (lattice->type_count == 1)
        return;
    for (int species = 0; species < model->species_count; species++) {
        for (int type = 0; type < lattice->type_count; type++) {
            int sites = 0;
            for (int basis = 0; basis < lattice->site_count; basis++)
                sites += lattice->sites[basis].type == type;
            add(builder,
                (Quantity){
                    .name = arena_format(builder->arena, "coverage.%s.%s",
                                         model->species_names[species], lattice->type_names[type]),
                    .units = "1",
                    .outputs = IN_BOTH,
                    .value = coverage,
                    .tallies = {type * model->species_count + species, 1, 1},
                    .sites_per_cell = sites,
                });
        }
    }
}

static double energy(const Quantity *quantity, const Reading *reading) {
    int tally = quantity->tallies.first;
    double total = 0;
    for (int cluster = 0; cluster < reading->model->cluster_count; cluster++) {
        ValueTable table = reading->model->clusters[cluster].energy;
        for (int i = 0; i < table.length; i++)
            total += reading->point->values[table.first + i] * span_level(reading->span, tally++);
    }
    return total / (double)box_site_count(&reading->point->box);
}

static void list_energy(Builder *builder) {
    add(builder, (Quantity){
                     .name = "energy",
                     .units = units_of(builder->model, "eV"),
                     .outputs = IN_BOTH,
                     .is_headline = builder->model->cluster_count > 0,
                     .value = energy,
                     .tallies.first = builder->layout.first_cluster,
                 });
}

static double events(const Quantity *quantity, const Reading *reading) {
    double total = 0;
    for (int i = 0; i < quantity->tallies.count; i++)
        total += span_events(reading->span, quantity->tallies.first + i);
    return total / cells(reading);
}

static void add_for_each_process(Builder *builder, Quantity kind) {
    for (int process = 0; process < builder->model->process_count; process++) {
        Quantity quantity = kind;
        quantity.name = arena_format(builder->arena, "%s.%s", kind.name,
                                     builder->model->processes[process].name);
        quantity.tallies = (TallyRange){builder->layout.level_count + process, 1, 1};
        add(builder, quantity);
    }
}

static void list_events(Builder *builder) {
    Quantity all = {
        .name = "events",
        .units = "1",
        .outputs = IN_TABLE,
        .value = events,
        .tallies = {builder->layout.level_count, builder->model->process_count, 1},
    };
    add(builder, all);
    add_for_each_process(builder, all);
}

static double rate(const Quantity *quantity, const Reading *reading) {
    return events(quantity, reading) / span_duration(reading->span);
}

static void list_rates(Builder *builder) {
    add_for_each_process(builder, (Quantity){
                                      .name = "rate",
                                      .units = units_of(builder->model, "1/s"),
                                      .outputs = IN_SUMMARY,
                                      .is_headline = builder->model->gas_count == 0,
                                      .value = rate,
                                  });
}

static double turnover(const Quantity *quantity, const Reading *reading) {
    double made = 0;
    for (int index = 0; index < reading->model->process_count; index++) {
        const Process *process = &reading->model->processes[index];
        for (int i = 0; i < process->gas_count; i++)
            if (process->gases[i].gas == quantity->subject)
                made += process->gases[i].amount *
                        span_events(reading->span, quantity->tallies.first + index);
    }
    return made / cells(reading) / span_duration(reading->span);
}

static void list_turnovers(Builder *builder) {
    const Model *model = builder->model;
    for (int gas = 0; gas < model->gas_count; gas++)
        add(builder, (Quantity){
                         .name = arena_format(builder->arena, "tof.%s", model->gas_names[gas]),
                         .units = units_of(model, "1/s"),
                         .outputs = IN_SUMMARY,
                         .is_headline = true,
                         .value = turnover,
                         .tallies.first = builder->layout.level_count,
                         .subject = gas,
                     });
}

static void (*const kinds[])(Builder *) = {
    list_coverages, list_coverages_by_type, list_energy, list_events, list_rates, list_turnovers,
};

QuantityList quantities_measured(const Model *model, Arena *arena) {
    Builder builder = {.model = model, .layout = tally_layout(model), .arena = arena};
    for (size_t kind = 0; kind < sizeof kinds / sizeof *kinds; kind++)
        kinds[kind](&builder);
    return builder.list;
}
