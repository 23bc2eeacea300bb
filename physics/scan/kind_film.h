// A film's height and roughness.
#ifndef KMC_SCAN_KIND_FILM_H
#define KMC_SCAN_KIND_FILM_H

#include "physics/scan/columns.h"

// The squares take two words: the sums of their low and of their high 32 bits.
enum { FILM_SUM, FILM_SQUARES, FILM_WORDS = 3 };

// With heights, each site is a column.
PORTABLE void tally_columns(const Share *share) {
    const Gauge *gauge = share->gauge;
    uint64_t sum = 0, low = 0, high = 0;
    for (int64_t index = share->first; index < share->end; index += share->team.width) {
        Strip strip = strip_at(gauge, index);
        int count = gauge->has_heights || owns_columns(gauge, &strip) ? strip.count : 0;
        for (int bit = 0; bit < count; bit++) {
            int64_t height = gauge->has_heights
                                 ? payload_at(share, site_in(&strip, bit))
                                 : (int32_t)load_atomically(columns_of(share, &strip) + bit);
            sum += (uint64_t)height;
            low += (uint32_t)(height * height);
            high += (uint64_t)(height * height) >> 32;
        }
    }
    add_to_word(share, FILM_SUM, sum);
    add_to_word(share, FILM_SQUARES, low);
    add_to_word(share, FILM_SQUARES + 1, high);
}

#ifndef __CUDACC__
#include "physics/measure/quantity_structure.h"

static int film_words(const Measurement *) {
    return FILM_WORDS;
}

static double film_height(const Sample *sample) {
    return (double)(int64_t)sample->words[FILM_SUM] / sample->sites;
}

static double film_roughness(const Sample *sample) {
    const uint64_t *words = sample->words;
    return spread_of_sums((int64_t)sample->sites, (int64_t)words[FILM_SUM],
                          words[FILM_SQUARES] + ((Wide)words[FILM_SQUARES + 1] << 32));
}

static void list_film(QuantityBuilder *builder, const Measurement *of) {
    const Lattice *lattice = &builder->model->lattice;
    bool has_heights = builder->model->payload == PAYLOAD_HEIGHTS;
    Recipe recipe = {of, film_height, .sites_per_cell = has_heights ? lattice->site_count : 1,
                     .flat_axes = has_heights ? 0 : 1 << (lattice->dimensions - 1),
                     .is_headline = !has_heights}; // such a model has `height` already
    quantity_add_sampled(builder, "height", recipe);
    recipe.numerator = film_roughness;
    recipe.is_headline = true;
    recipe.least_change = 0.01;
    quantity_add_sampled(builder, "roughness", recipe);
}

static const MeasurementForm film_form = {FINDS_COLUMNS, .count_words = film_words,
                                          .list_quantities = list_film};
#endif

#endif
