#include "physics/lattice/neighbours.h"

#include <math.h>

#include "physics/base/limits.h"
#include "physics/lattice/geometry.h"

static const double GROWTH = 1.3; // of the radius, while a search has not found enough

// The shortest, most upright cell of the same lattice, in which a sphere covers few cells.
typedef struct {
    Matrix cell;
    Matrix to_given, from_given; // of fractional coordinates
    double planes_per_length[3]; // 0 on unused axes
} ReducedCell;

static bool shorten(Matrix *cell, Matrix *to_given, int vector, int by) {
    double overlap =
        vector_dot(cell->rows[vector], cell->rows[by]) / vector_dot(cell->rows[by], cell->rows[by]);
    if (fabs(overlap) < 0.51)
        return false;
    for (int j = 0; j < 3; j++) {
        cell->rows[vector][j] -= round(overlap) * cell->rows[by][j];
        to_given->rows[vector][j] -= round(overlap) * to_given->rows[by][j];
    }
    return true;
}

static ReducedCell reduce_cell(const Lattice *lattice) {
    ReducedCell reduced = {.cell = lattice_padded_cell(lattice),
                           .to_given = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}};
    for (bool changed = true; changed;) {
        changed = false;
        for (int i = 0; i < lattice->dimensions; i++)
            for (int j = 0; j < lattice->dimensions; j++)
                changed |= i != j && shorten(&reduced.cell, &reduced.to_given, i, j);
    }
    reduced.from_given = matrix_inverse(&reduced.to_given);
    Matrix inverse = matrix_inverse(&reduced.cell);
    for (int i = 0; i < lattice->dimensions; i++)
        reduced.planes_per_length[i] =
            vector_length((double[]){inverse.rows[0][i], inverse.rows[1][i], inverse.rows[2][i]});
    return reduced;
}

// Adds the images of basis site `to` near `from`. False if that takes more than `budget` cells.
static bool add_images(NeighbourList *list, const ReducedCell *reduced, int from, int to,
                       double *budget) {
    const BasisSite *sites = list->lattice->sites;
    double given[3], offset[3], low[3], width[3], cells = 1;
    for (int i = 0; i < 3; i++)
        given[i] = sites[to].position[i] - sites[from].position[i];
    vector_transform(given, &reduced->from_given, offset);
    for (int i = 0; i < 3; i++) {
        double reach = list->radius * reduced->planes_per_length[i] + 1e-9;
        low[i] = ceil(-offset[i] - reach);
        width[i] = floor(-offset[i] + reach) - low[i] + 1;
        if (width[i] < 1)
            return true;
        cells *= width[i];
    }
    *budget -= cells;
    if (!(*budget >= 0))
        return false;
    for (int index = 0; index < (int)cells; index++) {
        double cell[3], fractional[3], separation[3], given_cell[3];
        for (int i = 0, rest = index; i < 3; rest /= (int)width[i++]) {
            cell[i] = low[i] + rest % (int)width[i];
            fractional[i] = cell[i] + offset[i];
        }
        vector_transform(fractional, &reduced->cell, separation);
        Neighbour neighbour = {.site.basis = to, .distance = vector_length(separation)};
        if (neighbour.distance > list->radius || (from == to && neighbour.distance == 0))
            continue;
        vector_transform(cell, &reduced->to_given, given_cell);
        for (int i = 0; i < 3; i++) // anything this far is refused later, as out of reach
            neighbour.site.cell[i] = (int32_t)lround(fmax(-1e6, fmin(1e6, given_cell[i])));
        ARENA_APPEND(&list->arena, list->rows[from].items, list->rows[from].count, neighbour);
    }
    return true;
}

bool neighbour_list_extend(NeighbourList *list, double radius, const Origin *origin, Error *error) {
    if (list->rows && radius <= list->radius)
        return true;
    int site_count = list->lattice->site_count;
    ReducedCell reduced = reduce_cell(list->lattice);
    arena_free(&list->arena);
    list->rows = ARENA_NEW(&list->arena, NeighbourRow, site_count);
    list->radius = radius;
    double budget = MAX_NEIGHBOUR_PAIRS;
    for (int from = 0; from < site_count; from++)
        for (int to = 0; to < site_count; to++)
            if (!add_images(list, &reduced, from, to, &budget))
                return fail_at(error, origin,
                               "a search out to distance %g passes the limit of %d pairs of sites "
                               "a cell; ask for nearer neighbours",
                               radius, MAX_NEIGHBOUR_PAIRS);
    return true;
}

