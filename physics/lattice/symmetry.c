#include "physics/lattice/symmetry.h"

#include <math.h>
#include <spglib.h>
#include <stdio.h>
#include <string.h>

#include "physics/base/limits.h"
#include "physics/lattice/neighbours.h"

enum { MAX_ROTATIONS = 48 };

// spglib fails on cells far from unit size, so each is scaled to make this its tolerance.
static const double TOLERANCE = 1e-3;

// A cell as spglib takes it.
typedef struct {
    double columns[3][3];
    double (*positions)[3];
    int *types;
    int count;
} Crystal;

static Matrix transposed(double matrix[3][3]) {
    Matrix result;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            result.rows[i][j] = matrix[j][i];
    return result;
}

// One site of each class of `classes`, or every site if that is NULL, in the cell `cell`.
static Crystal make_crystal(const Lattice *lattice, Matrix cell, const int *classes, Arena *arena) {
    Crystal crystal = {.positions =
                           arena_allocate(arena, (size_t)lattice->site_count, sizeof(double[3])),
                       .types = ARENA_NEW(arena, int, lattice->site_count)};
    memcpy(crystal.columns, transposed(cell.rows).rows, sizeof crystal.columns);
    Matrix given = lattice_padded_cell(lattice), inverse = matrix_inverse(&cell);
    Matrix from_given = matrix_product(&given, &inverse);
    bool *seen = ARENA_NEW(arena, bool, lattice->site_count);
    for (int i = 0; i < lattice->site_count; i++) {
        int class = classes ? classes[i] : i;
        if (seen[class])
            continue;
        seen[class] = true;
        vector_transform(lattice->sites[i].position, &from_given, crystal.positions[crystal.count]);
        crystal.types[crystal.count++] = lattice->sites[i].type;
    }
    return crystal;
}

static SymmetryOperation in_given_cell(int rotation[3][3], const double translation[3],
                                       const Matrix *to_given) {
    Matrix acting_on_rows, from_given = matrix_inverse(to_given);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            acting_on_rows.rows[i][j] = rotation[j][i];
    Matrix half = matrix_product(&from_given, &acting_on_rows);
    SymmetryOperation operation = {.rotation = matrix_product(&half, to_given)};
    vector_transform(translation, to_given, operation.translation);
    return operation;
}

// Operations that turn the padding of a 1D or 2D cell only repeat the others.
static bool keeps_unused_axes(const SymmetryOperation *operation, int dimensions) {
    for (int axis = dimensions; axis < 3; axis++)
        if (fabs(operation->rotation.rows[axis][axis] - 1) > 1e-3)
            return false;
    return true;
}

// Combines the operation with each translation of the lattice that is not by whole cells.
static void add_translates(const Lattice *lattice, const int *classes, SymmetryOperation operation,
                           Arena *arena, Symmetry *symmetry) {
    for (int site = 0; site < lattice->site_count; site++) {
        if (classes[site] != classes[0])
            continue;
        SymmetryOperation moved = operation;
        for (int i = 0; i < 3; i++)
            moved.translation[i] +=
                lattice->sites[site].position[i] - lattice->sites[0].position[i];
        ARENA_APPEND(arena, symmetry->operations, symmetry->operation_count, moved);
    }
}

static SpglibDataset *dataset_of(Crystal crystal) {
    return spg_get_dataset(crystal.columns, crystal.positions, crystal.types, crystal.count,
                           TOLERANCE);
}

// spglib leaves out rotations that do not suit the cell, so it is asked about the primitive one.
static bool collect_operations(const Lattice *lattice, SpglibDataset *dataset, Arena *arena,
                               Symmetry *symmetry) {
    Matrix cell = transposed(dataset->primitive_lattice), given = lattice_padded_cell(lattice);
    Matrix inverse = matrix_inverse(&given), to_given = matrix_product(&cell, &inverse);
    SpglibDataset *primitive =
        dataset_of(make_crystal(lattice, cell, dataset->mapping_to_primitive, arena));
    if (!primitive)
        return false;
    int rotations[MAX_ROTATIONS][3][3], kept = 0, unused[3][3];
    for (int i = 0; i < primitive->n_operations && kept < MAX_ROTATIONS; i++) {
        SymmetryOperation operation =
            in_given_cell(primitive->rotations[i], primitive->translations[i], &to_given);
        if (!keeps_unused_axes(&operation, lattice->dimensions))
            continue;
        add_translates(lattice, dataset->mapping_to_primitive, operation, arena, symmetry);
        memcpy(rotations[kept++], primitive->rotations[i], sizeof *rotations);
    }
    spg_free_dataset(primitive);
    if (lattice->dimensions == 3)
        snprintf(symmetry->symbol, sizeof symmetry->symbol, "%s", dataset->international_symbol);
    else if (kept && spg_get_pointgroup(symmetry->symbol, unused, (void *)rotations, kept))
        symmetry->symbol[strcspn(symmetry->symbol, " ")] = '\0';
    return kept > 0;
}

bool lattice_symmetry(const Lattice *lattice, Arena *arena, Symmetry *symmetry, Error *error) {
    *symmetry = (Symmetry){};
    if (lattice_is_finite(lattice))
        return fail_input(error, "a lattice that does not repeat has no space group");
    if (lattice->site_count > MAX_SYMMETRY_SITES)
        return fail_input(error, "symmetry is found only for cells of up to %d sites",
                          MAX_SYMMETRY_SITES);
    NeighbourList neighbours;
    bool found = neighbour_list_init(&neighbours, lattice, NULL, error);
    double scale = TOLERANCE / neighbours.tolerance;
    neighbour_list_free(&neighbours);
    if (!found)
        return false;
    // 0.4 of the shortest distance, so that one site at most is in reach.
    symmetry->grid = site_grid_create(lattice, 0.4 * neighbours.shortest, arena);
    Lattice scaled = *lattice;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            scaled.cell[i][j] *= scale;
    SpglibDataset *dataset =
        dataset_of(make_crystal(&scaled, lattice_padded_cell(&scaled), NULL, arena));
    found = dataset && collect_operations(&scaled, dataset, arena, symmetry);
    if (dataset)
        spg_free_dataset(dataset);
    return found || fail_input(error, "spglib cannot find the symmetry of the lattice; give its "
                                      "cell and positions to more digits");
}

SiteRef symmetry_image(const Symmetry *symmetry, int operation, SiteRef site) {
    const SymmetryOperation *applied = &symmetry->operations[operation];
    double position[3], image[3];
    for (int i = 0; i < 3; i++)
        position[i] = site.cell[i] + symmetry->grid.lattice->sites[site.basis].position[i];
    vector_transform(position, &applied->rotation, image);
    for (int i = 0; i < 3; i++)
        image[i] = i < symmetry->grid.lattice->dimensions ? image[i] + applied->translation[i] : 0;
    // A slab that is turned over may land in another cell along its bounded axis.
    for (int i = 0; i < 3; i++)
        if (symmetry->grid.lattice->is_bounded[i])
            image[i] -= round(image[i] - position[i]);
    Neighbour found = {.site = site};
    site_grid_search(&symmetry->grid, image, &found, 1);
    return found.site;
}
