#include "physics/lattice/neighbours.h"

#include <math.h>
#include <stdlib.h>

#include "physics/base/limits.h"

static const double GROWTH = 1.3; // of the radius, while a search has not found enough

static int64_t pair_limit(const Lattice *lattice) {
    return MAX_NEIGHBOUR_PAIRS + (int64_t)MAX_PAIRS_PER_SITE * lattice->site_count;
}

static int compare_neighbours(const void *left, const void *right) {
    return site_compare(&((const Neighbour *)left)->site, &((const Neighbour *)right)->site);
}

// Keeps the sites that were found, sorted, each once, and without the centre.
static void store_row(NeighbourList *list, int from, Neighbour *found, int64_t count) {
    SiteRef centre = {.basis = from};
    int kept = 0;
    if (count)
        qsort(found, (size_t)count, sizeof *found, compare_neighbours);
    for (int64_t i = 0; i < count; i++) {
        if (kept && !compare_neighbours(&found[kept - 1], &found[i]))
            found[kept - 1].distance = fmin(found[kept - 1].distance, found[i].distance);
        else if (site_compare(&found[i].site, &centre))
            found[kept++] = found[i];
    }
    list->rows[from] =
        (NeighbourRow){arena_copy(&list->arena, found, (size_t)kept, sizeof *found), kept};
}

static bool fill_by_distance(NeighbourList *list, Arena *scratch) {
    const Lattice *lattice = list->lattice;
    SiteGrid grid = site_grid_create(lattice, list->radius, scratch);
    int64_t budget = pair_limit(lattice), room = 16;
    if (!(site_grid_search_cost(&grid) * lattice->site_count <= (double)budget))
        return false;
    Neighbour *found = ARENA_NEW(scratch, Neighbour, room);
    for (int from = 0; from < lattice->site_count; from++) {
        int64_t count = site_grid_search(&grid, lattice->sites[from].position, found, room);
        budget -= count;
        if (budget < 0)
            return false;
        if (count > room) {
            room = 2 * count;
            found = ARENA_NEW(scratch, Neighbour, room);
            site_grid_search(&grid, lattice->sites[from].position, found, room);
        }
        store_row(list, from, found, count);
    }
    return true;
}

static NeighbourRow *bonded_rows(const Lattice *lattice, Arena *arena) {
    NeighbourRow *rows = ARENA_NEW(arena, NeighbourRow, lattice->site_count);
    for (int i = 0; i < lattice->bond_count; i++) {
        const Bond *bond = &lattice->bonds[i];
        NeighbourRow *out = &rows[bond->from], *in = &rows[bond->to.basis];
        SiteRef back = site_relative_to((SiteRef){.basis = bond->from}, bond->to);
        ARENA_APPEND(arena, out->items, out->count, (Neighbour){bond->to, 1});
        ARENA_APPEND(arena, in->items, in->count, (Neighbour){back, 1});
    }
    return rows;
}

// Adds to a row the sites that are one bond past those at `distance`.
static void walk_on(NeighbourList *list, const NeighbourRow *bonded, int from, int distance) {
    Arena scratch = {};
    NeighbourRow known = list->rows[from], found = {};
    for (int i = 0; i < known.count; i++) {
        const Neighbour *last = &known.items[i];
        const NeighbourRow *next = &bonded[last->site.basis];
        ARENA_APPEND(&scratch, found.items, found.count, *last);
        for (int j = 0; last->distance == distance && j < next->count; j++)
            ARENA_APPEND(
                &scratch, found.items, found.count,
                (Neighbour){site_shifted_by(next->items[j].site, last->site), distance + 1});
    }
    store_row(list, from, found.items, found.count);
    arena_free(&scratch);
}

static bool fill_by_bonds(NeighbourList *list, Arena *scratch) {
    NeighbourRow *bonded = bonded_rows(list->lattice, scratch);
    int64_t budget = pair_limit(list->lattice);
    for (int from = 0; from < list->lattice->site_count; from++) {
        store_row(list, from, bonded[from].items, bonded[from].count);
        bonded[from] = list->rows[from];
    }
    for (int from = 0; from < list->lattice->site_count; from++)
        for (int distance = 1; distance + 1 <= list->radius; distance++) {
            walk_on(list, bonded, from, distance);
            budget -= list->rows[from].count;
            if (budget < 0)
                return false;
        }
    return true;
}

