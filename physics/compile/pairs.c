// Compiles the clusters that hang on one site each into tables by that site's species.
#include <stdlib.h>

#include "physics/compile/builder.h"

static int compare_terms(const void *first, const void *second) {
    const PairTerm *a = first, *b = second;
    int order = site_compare(&a->condition.site, &b->condition.site);
    return order ? order : a->value - b->value;
}

// The energy that comes `rank`-th among those made (or broken, with a sign of -1) for a species,
// once those that are both made and broken have cancelled. The terms are sorted by value.
static int32_t ranked_energy(const Builder *builder, const PairTerm *terms, int count, int species,
                             int sign, int rank) {
    for (int i = 0, net = 0; i < count && species < builder->model->species_count; i++) {
        net += species_set_has(terms[i].condition.species, species) ? sign * terms[i].sign : 0;
        if (i + 1 < count && terms[i + 1].value == terms[i].value)
            continue;
        rank -= net > 0 ? net : 0;
        if (rank < 0)
            return terms[i].value;
        net = 0;
    }
    return builder->compiled->tables.zero_value;
}

// Returns false if no species has that many energies.
static bool add_pair(Builder *builder, const PairTerm *terms, int count, int rank) {
    int32_t zero = builder->compiled->tables.zero_value;
    int length = builder->model->species_count + 1;
    PairEnergies table[MAX_SPECIES + 1];
    bool has_energy = false;
    for (int species = 0; species < length; species++) {
        table[species] = (PairEnergies){ranked_energy(builder, terms, count, species, 1, rank),
                                        ranked_energy(builder, terms, count, species, -1, rank)};
        has_energy |= table[species].made != zero || table[species].broken != zero;
    }
    if (!has_energy)
        return false;
    int32_t first = length * index_map_add(&builder->pair_tables, table);
    if (first == builder->compiled->sizes.pair_energies)
        for (int species = 0; species < length; species++)
            TABLE_APPEND(builder, pair_energies, table[species]);
    TABLE_APPEND(builder, pairs, (Pair){make_offset(builder, terms->condition.site), first});
    return true;
}

Span build_pairs(Builder *builder, PairTerm *terms, int count, ReadList *reads) {
    int32_t first = builder->compiled->sizes.pairs;
    if (count)
        qsort(terms, (size_t)count, sizeof *terms, compare_terms);
    for (int start = 0, end = 0; start < count; start = end) {
        while (end < count &&
               !site_compare(&terms[end].condition.site, &terms[start].condition.site))
            end++;
        int rank = 0;
        while (add_pair(builder, terms + start, end - start, rank))
            rank++;
        for (int i = start; i < end && rank; i++)
            add_read(builder, reads, terms[i].condition);
    }
    return (Span){first, builder->compiled->sizes.pairs - first};
}
