#include "io/hdf5/final_lattice.h"

#include "physics/measure/quantities.h"
#include "physics/model/molecule.h"
#include "physics/model/payload.h"

typedef struct {
    Axis *point, *replica;
    Axis cells[3]; // as long as the largest box
    Axis basis, species, vector, cartesian;
} LatticeAxes;

static void write_cell(File *file, const Model *model, LatticeAxes *axes) {
    const Lattice *lattice = &model->lattice;
    int dimensions = lattice->dimensions;
    double vectors[3 * 3];
    for (int i = 0; i < dimensions * dimensions; i++)
        vectors[i] = lattice->cell[i / dimensions][i % dimensions];
    const char **names = ARENA_NEW(&file->arena, const char *, lattice->site_count);
    const char **types = ARENA_NEW(&file->arena, const char *, lattice->site_count);
    double *positions = ARENA_NEW(&file->arena, double, (size_t)lattice->site_count *dimensions);
    for (int basis = 0; basis < lattice->site_count; basis++) {
        const BasisSite *site = &lattice->sites[basis];
        names[basis] = site->name;
        types[basis] = lattice->type_names[site->type];
        for (int axis = 0; axis < dimensions; axis++)
            positions[basis * dimensions + axis] = site->position[axis];
    }
    labels_write(file, (Variable){"basis", .axes = {&axes->basis}, .description = "site of a cell"},
                 names);
    labels_write(file, (Variable){"basis_type", .axes = {&axes->basis}, .description = "site type"},
                 types);
    variable_write(file,
                   &(Variable){"basis_position",
                               H5T_NATIVE_DOUBLE,
                               {&axes->basis, &axes->vector},
                               "1",
                               .description = "fractional position in the cell"},
                   positions);
    variable_write(file,
                   &(Variable){"cell_vectors",
                               H5T_NATIVE_DOUBLE,
                               {&axes->vector, &axes->cartesian},
                               units_of(model, "angstrom"),
                               .description = "vectors of the cell"},
                   vectors);
}

static void write_boxes(File *file, const Model *model, LatticeAxes *axes) {
    int dimensions = model->lattice.dimensions;
    size_t count = (size_t)model->point_count * (size_t)dimensions;
    int32_t *sizes = ARENA_NEW(&file->arena, int32_t, count);
    uint8_t *periodic = ARENA_NEW(&file->arena, uint8_t, count);
    for (size_t i = 0; i < count; i++) {
        const Box *box = &model->points[i / dimensions].box;
        sizes[i] = box->size[i % dimensions];
        periodic[i] = box->periodic[i % dimensions];
    }
    variable_write(file,
                   &(Variable){"box_size",
                               H5T_NATIVE_INT32,
                               {axes->point, &axes->vector},
                               "1",
                               .description = "cells along each vector"},
                   sizes);
    variable_write(file,
                   &(Variable){"box_periodic",
                               H5T_NATIVE_UINT8,
                               {axes->point, &axes->vector},
                               "1",
                               .description = "1 for a periodic edge, 0 for an open one"},
                   periodic);
}

static void write_times(File *file, const Ensemble *ensemble, LatticeAxes *axes) {
    double *times = ARENA_NEW(&file->arena, double, ensemble->replica_count);
    for (int64_t i = 0; i < ensemble->replica_count; i++)
        times[i] = ensemble->ledger.replicas[i].reached;
    variable_write(file,
                   &(Variable){"lattice_time",
                               H5T_NATIVE_DOUBLE,
                               {axes->point, axes->replica},
                               units_of(ensemble->model, "s"),
                               .description = "time of the last state"},
                   times);
}

// A variable with an item for each site of each replica. `items` follow Ensemble.first_site.
static void write_sites(File *file, const Ensemble *ensemble, LatticeAxes *axes, Variable variable,
                        const void *items) {
    const Model *model = ensemble->model;
    int dimensions = model->lattice.dimensions;
    variable.axes[0] = axes->point;
    variable.axes[1] = axes->replica;
    for (int axis = 0; axis < dimensions; axis++)
        variable.axes[1 + dimensions - axis] = &axes->cells[axis];
    variable.axes[2 + dimensions] = &axes->basis;
    Array array = variable_array(&variable);
    hid_t dataset = variable_create(file, &variable);
    // The lattices of points that follow one another with one size are a single block in memory.
    for (int first = 0, end = 0; first < model->point_count; first = end) {
        const Box *box = &model->points[first].box;
        while (end < model->point_count &&
               memcmp(model->points[end].box.size, box->size, sizeof box->size) == 0)
            end++;
        Block block = {.start = {first}, .count = {end - first, model->replicas}};
        for (int axis = 0; axis < dimensions; axis++)
            block.count[1 + dimensions - axis] = box->size[axis];
        block.count[2 + dimensions] = box->basis_count;
        array_write_block(file, dataset, &array, &block,
                          (const char *)items +
                              ensemble->first_site[first] * H5Tget_size(variable.type));
    }
    file_release(file, dataset);
}

