#include "physics/model/count_table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "physics/model/payload.h"

// For each site that an ordering counts, the set of counts that cover it. Sorted.
typedef struct {
    uint32_t *masks;
    int site_count;
} Overlaps;

bool count_table_lay_out(CountTable *table, PlacementList orderings, const Origin *origin,
                         Error *error) {
    *table = (CountTable){.count_count = indexing_count_count(orderings.items), .length = 1};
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
    for (int i = 0, end = indexing_count_count(ordering); i < end; i++) {
        const NeighbourCount *count = &ordering->counts[i];
        if (count->site_count &&
            bsearch(site, count->sites, (size_t)count->site_count, sizeof *site, site_compare))
            mask |= 1u << i;
    }
    return mask;
}

static Overlaps overlaps_of(const Placement *ordering, Arena *arena) {
    Overlaps overlaps = {};
    for (int count = 0, end = indexing_count_count(ordering); count < end; count++)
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

// Distinct numbers: sets of counts as bits, or amounts of the index.
typedef struct {
    uint32_t *items;
    int count;
} Distinct;

static void add_distinct(Distinct *list, uint32_t item, Arena *arena) {
    for (int i = 0; i < list->count; i++)
        if (list->items[i] == item)
            return;
    ARENA_APPEND(arena, list->items, list->count, item);
}

// Those of `counts` whose tests a site passes if it differs by this much from their reference.
static uint32_t tests_passed(const Placement *ordering, uint32_t counts, int64_t difference) {
    uint32_t passed = 0;
    for (int i = 0; counts >> i; i++)
        if (payload_test_passes(ordering->counts[i].test, difference))
            passed |= 1u << i;
    return passed & counts;
}

// The subsets of `counts` whose tests one site can pass together. Different references are taken
// to be independent.
static Distinct test_outcomes(const Placement *ordering, uint32_t counts, Arena *arena) {
    Distinct outcomes = {};
    add_distinct(&outcomes, 0, arena);
    while (counts) {
        const SiteRef *reference = &ordering->counts[__builtin_ctz(counts)].reference;
        uint32_t alike = 0;
        for (int i = 0; counts >> i; i++)
            if (counts >> i & 1 && !site_compare(&ordering->counts[i].reference, reference))
                alike |= 1u << i;
        counts &= ~alike;
        Distinct passes = {}, combined = {};
        for (int i = 0; alike >> i; i++) {
            PayloadTest test = ordering->counts[i].test;
            int64_t edges[] = {(int64_t)test.low - 1, test.low, (int64_t)test.high + 1};
            for (int edge = 0; edge < 3; edge++)
                if (llabs(edges[edge]) <= INT32_MAX)
                    add_distinct(&passes, tests_passed(ordering, alike, edges[edge]), arena);
        }
        for (int i = 0; i < outcomes.count * passes.count; i++)
            ARENA_APPEND(arena, combined.items, combined.count,
                         outcomes.items[i / passes.count] | passes.items[i % passes.count]);
        outcomes = combined;
    }
    return outcomes;
}

// The amounts that one site can add to the index. A state of `species_count` or above is a site
// past an open edge.
static Distinct steps_of_site(const Placement *ordering, uint32_t mask, int state_count,
                              Arena *arena) {
    Distinct steps = {}, outcomes = test_outcomes(ordering, mask, arena);
    for (int state = 0; state < state_count; state++)
        for (int outcome = 0; outcome < outcomes.count; outcome++) {
            uint32_t step = 0, passed = outcomes.items[outcome];
            for (int i = 0; passed >> i; i++)
                if (passed >> i & 1 && species_set_has(&ordering->counts[i].species, state))
                    step += (uint32_t)ordering->counts[i].stride;
            add_distinct(&steps, step, arena);
        }
    return steps;
}

// Adds the sites one by one to the set of entries that can be reached.
static void mark_reachable(CountTable *table, const Placement *ordering, Overlaps overlaps,
                           int state_count) {
    Arena arena = {};
    bool *reached = ARENA_NEW(&arena, bool, table->length);
    reached[0] = true;
    int highest = 0;
    Distinct steps = {};
    for (int site = 0; site < overlaps.site_count; site++) {
        if (site == 0 || overlaps.masks[site] != overlaps.masks[site - 1])
            steps = steps_of_site(ordering, overlaps.masks[site], state_count, &arena);
        for (int entry = highest; entry >= 0; entry--) { // downwards, as no step is negative
            if (!reached[entry])
                continue;
            reached[entry] = false;
            for (int i = 0; i < steps.count; i++) {
                int next = entry + (int)steps.items[i];
                reached[next] = true;
                highest = next > highest ? next : highest;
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