bool neighbour_list_extend(NeighbourList *list, double radius, const Origin *origin, Error *error) {
    if (list->rows && radius <= list->radius)
        return true;
    arena_free(&list->arena);
    list->rows = ARENA_NEW(&list->arena, NeighbourRow, list->lattice->site_count);
    list->radius = radius;
    Arena scratch = {};
    bool fits = (list->follows_bonds ? fill_by_bonds : fill_by_distance)(list, &scratch);
    arena_free(&scratch);
    if (fits)
        return true;
    list->radius = 0;
    return fail_at(error, origin,
                   "a search out to %s %g passes the limit of %lld pairs of sites a cell; ask for "
                   "nearer neighbours",
                   list->follows_bonds ? "shell" : "distance", radius,
                   (long long)pair_limit(list->lattice));
}

// The shortest distance, or somewhat more. The first site alone may lie far from all others, so
// each site is also compared with the one before it.
static double bound_shortest(const Lattice *lattice, double shortest_edge) {
    double bound = shortest_edge, separation[3];
    for (int basis = 1; basis < lattice->site_count; basis++) {
        lattice_separation(lattice, (SiteRef){}, (SiteRef){.basis = basis}, separation);
        bound = fmin(bound, vector_length(separation));
        lattice_separation(lattice, (SiteRef){.basis = basis - 1}, (SiteRef){.basis = basis},
                           separation);
        bound = fmin(bound, vector_length(separation));
    }
    return bound;
}

bool neighbour_list_init(NeighbourList *list, const Lattice *lattice, const Origin *origin,
                         Error *error) {
    *list = (NeighbourList){.lattice = lattice};
    ReducedCell reduced = lattice_reduced_cell(lattice);
    double shortest_edge = INFINITY;
    for (int i = 0; i < lattice->dimensions; i++)
        shortest_edge = fmin(shortest_edge, vector_length(reduced.cell.rows[i]));
    double spacing = shortest_edge / pow(lattice->site_count, 1.0 / lattice->dimensions);
    double touching = (lattice_is_finite(lattice) ? 1e-6 : 1e-4) * spacing;
    double shortest = fmax(touching, bound_shortest(lattice, shortest_edge));
    if (!neighbour_list_extend(list, 1.1 * shortest, origin, error))
        return false;
    for (int from = 0; from < lattice->site_count; from++)
        for (int i = 0; i < list->rows[from].count; i++) {
            const Neighbour *neighbour = &list->rows[from].items[i];
            if (neighbour->distance < touching)
                return fail_at(
                    error, origin, "sites \"%s\" and \"%s\" lie on one another%s",
                    lattice->sites[from].name, lattice->sites[neighbour->site.basis].name,
                    lattice_is_finite(lattice)
                        ? "; remove one of them"
                        : "; the cell repeats, so fractional 0 and 1 are the same place");
            shortest = fmin(shortest, neighbour->distance);
        }
    list->shortest = shortest;
    list->tolerance = 1e-3 * shortest;
    return true;
}

void neighbour_list_init_bonded(NeighbourList *list, const Lattice *lattice) {
    *list = (NeighbourList){.lattice = lattice, .follows_bonds = true};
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

static const DistanceRange *bonded_shells(NeighbourList *list, int count, const Origin *origin,
                                          Error *error) {
    if (!neighbour_list_extend(list, count, origin, error))
        return NULL;
    DistanceRange *shells = ARENA_NEW(&list->arena, DistanceRange, count);
    for (int i = 0; i < count; i++)
        shells[i] = (DistanceRange){i + 1, i + 1};
    return shells;
}

const DistanceRange *neighbour_list_shells(NeighbourList *list, TypePair types, int count,
                                           const Origin *origin, Error *error) {
    if (list->follows_bonds)
        return bonded_shells(list, count, origin, error);
    for (;;) {
        DistanceRange *shells = ARENA_NEW(&list->arena, DistanceRange, count);
        int found = 0;
        while (found < count &&
               next_shell(list, types, found ? shells[found - 1].most : 0, &shells[found]))
            found++;
        if (found == count)
            return shells;
        if (lattice_is_finite(list->lattice) &&
            list->radius > vector_length(list->lattice->cell[0])) {
            for (; found < count; found++) // there are no more sites
                shells[found] = (DistanceRange){INFINITY, INFINITY};
            return shells;
        }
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
    neighbour_list_init_bonded(&list, lattice);
    const DistanceRange *ranges =
        lattice->bond_count || neighbour_list_init(&list, lattice, NULL, error)
            ? neighbour_list_shells(&list, types, count, NULL, error)
            : NULL;
    Shell *shells = ranges ? ARENA_NEW(arena, Shell, count) : NULL;
    for (int i = 0; shells && i < count; i++)
        shells[i] = count_shell(&list, types, ranges[i], arena);
    neighbour_list_free(&list);
    return shells;
}