static void write_tracers(File *file, const Ensemble *ensemble, LatticeAxes *axes) {
    static const int64_t no_origin = -1;
    static const double no_displacement = NAN;
    const Model *model = ensemble->model;
    size_t sites = (size_t)ensemble->first_site[model->point_count];
    Arena arena = {0};
    int64_t *origins = ARENA_NEW(&arena, int64_t, sites);
    for (size_t site = 0; site < sites; site++)
        origins[site] = species_set_has(&model->traced, ensemble->species[site])
                            ? ensemble->payload[site * TRACER_WORDS]
                            : no_origin;
    write_sites(file, ensemble, axes,
                (Variable){"tracer_origin", H5T_NATIVE_INT64, .units = "1", .fill = &no_origin,
                           .description = "index of the site where the particle started"},
                origins);
    arena_free(&arena);
    double *displacements = ARENA_NEW(&arena, double, sites);
    for (int axis = 0; axis < model->lattice.dimensions; axis++) {
        for (size_t site = 0; site < sites; site++)
            displacements[site] =
                species_set_has(&model->traced, ensemble->species[site])
                    ? tracer_displacement(&model->lattice, (int64_t)site,
                                          ensemble->payload + site * TRACER_WORDS, axis)
                    : no_displacement;
        write_sites(file, ensemble, axes,
                    (Variable){arena_format(&file->arena, "displacement_%c", "xyz"[axis]),
                               H5T_NATIVE_DOUBLE, .units = units_of(model, "angstrom"),
                               .fill = &no_displacement,
                               .description = "of the particle since its start, unwrapped"},
                    displacements);
    }
    arena_free(&arena);
}

static const uint8_t outside_box = MAX_SPECIES;

static uint8_t *translate_codes(const Ensemble *ensemble, const uint8_t *table, Arena *arena) {
    int64_t sites = ensemble->first_site[ensemble->model->point_count];
    uint8_t *translated = ARENA_NEW(arena, uint8_t, sites);
    for (int64_t site = 0; site < sites; site++)
        translated[site] = table[ensemble->species[site]];
    return translated;
}

// Returns the named species of each site.
static const uint8_t *write_molecules(File *file, const Ensemble *ensemble, LatticeAxes *axes) {
    static const int64_t no_site = -1;
    const Model *model = ensemble->model;
    const char *names[MAX_SPECIES];
    uint8_t table[MAX_SPECIES] = {0};
    Arena arena = {0};
    Axis part = {"part", .length = model_part_names(model, &arena, names)};
    labels_write(file, (Variable){"part", .axes = {&part}, .description = "part of a species"},
                 names);
    model_parts_of_codes(model, table);
    write_sites(file, ensemble, axes,
                (Variable){"lattice_part", H5T_NATIVE_UINT8, .units = "1", .fill = &outside_box,
                           .description = "last state, as indices into part"},
                translate_codes(ensemble, table, &arena));
    int64_t *homes = ARENA_NEW(&arena, int64_t, ensemble->first_site[model->point_count]);
    for (int64_t replica = 0, at = 0; replica < ensemble->replica_count; replica++) {
        const Box *box = &model->points[replica / model->replicas].box;
        for (int64_t site = 0; site < box_site_count(box); site++, at++)
            homes[at] = molecule_home(model, box, site, ensemble->species[at]);
    }
    write_sites(file, ensemble, axes,
                (Variable){"lattice_molecule", H5T_NATIVE_INT64, .units = "1", .fill = &no_site,
                           .description = "index of one site of the molecule that covers this one"},
                homes);
    arena_free(&arena);
    for (int code = 0; code < model->species_count; code++)
        table[code] = (uint8_t)species_of_code(model, code);
    return translate_codes(ensemble, table, &file->arena);
}

static void write_states(File *file, const Ensemble *ensemble, LatticeAxes *axes) {
    write_sites(file, ensemble, axes,
                (Variable){"lattice", H5T_NATIVE_UINT8, .units = "1", .fill = &outside_box,
                           .description = "last state, as indices into species"},
                ensemble->model->molecules ? write_molecules(file, ensemble, axes)
                                           : ensemble->species);
    Payload payload = ensemble->model->payload;
    if (payload == PAYLOAD_LABELS)
        write_sites(
            file, ensemble, axes,
            (Variable){"labels", H5T_NATIVE_UINT32, .units = "1", .description = "last labels"},
            ensemble->payload);
    if (payload == PAYLOAD_HEIGHTS)
        write_sites(
            file, ensemble, axes,
            (Variable){"heights", H5T_NATIVE_INT32, .units = "1", .description = "last heights"},
            ensemble->payload);
    if (payload == PAYLOAD_TRACERS)
        write_tracers(file, ensemble, axes);
}

void final_lattice_write(File *file, const Ensemble *ensemble, Axis *point, Axis *replica) {
    const Model *model = ensemble->model;
    int dimensions = model->lattice.dimensions;
    LatticeAxes axes = {
        .point = point,
        .replica = replica,
        .cells = {{.name = "cell_x"}, {.name = "cell_y"}, {.name = "cell_z"}},
        .basis = {"basis", .length = model->lattice.site_count},
        .species = {"species", .length = named_species_count(model)},
        .vector = {"vector", .length = dimensions},
        .cartesian = {"cartesian", .length = dimensions},
    };
    for (int axis = 0; axis < dimensions; axis++) {
        for (int i = 0; i < model->point_count; i++)
            if ((hsize_t)model->points[i].box.size[axis] > axes.cells[axis].length)
                axes.cells[axis].length = model->points[i].box.size[axis];
        axis_write_bare(file, &axes.cells[axis]);
    }
    axis_write_bare(file, &axes.vector);
    axis_write_bare(file, &axes.cartesian);
    labels_write(file, (Variable){"species", .axes = {&axes.species}, .description = "species"},
                 model->species_names);
    write_cell(file, model, &axes);
    write_boxes(file, model, &axes);
    write_times(file, ensemble, &axes);
    write_states(file, ensemble, &axes);

    const Axis *used[] = {&axes.cells[0], &axes.cells[1], &axes.cells[2],
                          &axes.basis,    &axes.vector,   &axes.cartesian};
    for (size_t i = 0; i < sizeof used / sizeof(const Axis *); i++)
        axis_finish(file, used[i]);
}
