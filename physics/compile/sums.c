// Works out, for each row, the sums of energies that no event changes.
#include "physics/compile/builder.h"
#include "physics/rates/evaluate.h"

enum { MOST_SUM_BYTES = 32 << 20 };

bool value_has_formula(const Tables *tables, int32_t value) {
    for (size_t stage = 0; tables->formula_starts && stage < (size_t)tables->stage_count; stage++)
        if (tables->formula_starts[stage * ((size_t)tables->zero_value + 1) + value] >= 0)
            return true;
    return false;
}

// The values that Tables.pair_energies names. Returns how many, or 0 if one has a formula.
static int list_pair_values(Builder *builder, const int32_t **values) {
    const Compiled *compiled = builder->compiled;
    IndexMap used = {.arena = &builder->scratch, .key_size = sizeof **values};
    for (int i = 0; i < compiled->sizes.pair_energies; i++) {
        index_map_add(&used, &compiled->tables.pair_energies[i].made.value);
        index_map_add(&used, &compiled->tables.pair_energies[i].broken.value);
    }
    *values = (const int32_t *)used.keys;
    for (int i = 0; i < used.count; i++)
        if (value_has_formula(&compiled->tables, (*values)[i]))
            return 0;
    return used.count;
}

static void build_pair_sums(Builder *builder) {
    Compiled *compiled = builder->compiled;
    Tables *tables = &compiled->tables;
    const int32_t *used;
    int used_count = list_pair_values(builder, &used), length = compiled->sizes.pair_energies;
    if (!used_count)
        return;
    int rows = compiled_row_count(compiled);
    int32_t *firsts = ARENA_NEW(&compiled->arena, int32_t, rows);
    double *energies = ARENA_NEW(&builder->scratch, double, used_count);
    IndexMap distinct = {.arena = &builder->scratch, .key_size = used_count * sizeof *energies};
    for (int row = 0; row < rows; row++) {
        for (int i = 0; i < used_count; i++)
            energies[i] = view_of(tables, row, NULL, NULL).values[used[i]];
        int64_t first = (int64_t)length * index_map_add(&distinct, energies);
        if ((first + length) * sizeof(EnergySum) > MOST_SUM_BYTES)
            return;
        firsts[row] = (int32_t)first;
    }
    EnergySum *sums = ARENA_NEW(&compiled->arena, EnergySum, (size_t)length * distinct.count);
    for (int row = 0; row < rows; row++) {
        View view = view_of(tables, row, NULL, NULL);
        for (int i = 0; i < length && compiled->sizes.pair_sums == firsts[row] + i; i++)
            sums[compiled->sizes.pair_sums++] = entry_energy(&(Candidate){.view = &view}, i);
    }
    tables->first_pair_sums = firsts;
    tables->pair_sums = sums;
}

// Lists that start alike share links, so the last link names a whole list.
typedef struct {
    int32_t previous, value;
    double weight;
} Link;

static int32_t follow_sum(IndexMap *links, int32_t link, const Tables *tables, Span span) {
    for (int i = span.first; i < span.first + span.count; i++) {
        WeightedValue term = tables->weighted_values[i];
        link = index_map_add(links, &(Link){link, term.value, term.weight});
    }
    return index_map_add(links, &(Link){link, -1, 0});
}

// The same for moves whose FixedEnergies are the same in every row.
static int32_t name_fixed_energies(IndexMap *links, const Tables *tables, const Move *move) {
    int32_t link = follow_sum(links, -1 - move->process, tables, move->clusters.certain);
    link = follow_sum(links, link, tables, move->energy_shift);
    if (!law_has_barrier(move->law))
        return link;
    const Barrier *barrier = &tables->barriers[move->barrier];
    link = follow_sum(links, link, tables, barrier->shift);
    link = follow_sum(links, link, tables, barrier->reference_energy);
    return follow_sum(links, link, tables, barrier->lift.certain);
}

// The split moves are numbered after the others.
static Move *move_at(const Compiled *compiled, int32_t index) {
    int32_t past = index - compiled->sizes.moves;
    return past < 0 ? &compiled->tables.moves[index] : &compiled->tables.split_moves[past];
}

