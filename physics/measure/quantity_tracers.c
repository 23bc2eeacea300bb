// The displacements of traced particles. Quantity.tallies are the sites that hold the species, and
// Quantity.subject is the first of its TRACER_TALLIES.
#include "physics/measure/quantity_kinds.h"
#include "physics/measure/tracer_sums.h"
#include "physics/model/species_set.h"

static double displacement(const Quantity *quantity, const Reading *reading) {
    return tracer_shift(&reading->model->lattice, reading->span, quantity->subject,
                        quantity->axis) /
           span_levels(reading->span, quantity->tallies);
}

static double velocity(const Quantity *quantity, const Reading *reading) {
    return displacement(quantity, reading) / span_duration(reading->span);
}

static double mean_square(const Quantity *quantity, const Reading *reading) {
    const Lattice *lattice = &reading->model->lattice;
    return tracer_squares(lattice, reading->span, quantity->subject, all_axes(lattice)) /
           span_levels(reading->span, quantity->tallies);
}

static void add_for_each_axis(QuantityBuilder *builder, Quantity kind, const char *species) {
    for (int axis = 0; axis < builder->model->lattice.dimensions; axis++) {
        Quantity quantity = kind;
        quantity.name = arena_format(builder->arena, "%s.%s.%c", kind.name, species, "xyz"[axis]);
        quantity.axis = axis;
        quantity_add(builder, quantity);
    }
}

void list_tracers(QuantityBuilder *builder) {
    const Model *model = builder->model;
    for (int species = 0; species < model->species_count; species++) {
        if (!species_set_has(&model->traced, species))
            continue;
        const char *name = model->species_names[species];
        Quantity mean = {.name = "displacement",
                         .units = units_of(model, "angstrom"),
                         .outputs = IN_TABLE,
                         .value = displacement,
                         .tallies = {species, model->lattice.type_count, model->species_count},
                         .subject = first_tracer_tally(model, species)};
        add_for_each_axis(builder, mean, name);

        Quantity square = mean;
        square.name = arena_format(builder->arena, "msd.%s", name);
        square.units = units_of(model, "angstrom^2");
        square.is_headline = true;
        square.value = mean_square;
        quantity_add(builder, square);

        Quantity drift = mean;
        drift.name = "velocity";
        drift.units = units_of(model, "angstrom/s");
        drift.outputs = IN_SUMMARY;
        drift.is_headline = true;
        drift.is_velocity = true;
        drift.value = velocity;
        if (tracer_sums_are_motion(model, species))
            add_for_each_axis(builder, drift, name);
    }
}
