// `structure`: clusters, grains, order, correlations and films.
#include "physics/model/structure.h"
#include <string.h>

#include "io/config/payload.h"
#include "io/config/sections.h"
#include "physics/model/payload.h"
#include "physics/model/species_set.h"
#include "physics/scan/forms.h"

enum { USUAL_EXACT_SIZES = 16 };

// clang-format off
#define PAIR_FIELDS {"kind", NULL}, {"species", NULL}, {"on", NULL}, {"shell", NULL}, {"distance", NULL}
#define CLUSTER_FIELDS PAIR_FIELDS, {"cells", NULL}, {"min_size", NULL}, {"sizes", NULL}
// clang-format on
static const Field cluster_fields[] = {CLUSTER_FIELDS, {"layer", NULL}, {NULL, NULL}};
static const Field grain_fields[] = {CLUSTER_FIELDS, {NULL, NULL}};
static const Field pair_fields[] = {PAIR_FIELDS, {"bin", NULL}, {NULL, NULL}};
static const Field film_fields[] = {
    {"kind", NULL}, {"species", NULL}, {"on", NULL}, {"cells", NULL}, {NULL, NULL}};

static double most_sites(const Model *model) {
    double most = 0;
    for (int i = 0; i < model->point_count; i++)
        most = fmax(most, (double)box_site_count(&model->points[i].box));
    return most;
}

static bool check_box(Reader *reader, const Setting *entry, const char *what) {
    return most_sites(reader->model) <= MAX_MEASURED_SITES ||
           refuse(reader, entry,
                  "%s need a lattice of at most %d sites, and this one has %.0f; use a smaller one",
                  what, MAX_MEASURED_SITES, most_sites(reader->model));
}

// Of clusters and films. Labels and heights often come with only one species.
static bool read_members(Reader *reader, const Setting *entry, Measurement *measurement) {
    const Model *model = reader->model;
    const Setting *species = setting_member(entry, "species");
    if (!species && model->species_count > 1)
        return refuse(reader, entry, "`species` is missing; add it, as in species = \"%s\";",
                      model->species_names[model->empty_species == 0]);
    if (!species)
        measurement->species[0] = every_species(model);
    bool ok = read_species_set(reader, species, &measurement->species[0]);
    measurement->species[1] = measurement->species[0];
    return ok && read_cells(reader, setting_member(entry, "cells"), &measurement->cells);
}

// `on`, with `shell` or `distance`, as in a process of two sites.
static bool read_neighbours(Reader *reader, const Setting *entry, Measurement *measurement,
                            Separation *separation) {
    Pattern pair = {.site_count = 2};
    bool ok = read_geometry(reader, entry, &pair);
    memcpy(measurement->types, pair.types, sizeof measurement->types);
    *separation = pair.separation;
    return ok;
}

static bool add_shell(Reader *reader, Measurement *measurement, Separation separation, int number) {
    int most = measures_pairs(measurement) ? MAX_PARTNERS : MAX_JOINING_PARTNERS;
    return measurement_add_shell(measurement, &reader->expander, &separation, number,
                                 &reader->model->arena, reader->error) &&
           (measurement->partner_count / reader->model->lattice.site_count <= most ||
            refuse(reader, measurement,
                   "covers more than the limit of %d neighbours of a site; take nearer ones",
                   most));
}

static bool read_layer(Reader *reader, const Setting *entry, Measurement *measurement) {
    const Setting *layer = setting_member(entry, "layer");
    measurement->least_height = 1;
    if (layer && reader->model->payload != PAYLOAD_HEIGHTS)
        return refuse(reader, layer,
                      "applies only to a model with `heights`; choose a layer of sites as in cells "
                      "= { z = [1, 1]; };");
    return read_int(reader, layer, -MAX_HEIGHT, MAX_HEIGHT, &measurement->least_height);
}