static void build_fixed_energies(Builder *builder) {
    Compiled *compiled = builder->compiled;
    Tables *tables = &compiled->tables;
    for (int i = 0; i < compiled->sizes.weighted_values; i++)
        if (value_has_formula(tables, tables->weighted_values[i].value))
            return;
    IndexMap links = {.arena = &builder->scratch, .key_size = sizeof(Link)};
    IndexMap names = {.arena = &builder->scratch, .key_size = sizeof(int32_t)};
    int move_count = compiled->sizes.moves + compiled->sizes.split_moves;
    int32_t *examples = ARENA_NEW(&builder->scratch, int32_t, move_count);
    for (int i = 0; i < move_count; i++) {
        int32_t name = name_fixed_energies(&links, tables, move_at(compiled, i));
        examples[move_at(compiled, i)->fixed = index_map_add(&names, &name)] = i;
    }
    size_t rows = (size_t)compiled_row_count(compiled), count = (size_t)names.count;
    if (!count || rows * count * sizeof(FixedEnergies) > MOST_SUM_BYTES)
        return;
    FixedEnergies *fixed = ARENA_NEW(&compiled->arena, FixedEnergies, (rows * count));
    for (size_t row = 0; row < rows; row++) {
        View view = view_of(tables, (int)row, NULL, NULL);
        for (size_t i = 0; i < count; i++)
            fixed[row * count + i] = fixed_energies_of(
                &(Candidate){.view = &view, .move = move_at(compiled, examples[i])});
    }
    tables->fixed_energies = fixed;
    tables->fixed_count = names.count;
}

static bool moves_are_alike(const Tables *tables, const Ring *ring) {
    const Move *first = ring_move(tables, ring, 0);
    for (int i = 1; i < ring->count.sites.count; i++) {
        const Move *move = ring_move(tables, ring, i);
        if (move->fixed != first->fixed || move->rate.value != first->rate.value)
            return false;
    }
    return true;
}

// Runs the evaluator on the ring's first move, for each number of sites with the old label and with
// the new. With unlike bonds an absent site counts as one with both labels.
static void fill_ring_rates(const View *view, const Ring *ring, double *rates) {
    int count = ring->count.sites.count;
    for (int with_old = 0; with_old <= count; with_old++)
        for (int with_new = 1; with_new <= count; with_new++) {
            RingBits bits = {(uint32_t)((1ull << count) - 1), (uint32_t)((1ull << with_old) - 1),
                             (uint32_t)((1ull << with_new) - 1)};
            rates[ring->first_rate + ring_rate_index(ring, &bits)] =
                ring_rate(view, &(Position){}, ring, &bits);
        }
}

static void build_ring_rates(Compiled *compiled) {
    Tables *tables = &compiled->tables;
    size_t rows = (size_t)compiled_row_count(compiled), count = 0;
    for (int i = 0; i < compiled->sizes.rings; i++) {
        Ring *ring = &tables->rings[i];
        size_t side = (size_t)ring->count.sites.count + 1;
        bool has_rates = ring->first_rate == 0 && tables->fixed_energies &&
                         !tables->formula_starts &&
                         rows * (count + side * side) * sizeof(double) <= MOST_SUM_BYTES / 4 &&
                         moves_are_alike(tables, ring);
        ring->first_rate = has_rates ? (int32_t)count : -1;
        count += has_rates ? side * side : 0;
    }
    if (!count)
        return;
    double *rates = ARENA_NEW(&compiled->arena, double, (rows * count));
    for (size_t row = 0; row < rows; row++) {
        View view = view_of(tables, (int)row, NULL, NULL);
        for (int i = 0; i < compiled->sizes.rings; i++)
            if (tables->rings[i].first_rate >= 0)
                fill_ring_rates(&view, &tables->rings[i], rates + row * count);
    }
    tables->ring_rates = rates;
    tables->ring_rate_count = (int32_t)count;
}

static bool is_simple(const Compiled *compiled) {
    const Tables *tables = &compiled->tables;
    const TableSizes *sizes = &compiled->sizes;
    for (int i = 0; i < sizes->barriers; i++)
        if (tables->barriers[i].lifts)
            return false;
    for (int i = 0; i < sizes->cluster_changes; i++)
        if (tables->cluster_changes[i].energy.counts.count)
            return false;
    return !tables->formula_starts && !payload_sways_rates(tables->payload) && !sizes->leads &&
           tables->fixed_energies && (tables->pair_sums || !sizes->pair_energies);
}

void build_sums(Builder *builder) {
    if (builder->is_too_large)
        return;
    build_pair_sums(builder);
    build_fixed_energies(builder);
    build_ring_rates(builder->compiled);
    builder->compiled->tables.is_simple = is_simple(builder->compiled);
}
