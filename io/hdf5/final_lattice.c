#include "io/hdf5/final_lattice.h"

#include "physics/measure/quantities.h"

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

static void write_species(File *file, const Ensemble *ensemble, LatticeAxes *axes) {
    static const uint8_t outside_box = MAX_SPECIES;
    const Model *model = ensemble->model;
    int dimensions = model->lattice.dimensions;
    Variable variable = {"lattice",
                         H5T_NATIVE_UINT8,
                         {axes->point, axes->replica},
                         "1",
                         "last state, as indices into species",
                         &outside_box};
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
                          ensemble_species(ensemble, (int64_t)first * model->replicas));
    }
    file_release(file, dataset);
}

void final_lattice_write(File *file, const Ensemble *ensemble, Axis *point, Axis *replica) {
    const Model *model = ensemble->model;
    int dimensions = model->lattice.dimensions;
    LatticeAxes axes = {
        .point = point,
        .replica = replica,
        .cells = {{.name = "cell_x"}, {.name = "cell_y"}, {.name = "cell_z"}},
        .basis = {"basis", .length = model->lattice.site_count},
        .species = {"species", .length = model->species_count},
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
    write_species(file, ensemble, &axes);

    const Axis *used[] = {&axes.cells[0], &axes.cells[1], &axes.cells[2],
                          &axes.basis,    &axes.vector,   &axes.cartesian};
    for (size_t i = 0; i < sizeof used / sizeof(const Axis *); i++)
        axis_finish(file, used[i]);
}
