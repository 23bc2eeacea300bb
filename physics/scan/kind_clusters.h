// Clusters, islands and grains: how many there are, and of what sizes.
#ifndef KMC_SCAN_KIND_CLUSTERS_H
#define KMC_SCAN_KIND_CLUSTERS_H

#include "physics/scan/clusters.h"

enum { CLUSTER_COUNT, CLUSTER_SITES, CLUSTER_SQUARES, CLUSTER_LARGEST, FIRST_SIZE_BIN };

PORTABLE int32_t size_bin(const Gauge *gauge, uint32_t size) {
    int32_t bin = (int32_t)(size - gauge->least_size);
    if (bin < gauge->bin_count && gauge->bin_starts[bin] == size)
        return bin;
    bin = 0;
    for (int32_t count = gauge->bin_count; count > 1; count -= count / 2)
        bin += gauge->bin_starts[bin + count / 2] <= size ? count / 2 : 0;
    return bin;
}

PORTABLE void tally_trees(const Share *share) {
    const Gauge *gauge = share->gauge;
    uint64_t count = 0, sites = 0, squares = 0;
    uint32_t largest = 0;
    for (int64_t index = share->first; index < share->end; index += share->team.width) {
        uint64_t starts = share->bits[index].second;
        if (!starts)
            continue;
        for (Strip strip = strip_at(gauge, index); starts; starts &= starts - 1) {
            uint32_t size = load_atomically(share->work + site_in(&strip, lowest_bit_64(starts)));
            if (size & CHILD || size < gauge->least_size)
                continue;
            count++;
            sites += size;
            squares += (uint64_t)size * size;
            largest = size > largest ? size : largest;
            if (gauge->bin_count)
                add_to(share->counts + FIRST_SIZE_BIN + size_bin(gauge, size), 1, IS_DEVICE_CODE);
        }
    }
    add_to_word(share, CLUSTER_COUNT, count);
    add_to_word(share, CLUSTER_SITES, sites);
    add_to_word(share, CLUSTER_SQUARES, squares);
    largest = ~team_least_word(~largest);
    if (share->team.lane % 32 == 0 && largest)
        long_raise_atomically(share->words + CLUSTER_LARGEST, largest);
}

#ifndef __CUDACC__
#include "physics/measure/quantity_structure.h"

static int cluster_words(const Measurement *of) {
    return FIRST_SIZE_BIN + of->bin_count;
}

static double cluster_count(const Sample *sample) {
    return (double)sample->words[CLUSTER_COUNT];
}

static double cluster_sites(const Sample *sample) {
    return (double)sample->words[CLUSTER_SITES];
}

static double cluster_density(const Sample *sample) {
    return cluster_count(sample) / sample->sites;
}

// Islands are counted by the area that they grow on.
static void list_clusters(QuantityBuilder *builder, const Measurement *of) {
    bool are_islands = of->kind == MEASURE_ISLANDS;
    quantity_add_sampled(builder, "count",
                         (Recipe){of, sample_word, .word = CLUSTER_COUNT,
                                  .is_headline = !are_islands, .least_change = 1});
    quantity_add_sampled(builder, "density",
                         (Recipe){of, cluster_density, .sites_per_cell = 1,
                                  .flat_axes = are_islands ? 1 << 2 : 0,
                                  .is_headline = are_islands});
    quantity_add_sampled(
        builder, "mean_size",
        (Recipe){of, cluster_sites, cluster_count, .is_headline = !are_islands, .least_change = 1});
    quantity_add_sampled(builder, "weighted_size",
                         (Recipe){of, sample_word, cluster_sites, .word = CLUSTER_SQUARES});
    quantity_add_sampled(builder, "largest", (Recipe){of, sample_word, .word = CLUSTER_LARGEST});
    for (int bin = 0; bin < of->bin_count; bin++)
        quantity_add_sampled(
            builder, arena_format(builder->arena, "sizes.%u", of->bin_starts[bin]),
            (Recipe){of, sample_word, .word = FIRST_SIZE_BIN + bin, .is_stacked = true});
}

#define OF_ALL_CLUSTERS                                                                            \
    .groundwork = FINDS_CLUSTERS, .count_words = cluster_words, .maxima = 1 << CLUSTER_LARGEST,    \
    .list_quantities = list_clusters
static const MeasurementForm clusters_form = {OF_ALL_CLUSTERS, .least_size = 1};
static const MeasurementForm islands_form = {OF_ALL_CLUSTERS, .least_size = 2};
static const MeasurementForm grains_form = {OF_ALL_CLUSTERS, .least_size = 1, .by_labels = true};
#endif

#endif
