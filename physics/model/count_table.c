#include "physics/model/count_table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// For each site that an ordering counts, the set of counts that cover it. Sorted.
typedef struct {
    uint32_t *masks;
    int site_count;
} Overlaps;

bool count_table_lay_out(CountTable *table, PlacementList orderings, const Origin *origin,
                         Error *error) {
    *table = (CountTable){.count_count = orderings.items[0].count_count, .length = 1};
    for (int count = 0; count < table->count_count; count++) {
        table->stride[count] = table->length;
        for (int i = 0; i < orderings.count; i++) {
            NeighbourCount *counted = &orderings.items[i].counts[count];
            counted->stride = table->length;
            if (counted->site_count >= table->radix[count])
                table->radix[count] = counted->site_count + 1;
        }
        if ((int64_t)table->length * table->radix[count] > MAX_TABLE_LENGTH)
            return fail_at(error, origin,
                           "its neighbour counts have more than the limit of %d combinations; use "
                           "fewer counts, or `interactions` with a `law`",
                           MAX_TABLE_LENGTH);
        table->length *= table->radix[count];
    }
    return true;
}

static int compare_masks(const void *left, const void *right) {
    return (int)*(const uint32_t *)left - (int)*(const uint32_t *)right;
}

static uint32_t counts_covering(const Placement *ordering, const SiteRef *site) {
    uint32_t mask = 0;
    for (int i = 0; i < ordering->count_count; i++) {
        const NeighbourCount *count = &ordering->counts[i];
        if (count->site_count &&
            bsearch(site, count->sites, (size_t)count->site_count, sizeof *site, site_compare))
            mask |= 1u << i;
    }
    return mask;
}

static Overlaps overlaps_of(const Placement *ordering, Arena *arena) {
    Overlaps overlaps = {0};
    for (int count = 0; count < ordering->count_count; count++)
        for (int i = 0; i < ordering->counts[count].site_count; i++) {
            uint32_t mask = counts_covering(ordering, &ordering->counts[count].sites[i]);
            if (__builtin_ctz(mask) == count) // each site once
                ARENA_APPEND(arena, overlaps.masks, overlaps.site_count, mask);
        }
    if (overlaps.site_count)
        qsort(overlaps.masks, (size_t)overlaps.site_count, sizeof(uint32_t), compare_masks);
    return overlaps;
}

static bool same_overlaps(Overlaps a, Overlaps b) {
    return a.site_count == b.site_count &&
           (!a.site_count || !memcmp(a.masks, b.masks, (size_t)a.site_count * sizeof *a.masks));
}

// The distinct amounts that one site can add to the index. A state of `species_count` or above is
// a site past an open edge.
static int steps_of_site(const Placement *ordering, uint32_t mask, int state_count, int *steps) {
    int step_count = 0;
    for (int state = 0; state < state_count; state++) {
        int step = 0, known = 0;
        for (int i = 0; i < ordering->count_count; i++)
            if (mask >> i & 1 && species_set_has(&ordering->counts[i].species, state))
                step += ordering->counts[i].stride;
        while (known < step_count && steps[known] != step)
            known++;
        if (known == step_count)
            steps[step_count++] = step;
    }
    return step_count;
}

// Adds the sites one by one to the set of entries that can be reached.
static void mark_reachable(CountTable *table, const Placement *ordering, Overlaps overlaps,
                           int state_count) {
    Arena arena = {0};
    bool *reached = ARENA_NEW(&arena, bool, table->length);
    reached[0] = true;
    int highest = 0, steps[MAX_SPECIES + 1];
    for (int site = 0; site < overlaps.site_count; site++) {
        int step_count = steps_of_site(ordering, overlaps.masks[site], state_count, steps);
        for (int entry = highest; entry >= 0; entry--) { // downwards, as no step is negative
            if (!reached[entry])
                continue;
            reached[entry] = false;
            for (int i = 0; i < step_count; i++) {
                reached[entry + steps[i]] = true;
                highest = entry + steps[i] > highest ? entry + steps[i] : highest;
            }
        }
    }
    for (int entry = 0; entry <= highest; entry++)
        table->possible[entry] |= reached[entry];
    arena_free(&arena);
}

void count_table_find_possible(CountTable *table, PlacementList orderings, int species_count,
                               bool has_open_edge, Arena *arena) {
    table->possible = ARENA_NEW(arena, bool, table->length);
    Overlaps *seen = ARENA_NEW(arena, Overlaps, orderings.count);
    for (int i = 0, seen_count = 0; i < orderings.count; i++) {
        Overlaps overlaps = overlaps_of(&orderings.items[i], arena);
        int known = 0;
        while (known < seen_count && !same_overlaps(seen[known], overlaps))
            known++;
        if (known < seen_count)
            continue;
        seen[seen_count++] = overlaps;
        mark_reachable(table, &orderings.items[i], overlaps, species_count + has_open_edge);
    }
}

// -1 if the counts cannot take those values.
static int permuted_entry(const CountTable *table, int entry, const int *from) {
    int permuted = 0;
    for (int count = 0; count < table->count_count; count++) {
        int digit = count_table_digit(table, entry, from[count]);
        if (digit >= table->radix[count])
            return -1;
        permuted += digit * table->stride[count];
    }
    return table->possible[permuted] ? permuted : -1;
}

bool count_table_is_symmetric(const CountTable *table, const int *from) {
    for (int entry = 0; entry < table->length; entry++) {
        int other = table->possible[entry] ? permuted_entry(table, entry, from) : -1;
        for (int row = 0; other >= 0 && row < table->row_count; row++) {
            const double *values = table->values + (size_t)row * (size_t)table->length;
            if (fabs(values[entry] - values[other]) > 1e-11 * fabs(values[entry]))
                return false;
        }
    }
    return true;
}