bool neighbour_list_init(NeighbourList *list, const Lattice *lattice, const Origin *origin,
                         Error *error) {
    *list = (NeighbourList){.lattice = lattice};
    ReducedCell reduced = reduce_cell(lattice);
    double shortest_edge = INFINITY;
    for (int i = 0; i < lattice->dimensions; i++)
        shortest_edge = fmin(shortest_edge, vector_length(reduced.cell.rows[i]));
    double radius = shortest_edge / pow(lattice->site_count, 1.0 / lattice->dimensions);
    double shortest = INFINITY;
    while (isinf(shortest)) {
        radius *= GROWTH;
        if (!neighbour_list_extend(list, radius, origin, error))
            return false;
        for (int from = 0; from < lattice->site_count; from++)
            for (int i = 0; i < list->rows[from].count; i++) {
                const Neighbour *neighbour = &list->rows[from].items[i];
                if (neighbour->distance < 1e-4 * radius)
                    return fail_at(error, origin,
                                   "sites \"%s\" and \"%s\" lie on one another; positions are "
                                   "fractional, so 0 and 1 are the same place",
                                   lattice->sites[from].name,
                                   lattice->sites[neighbour->site.basis].name);
                shortest = fmin(shortest, neighbour->distance);
            }
    }
    list->tolerance = 1e-3 * shortest;
    return true;
}

void neighbour_list_free(NeighbourList *list) {
    arena_free(&list->arena);
}

static bool joins(const NeighbourList *list, TypePair types, int from, const Neighbour *to) {
    return site_has_type(list->lattice, from, types.from) &&
           site_has_type(list->lattice, to->site.basis, types.to);
}

// The shell that starts at the least distance above `floor`. False if the list is too short.
static bool next_shell(const NeighbourList *list, TypePair types, double floor,
                       DistanceRange *shell) {
    double least = INFINITY;
    for (int from = 0; from < list->lattice->site_count; from++)
        for (int i = 0; i < list->rows[from].count; i++) {
            const Neighbour *to = &list->rows[from].items[i];
            if (to->distance > floor && to->distance < least && joins(list, types, from, to))
                least = to->distance;
        }
    *shell = (DistanceRange){least, least + list->tolerance};
    return shell->most <= list->radius;
}

const DistanceRange *neighbour_list_shells(NeighbourList *list, TypePair types, int count,
                                           const Origin *origin, Error *error) {
    for (;;) {
        DistanceRange *shells = ARENA_NEW(&list->arena, DistanceRange, count);
        int found = 0;
        while (found < count &&
               next_shell(list, types, found ? shells[found - 1].most : 0, &shells[found]))
            found++;
        if (found == count)
            return shells;
        if (!neighbour_list_extend(list, GROWTH * list->radius, origin, error))
            return NULL;
    }
}

static Shell count_shell(const NeighbourList *list, TypePair types, DistanceRange range,
                         Arena *arena) {
    Shell shell = {range.least, ARENA_NEW(arena, int, list->lattice->site_count)};
    for (int from = 0; from < list->lattice->site_count; from++)
        for (int i = 0; i < list->rows[from].count; i++) {
            const Neighbour *to = &list->rows[from].items[i];
            shell.neighbours[from] += to->distance >= range.least && to->distance <= range.most &&
                                      joins(list, types, from, to);
        }
    return shell;
}

Shell *lattice_shells(const Lattice *lattice, TypePair types, int count, Arena *arena,
                      Error *error) {
    NeighbourList list;
    const DistanceRange *ranges = neighbour_list_init(&list, lattice, NULL, error)
                                      ? neighbour_list_shells(&list, types, count, NULL, error)
                                      : NULL;
    Shell *shells = ranges ? ARENA_NEW(arena, Shell, count) : NULL;
    for (int i = 0; shells && i < count; i++)
        shells[i] = count_shell(&list, types, ranges[i], arena);
    neighbour_list_free(&list);
    return shells;
}