static bool read_sizes(Reader *reader, const Setting *entry, Measurement *measurement) {
    const Setting *sizes = setting_member(entry, "sizes");
    bool is_switch = sizes && sizes->kind == SETTING_BOOLEAN;
    int exact = USUAL_EXACT_SIZES, most = (int)most_sites(reader->model);
    measurement->least_size = measurement->form->least_size;
    if (!read_int(reader, setting_member(entry, "min_size"), 1, most, &measurement->least_size) ||
        !read_int(reader, is_switch ? NULL : sizes, 1, MAX_EXACT_SIZES, &exact))
        return false;
    if (!is_switch || sizes->number != 0)
        measurement_add_bins(measurement, exact, most, &reader->model->arena);
    return true;
}

static bool read_clusters(Reader *reader, const Setting *entry, Measurement *measurement) {
    bool are_grains = measurement->form->by_labels;
    if (are_grains && reader->model->payload != PAYLOAD_LABELS)
        return refuse(reader, entry,
                      "grains are sites with like labels, and the model has no `labels`; for sites "
                      "of like species, use kind = \"clusters\";");
    Separation separation;
    return read_fields(reader, entry, are_grains ? grain_fields : cluster_fields) &&
           check_box(reader, entry, measurement_kind_names[measurement->kind]) &&
           read_members(reader, entry, measurement) && read_layer(reader, entry, measurement) &&
           read_sizes(reader, entry, measurement) &&
           read_neighbours(reader, entry, measurement, &separation) &&
           add_shell(reader, measurement, separation, 1);
}

static bool read_two_species(Reader *reader, const Setting *entry, Measurement *measurement) {
    const Model *model = reader->model;
    const Setting *species = setting_member(entry, "species");
    SpeciesSet *sets = measurement->species;
    if (entry_count(species) < 1 || entry_count(species) > 2)
        return refuse(reader, species ? species : entry,
                      "needs the two species of a pair, as in species = [\"%s\", \"%s\"];",
                      model->species_names[0], model->species_names[model->species_count > 1]);
    if (!read_species_set(reader, entry_at(species, 0), &sets[0]) ||
        !read_species_set(reader, entry_at(species, entry_count(species) - 1), &sets[1]))
        return false;
    return !measurement->form->refuses_overlaps || species_set_equal(sets[0], sets[1]) ||
           !species_set_size(species_set_common(sets[0], sets[1])) ||
           refuse(reader, species, "%s needs two sets that are equal or have nothing in common",
                  measurement_kind_names[measurement->kind]);
}

static bool read_distances(Reader *reader, const Setting *entry, Measurement *measurement,
                           Separation separation) {
    double width = 0;
    if (!read_constant(reader, setting_member(entry, "bin"), POSITIVE, &width) ||
        !add_shell(reader, measurement, separation, 1))
        return false;
    measurement_split_shell(measurement, separation.distance.least, width,
                            reader->expander.neighbours.tolerance, &reader->model->arena);
    return measurement->shell_count <= MAX_MEASURED_SHELLS ||
           refuse(
               reader, setting_member(entry, "distance"),
               "holds %d distances, and the limit is %d; narrow it, or group them as in bin = %g;",
               measurement->shell_count, MAX_MEASURED_SHELLS,
               (separation.distance.most - separation.distance.least) / 50);
}

static bool read_pairs(Reader *reader, const Setting *entry, Measurement *measurement) {
    const Setting *shell = setting_member(entry, "shell"), *bin = setting_member(entry, "bin");
    Separation separation;
    if (!read_fields(reader, entry, pair_fields) || !read_two_species(reader, entry, measurement) ||
        !read_neighbours(reader, entry, measurement, &separation))
        return false;
    if (!separation.shell_count)
        return read_distances(reader, entry, measurement, separation);
    if (bin)
        return refuse(reader, bin, "applies only with `distance`, as in distance = [0.0, 10.0];");
    for (int i = 0; i < (shell ? separation.shell_count : measurement->form->usual_shells); i++) {
        int number = shell ? separation.shells[i] : i + 1;
        if (i > 0 && number <= measurement->shells[i - 1].number)
            return refuse(reader, shell, "list each shell once, the nearest first");
        if (!add_shell(reader, measurement, (Separation){.shells = &number, .shell_count = 1},
                       number))
            return false;
    }
    return true;
}

