// Short-range order and pair correlations, from the pairs in each shell.
#ifndef KMC_SCAN_KIND_PAIRS_H
#define KMC_SCAN_KIND_PAIRS_H

#include "physics/scan/strips.h"

// Each shell has two words: the pairs that end on a second site, and all pairs from a first site.
enum { SECOND_SITES, FIRST_SHELL_WORD };

PORTABLE void count_shell(const Share *share, const Strip *strip, uint64_t firsts, int32_t shell) {
    const Gauge *gauge = share->gauge;
    const int32_t *span = gauge->first_offsets + (ptrdiff_t)strip->at.basis * gauge->shell_count;
    uint32_t hits = 0, all = 0, own = bit_count_64(firsts);
    for (int32_t i = span[shell]; i < span[shell + 1]; i++) {
        const Offset *offset = gauge->offsets + i;
        Line line;
        if (!find_line(gauge, strip, offset, &line))
            continue;
        int32_t edge = -strip->x - offset->cell[0];
        hits += bit_count_64(firsts & bits_beside(share, strip, line, offset).second);
        all += gauge->strips.wrap[0]
                   ? own
                   : bit_count_64(firsts & bits_below(edge + gauge->length) & ~bits_below(edge));
    }
    uint32_t *counts = share->counts + FIRST_SHELL_WORD + (ptrdiff_t)shell * 2;
    add_to(counts, hits, IS_DEVICE_CODE);
    add_to(counts + 1, all, IS_DEVICE_CODE);
}

PORTABLE void tally_pairs(const Share *share) {
    uint64_t seconds = 0;
    for (int64_t index = share->first; index < share->end; index += share->team.width) {
        uint64_t firsts = share->bits[index].first;
        seconds += bit_count_64(share->bits[index].second);
        if (!firsts)
            continue;
        Strip strip = strip_at(share->gauge, index);
        for (int32_t shell = 0; shell < share->gauge->shell_count; shell++)
            count_shell(share, &strip, firsts, shell);
    }
    add_to_word(share, SECOND_SITES, seconds);
}

#ifndef __CUDACC__
#include "physics/measure/quantity_structure.h"
#include "physics/model/species_set.h"

static int pair_words(const Measurement *of) {
    return FIRST_SHELL_WORD + 2 * of->shell_count;
}

// The pairs that would end on a second site if sites were filled at random.
static double pairs_by_chance(const Sample *sample) {
    return (double)sample->words[sample->recipe->word + 1] * (double)sample->words[SECOND_SITES] /
           sample->sites;
}

static double excess_pairs(const Sample *sample) {
    return sample_word(sample) - pairs_by_chance(sample);
}

// The excess if the two species kept wholly apart.
static double most_excess(const Sample *sample) {
    const SpeciesSet *species = sample->recipe->measurement->species;
    bool are_like = species_set_equal(species[0], species[1]);
    return (are_like ? (double)sample->words[sample->recipe->word + 1] : 0) -
           pairs_by_chance(sample);
}

// The test for drift follows the first shell.
static void list_shells(QuantityBuilder *builder, Recipe recipe) {
    enum { HEADLINE_SHELLS = 3 };
    const Measurement *of = recipe.measurement;
    const Lattice *lattice = &builder->model->lattice;
    for (int basis = 0; basis < lattice->site_count; basis++)
        recipe.sites_per_cell += site_has_type(lattice, basis, of->types[1]);
    for (int shell = 0; shell < of->shell_count; shell++) {
        recipe.word = FIRST_SHELL_WORD + 2 * shell;
        recipe.is_headline = !recipe.is_stacked && shell < HEADLINE_SHELLS;
        recipe.least_change = shell == 0;
        quantity_add_sampled(builder, arena_format(builder->arena, "%d", of->shells[shell].number),
                             recipe);
    }
}

static void list_order(QuantityBuilder *builder, const Measurement *of) {
    list_shells(builder, (Recipe){of, excess_pairs, .denominator = most_excess});
}

static void list_correlation(QuantityBuilder *builder, const Measurement *of) {
    list_shells(builder, (Recipe){of, sample_word, pairs_by_chance, .is_stacked = true});
}

static const MeasurementForm order_form = {FINDS_PAIRS, .usual_shells = 1, .refuses_overlaps = true,
                                           .count_words = pair_words,
                                           .list_quantities = list_order};
static const MeasurementForm correlation_form = {FINDS_PAIRS, .usual_shells = 10,
                                                 .count_words = pair_words,
                                                 .list_quantities = list_correlation};
#endif

#endif
