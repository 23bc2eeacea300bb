#include "physics/model/structure.h"

#include <math.h>
#include <stdlib.h>

#include "physics/model/expansion.h"

#define AS_NAME(kind, name, form, tally) name,
const char *const measurement_kind_names[MEASUREMENT_KIND_COUNT] = {MEASUREMENT_KINDS(AS_NAME)};

Box measurement_region(const Measurement *measurement, const Box *box, int32_t corner[3]) {
    Box region = *box;
    for (int axis = 0; axis < 3; axis++) {
        corner[axis] = box_resolve_cell(box, axis, measurement->cells.low[axis]);
        region.size[axis] =
            box_resolve_cell(box, axis, measurement->cells.high[axis]) - corner[axis] + 1;
    }
    return region;
}

// Gives each shell the mean distance of its pairs.
static void find_distances(Measurement *measurement, int first_partner) {
    const Partner *end = measurement->partners + measurement->partner_count;
    int count = 0;
    for (const Partner *partner = measurement->partners + first_partner; partner < end; partner++) {
        double *mean = &measurement->shells[partner->shell].distance;
        count = count && partner->shell == partner[-1].shell ? count + 1 : 1;
        // NOLINTNEXTLINE(*Null*): a partner has a shell
        *mean = count == 1 ? partner->distance : *mean + (partner->distance - *mean) / count;
    }
}

bool measurement_add_shell(Measurement *measurement, Expander *expander,
                           const Separation *separation, int number, Arena *arena, Error *error) {
    const Lattice *lattice = &expander->model->lattice;
    TypePair types = {measurement->types[0], measurement->types[1]};
    Expansion expansion = {
        .expander = expander, .lattice = lattice, .arena = arena, .error = error};
    Selector selector;
    if (!selector_prepare(&expansion, separation, types, &measurement->origin, &selector))
        return false;
    int first = measurement->partner_count;
    for (int32_t basis = 0; basis < lattice->site_count; basis++) {
        const NeighbourRow *row = &selector.list->rows[basis];
        for (int i = 0; i < row->count && site_has_type(lattice, basis, types.from); i++) {
            if (!selector_takes(&selector, &row->items[i]))
                continue;
            double line[3];
            lattice_separation(lattice, (SiteRef){.basis = basis}, row->items[i].site, line);
            ARENA_APPEND(arena, measurement->partners, measurement->partner_count,
                         (Partner){basis, measurement->shell_count, row->items[i].site,
                                   vector_length(line)});
        }
    }
    ARENA_APPEND(arena, measurement->shells, measurement->shell_count, (MeasuredShell){number, 0});
    if (measurement->partner_count == first)
        return fail_at(error, &measurement->origin,
                       "no two such sites are in %s; `kmc check` lists the lattice's shells",
                       separation->shell_count
                           ? arena_format(arena, "shell %d", separation->shells[0])
                           : "this range of distances");
    find_distances(measurement, first);
    return true;
}

static int compare_distances(const void *left, const void *right) {
    double a = ((const Partner *)left)->distance, b = ((const Partner *)right)->distance;
    return (a > b) - (a < b);
}

void measurement_split_shell(Measurement *measurement, double least, double width, double tolerance,
                             Arena *arena) {
    qsort(measurement->partners, (size_t)measurement->partner_count, sizeof(Partner),
          compare_distances);
    measurement->shells = NULL;
    measurement->shell_count = 0;
    double end = -1; // of the shell at hand
    for (int i = 0; i < measurement->partner_count; i++) {
        double distance = measurement->partners[i].distance;
        if (distance > end) {
            // A distance on the border between two bins is in the nearer one.
            end = tolerance +
                  (width > 0 ? least + width * fmax(1, ceil((distance - tolerance - least) / width))
                             : distance);
            ARENA_APPEND(arena, measurement->shells, measurement->shell_count,
                         (MeasuredShell){measurement->shell_count + 1, 0});
        }
        measurement->partners[i].shell = measurement->shell_count - 1;
    }
    find_distances(measurement, 0);
}

void measurement_add_bins(Measurement *measurement, int32_t exact, int32_t most, Arena *arena) {
    int count = 0;
    for (int64_t size = measurement->least_size;;) {
        ARENA_APPEND(arena, measurement->bin_starts, count, (uint32_t)size);
        if (size > most)
            break;
        // Wide bins start at the sizes that have three significant bits.
        int64_t width = size <= exact || size < 8 ? 1 : (int64_t)1 << (61 - __builtin_clzll(size));
        size += width - size % width;
    }
    measurement->bin_count = count - 1;
}