static bool read_film(Reader *reader, const Setting *entry, Measurement *measurement) {
    static const Field of_heights[] = {{"kind", NULL}, {NULL, NULL}};
    const Model *model = reader->model;
    if (model->payload == PAYLOAD_HEIGHTS)
        return read_fields(reader, entry, of_heights) && check_box(reader, entry, "films");
    int up = model->lattice.dimensions - 1;
    if (up == 0 || model->lattice.is_bounded[up])
        return refuse(reader, entry,
                      "a film grows along the last vector of a lattice of two or three dimensions "
                      "that is made of cells, or in a model with `heights`");
    bool ok = read_fields(reader, entry, film_fields) && read_members(reader, entry, measurement) &&
              read_choice(reader, setting_member(entry, "on"), type_choices(reader),
                          &measurement->types[0]);
    measurement->types[1] = measurement->types[0];
    for (int i = 0; ok && i < model->point_count; i++) {
        const Box *box = &model->points[i].box;
        if (fmax((double)box->size[up] * box->basis_count,
                 (double)box_cell_count(box) / box->size[up]) > MAX_MEASURED_SITES)
            return refuse(reader, entry, "a film may have %d columns, each of as many sites",
                          MAX_MEASURED_SITES);
    }
    return ok;
}

// The name tells the kind, unless `kind` does.
static bool read_kind_of(Reader *reader, const Setting *entry, Measurement *measurement) {
    const Choices kinds = {"kind of measurement", measurement_kind_names,
                           LENGTH(measurement_kind_names)};
    const Setting *stated = setting_member(entry, "kind");
    int kind = names_find(kinds.names, kinds.count, entry->name);
    if (!read_kind(reader, entry, SETTING_GROUP) || !read_choice(reader, stated, kinds, &kind))
        return false;
    if (kind < 0) {
        error_set(reader->error, ERROR_INPUT, &entry->origin,
                  "`kind` is missing; add it, as in kind = \"clusters\"; or name the entry for its "
                  "kind: %s",
                  kinds.names[0]);
        for (int i = 1; i < kinds.count; i++)
            error_append(reader->error, "%s%s", i + 1 < kinds.count ? ", " : " or ",
                         kinds.names[i]);
        return false;
    }
    measurement->kind = (MeasurementKind)kind;
    measurement->form = measurement_forms[kind];
    return true;
}

// In results.h5, the axis "series.size" would meet the series of a quantity "size".
static bool check_name(Reader *reader, const Setting *entry) {
    static const char *const kept[] = {"series",  "series_mean",  "series_error",
                                       "average", "average_mean", "average_error"};
    return check_new_name(reader, entry, entry->name, (Choices){.noun = "measurement"}) &&
           (names_find(kept, LENGTH(kept), entry->name) < 0 ||
            refuse(reader, entry, "this name starts others in results.h5; choose another"));
}

bool read_structure(Reader *reader) {
    Model *model = reader->model;
    const Setting *group = setting_member(reader->root, "structure");
    if (!group || !read_kind(reader, group, SETTING_GROUP))
        return !group;
    if (group->count > MAX_MEASUREMENTS)
        return refuse(reader, group, "has %d measurements, and the limit is %d", group->count,
                      MAX_MEASUREMENTS);
    model->measurements = ARENA_NEW(&model->arena, Measurement, group->count);
    for (int i = 0; i < group->count; i++) {
        const Setting *entry = &group->items[i];
        Measurement *measurement = &model->measurements[model->measurement_count++];
        *measurement = (Measurement){.name = entry->name,
                                     .origin = entry->origin,
                                     .types = {ANY_TYPE, ANY_TYPE},
                                     .cells = ALL_CELLS,
                                     .first_word = model->sample_words};
        if (!check_name(reader, entry) || !read_kind_of(reader, entry, measurement) ||
            !(measures_clusters(measurement) ? read_clusters
              : measures_pairs(measurement)  ? read_pairs
                                             : read_film)(reader, entry, measurement))
            return false;
        model->sample_words += measurement_words(measurement);
    }
    return true;
}
