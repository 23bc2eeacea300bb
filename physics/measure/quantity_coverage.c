// The fraction of sites that each species holds.
#include "physics/measure/quantity_kinds.h"
#include "physics/model/molecule.h"

static double coverage(const Quantity *quantity, const Reading *reading) {
    const Model *model = reading->model;
    double sites = span_levels(reading->span, quantity->tallies);
    for (int code = named_species_count(model); code < model->species_count; code++) {
        TallyRange tallies = quantity->tallies;
        tallies.first += code - quantity->subject;
        if (species_of_code(model, code) == quantity->subject)
            sites += span_levels(reading->span, tallies);
    }
    return sites / (reading_cells(reading) * quantity->sites_per_cell);
}

void list_coverages(QuantityBuilder *builder) {
    const Model *model = builder->model;
    for (int species = 0; species < named_species_count(model); species++)
        quantity_add(
            builder,
            (Quantity){
                .name = arena_format(builder->arena, "coverage.%s", model->species_names[species]),
                .units = "1",
                .outputs = IN_BOTH,
                .is_headline = true,
                .is_state = true,
                .value = coverage,
                .subject = species,
                .tallies = {species, model->lattice.type_count, model->species_count},
                .sites_per_cell = model->lattice.site_count,
            });
}

void list_coverages_by_type(QuantityBuilder *builder) {
    const Model *model = builder->model;
    const Lattice *lattice = &model->lattice;
    if (lattice->type_count == 1)
        return;
    int *sites_of_type = ARENA_NEW(builder->arena, int, lattice->type_count);
    for (int basis = 0; basis < lattice->site_count; basis++)
        sites_of_type[lattice->sites[basis].type]++;
    for (int species = 0; species < named_species_count(model); species++) {
        for (int type = 0; type < lattice->type_count; type++) {
            quantity_add(builder, (Quantity){
                                      .name = arena_format(builder->arena, "coverage.%s.%s",
                                                           model->species_names[species],
                                                           lattice->type_names[type]),
                                      .units = "1",
                                      .outputs = IN_BOTH,
                                      .value = coverage,
                                      .subject = species,
                                      .tallies = {type * model->species_count + species, 1, 1},
                                      .sites_per_cell = sites_of_type[type],
                                  });
        }
    }
}
