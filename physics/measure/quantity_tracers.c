// The displacements of traced particles. Quantity.tallies are the sites that hold the species, and
// Quantity.subject is the first of its TRACER_TALLIES.
#include "physics/base/names.h"
#include "physics/lattice/geometry.h"
#include "physics/measure/quantity_kinds.h"
#include "physics/model/species_set.h"

// Summed over the particles: along a Cartesian axis, and since the span's start if it has one.
static double total_displacement(const Quantity *quantity, const Reading *reading) {
    const Lattice *lattice = &reading->model->lattice;
    double total = 0;
    for (int vector = 0; vector < lattice->dimensions; vector++)
        total += span_events(reading->span, quantity->subject + vector) *
                 lattice->cell[vector][quantity->axis];
    return total / TRACER_SCALE;
}

static double displacement(const Quantity *quantity, const Reading *reading) {
    return total_displacement(quantity, reading) / span_levels(reading->span, quantity->tallies);
}

static double velocity(const Quantity *quantity, const Reading *reading) {
    return displacement(quantity, reading) / span_duration(reading->span);
}

static double mean_square(const Quantity *quantity, const Reading *reading) {
    static const int pairs[6][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}};
    const Lattice *lattice = &reading->model->lattice;
    const int64_t *limbs = reading->span.to->tallies + quantity->subject + 3;
    long double total = 0;
    for (int pair = 0; pair < LENGTH(pairs); pair++, limbs += LIMBS) {
        int first = pairs[pair][0], second = pairs[pair][1];
        long double product = 0;
        for (int limb = 0; limb < LIMBS; limb++)
            product += ldexpl((long double)limbs[limb], limb * LIMB_BITS);
        if (second < lattice->dimensions)
            total += (first == second ? 1 : 2) * product *
                     vector_dot(lattice->cell[first], lattice->cell[second]);
    }
    return (double)(total / TRACER_SCALE / TRACER_SCALE) /
           span_levels(reading->span, quantity->tallies);
}

// Whether the placement removes a particle of the species, or makes one from another's.
static bool exchanges_particles(const Placement *placement, int species) {
    int carried = 0;
    for (int i = 0; i < placement->site_count; i++) {
        const PatternSite *site = &placement->sites[i];
        if (!pattern_site_changes(site))
            continue;
        carried -= species_set_has(&site->before, species);
        int after = site->after == UNCHANGED ? species_set_first(site->before) : site->after;
        if (after != species || site->payload_from == PAYLOAD_FRESH)
            continue;
        int source = site->payload_from == PAYLOAD_KEPT ? i : site->payload_from - 1;
        if (!species_set_has(&placement->sites[source].before, species))
            return true;
        carried++;
    }
    return carried != 0;
}

// Such an event makes the sum of displacements jump, and its change is then no velocity.
static bool has_velocity(const Model *model, int species) {
    for (int i = 0; i < model->process_count; i++)
        if (exchanges_particles(model->processes[i].placements, species))
            return false;
    return true;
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
    int first = builder->layout.first_payload;
    for (int species = 0; species < model->species_count; species++) {
        if (!species_set_has(&model->traced, species))
            continue;
        const char *name = model->species_names[species];
        Quantity mean = {.name = "displacement",
                         .units = units_of(model, "angstrom"),
                         .outputs = IN_TABLE,
                         .value = displacement,
                         .tallies = {species, model->lattice.type_count, model->species_count},
                         .subject = first};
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
        drift.value = velocity;
        if (has_velocity(model, species))
            add_for_each_axis(builder, drift, name);
        first += TRACER_TALLIES;
    }
}
