#include <stdlib.h>

#include "physics/scan/measurer.h"

enum { CODES = 1 << 16 }; // as many as there can be keys

typedef struct {
    const Lattice *lattice;
    int species_count;
    BasisGauge *basis; // on the host
    const Measurement *measurement;
    const Box *box;
    Processor *processor;
    Arena *arena;
    Error *error;
} Maker;

#define PLACE(maker, block, host, count)                                                           \
    (!(count) || (maker)->processor->mirror((maker)->processor, (void **)&(block), host,           \
                                            (size_t)(count) * sizeof *(block), (maker)->error))

static bool add_roles(const Maker *maker, Gauge *gauge) {
    static const uint16_t roles[2] = {IS_FIRST, IS_SECOND};
    const Measurement *measurement = maker->measurement;
    uint16_t *of_code = ARENA_NEW(maker->arena, uint16_t, CODES);
    for (int end = 0; end < 2; end++) {
        for (int species = 0; species < maker->species_count; species++)
            of_code[species] |= species_set_has(&measurement->species[end], species) * roles[end];
        for (int basis = 0; basis < maker->lattice->site_count; basis++)
            maker->basis[basis].roles |=
                site_has_type(maker->lattice, basis, measurement->types[end]) *
                (measures_pairs(measurement) ? roles[end] : IS_FIRST);
    }
    for (int key = maker->species_count; key < CODES; key++)
        of_code[key] = of_code[key - maker->species_count];
    Box region = measurement_region(measurement, maker->box, gauge->low);
    memcpy(gauge->width, region.size, sizeof gauge->width);
    return PLACE(maker, gauge->roles_of_code, of_code, CODES);
}

// A bond between like sites is in the list from both ends, and a cluster needs it once.
static bool is_needed(const Measurement *measurement, const Partner *partner) {
    return measures_pairs(measurement) || measurement->types[0] != measurement->types[1] ||
           site_compare(&partner->to, &(SiteRef){.basis = partner->from}) < 0;
}

static Offset offset_of(const Maker *maker, const Partner *partner) {
    const int32_t *cell = partner->to.cell;
    bool is_along_run = partner->to.basis == partner->from && cell[0] == -1 && !cell[1] && !cell[2];
    maker->basis[partner->from].has_runs |= is_along_run;
    Offset offset = {.basis = partner->to.basis, .linear = is_along_run};
    for (int axis = 0; axis < 3; axis++) {
        int32_t size = maker->box->size[axis];
        offset.cell[axis] =
            maker->box->periodic[axis] ? (cell[axis] % size + size) % size : cell[axis];
    }
    return offset;
}

// Sorts the partners by basis site and shell.
static bool add_offsets(const Maker *maker, Gauge *gauge) {
    const Measurement *measurement = maker->measurement;
    const Partner *partners = measurement->partners;
    int groups = maker->lattice->site_count * measurement->shell_count;
    int32_t *firsts = ARENA_NEW(maker->arena, int32_t, groups + 2);
    for (int i = 0; i < measurement->partner_count; i++)
        firsts[2 + partners[i].from * measurement->shell_count + partners[i].shell] +=
            is_needed(measurement, &partners[i]);
    for (int i = 0; i < groups; i++)
        firsts[i + 2] += firsts[i + 1];
    Offset *offsets = ARENA_NEW(maker->arena, Offset, firsts[groups + 1]);
    for (int i = 0; i < measurement->partner_count; i++)
        if (is_needed(measurement, &partners[i]))
            offsets[firsts[1 + partners[i].from * measurement->shell_count + partners[i].shell]++] =
                offset_of(maker, &partners[i]);
    return PLACE(maker, gauge->first_offsets, firsts, groups + 1) &&
           PLACE(maker, gauge->offsets, offsets, firsts[groups]);
}

static int compare_levels(const void *left, const void *right) {
    double a = **(const double *const *)left, b = **(const double *const *)right;
    return (a > b) - (a < b);
}

// A layer is the sites of the film's type at one level along the last vector.
static void add_layers(const Maker *maker, Gauge *gauge) {
    const double same_level = 1e-3;
    const Lattice *lattice = maker->lattice;
    double *levels = ARENA_NEW(maker->arena, double, lattice->site_count);
    const double **sorted = ARENA_NEW(maker->arena, const double *, lattice->site_count);
    int count = 0;
    for (int basis = 0; basis < lattice->site_count; basis++) {
        levels[basis] = lattice->sites[basis].position[gauge->up];
        if (site_has_type(lattice, basis, maker->measurement->types[0]))
            sorted[count++] = &levels[basis];
    }
    qsort((void *)sorted, (size_t)count, sizeof *sorted, compare_levels);
    for (int i = 0; i < count; i++) {
        gauge->layers_a_cell += i == 0 || *sorted[i] - *sorted[i - 1] > same_level;
        maker->basis[sorted[i] - levels].layer = gauge->layers_a_cell;
    }
}

Box box_of_strips(const Box *box, int32_t shift) {
    Box strips = *box;
    strips.size[0] = ((box->size[0] - 1) >> shift) + 1;
    return strips;
}

void gauge_fit(Gauge *gauge, const Box *box, int32_t shift) {
    Box strips = box_of_strips(box, shift);
    finish_geometry(&gauge->strips, &strips);
    gauge->strips.wrap[0] = box->periodic[0] ? (uint32_t)box->size[0] : 0;
    gauge->length = box->size[0];
    gauge->shift = shift;
}

bool gauge_make(const Measurer *measurer, const Measurement *measurement, const Box *box,
                Arena *arena, Gauge *gauge, Error *error) {
    const Model *model = measurer->model;
    const Maker maker = {&model->lattice,
                         model->species_count,
                         ARENA_NEW(arena, BasisGauge, box->basis_count),
                         measurement,
                         box,
                         measurer->processor,
                         arena,
                         error};
    bool has_heights = model->payload == PAYLOAD_HEIGHTS;
    *gauge = (Gauge){.kind = measurement->kind,
                     .first_pass = PASS_START_CLUSTERS,
                     .last_pass = PASS_TALLY_CLUSTERS,
                     .has_heights = has_heights,
                     .by_labels = measurement->form->by_labels,
                     .least_height = measurement->least_height,
                     .shell_count = measurement->shell_count,
                     .least_size = (uint32_t)measurement->least_size,
                     .bin_count = measurement->bin_count,
                     .up = model->lattice.dimensions - 1,
                     .first_word = measurement->first_word,
                     .word_count = measurement_words(measurement)};
    if (measures_pairs(measurement)) {
        gauge->first_pass = PASS_PACK_PAIRS;
        gauge->last_pass = PASS_TALLY_PAIRS;
    } else if (measures_columns(measurement)) {
        gauge->first_pass = has_heights ? PASS_TALLY_COLUMNS : PASS_START_COLUMNS;
        gauge->last_pass = PASS_TALLY_COLUMNS;
        add_layers(&maker, gauge);
    }
    gauge_fit(gauge, box, measurer->shift);
    return add_roles(&maker, gauge) && add_offsets(&maker, gauge) &&
           PLACE(&maker, gauge->basis, maker.basis, box->basis_count) &&
           PLACE(&maker, gauge->bin_starts, measurement->bin_starts, measurement->bin_count);
}
