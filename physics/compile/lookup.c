// Fills the look-up table by running the evaluator on every neighbourhood.
#include "physics/compile/compile.h"
#include "physics/rates/evaluate.h"

static int32_t first_key_at(const KeyRecipe *keys, const Position *at) {
    int32_t zone = 0;
    for (int axis = 2; axis >= 0; axis--) {
        int index = keys->zone_counts[axis] - 1;
        while ((uint32_t)keys->zone_starts[axis][index] > at->cell[axis])
            index--;
        zone = zone * keys->zone_counts[axis] + index;
    }
    return zone * keys->keys_a_zone + keys->first_key[at->basis];
}

void lookup_keys(const Compiled *compiled, const uint8_t *species, int64_t first, int64_t count,
                 Key *keys) {
    const KeyRecipe *recipe = &compiled->keys;
    View view = view_of(&compiled->tables, 0, (uint8_t *)species);
    for (int64_t site = first; site < first + count; site++) {
        Position at = position_of(&compiled->tables.geometry, site);
        Span span = recipe->digits_of_basis[at.basis];
        const KeyDigit *digits = recipe->digits + span.first;
        int32_t key = first_key_at(recipe, &at);
        for (int i = 0; i < span.count; i++)
            key += digits[i].key_part[species_at(&view, &at, &digits[i].site)];
        keys[site] = (Key)key;
    }
}

// An anchor that has the key.
static Position anchor_of_key(const Compiled *compiled, int32_t key) {
    const KeyRecipe *keys = &compiled->keys;
    int32_t zone = (key - keys->first_key[0]) / keys->keys_a_zone;
    int basis = compiled->box.basis_count - 1;
    while (zone * keys->keys_a_zone + keys->first_key[basis] > key)
        basis--;
    int64_t site = basis, stride = compiled->box.basis_count;
    for (int axis = 0; axis < 3; axis++) {
        site += stride * keys->zone_starts[axis][zone % keys->zone_counts[axis]];
        zone /= keys->zone_counts[axis];
        stride *= compiled->box.size[axis];
    }
    return position_of(&compiled->tables.geometry, site);
}

// Writes a neighbourhood that has the key into the lattice, from the highest digit down.
static Position set_scene(const Compiled *compiled, int32_t key, uint8_t *species) {
    const KeyRecipe *keys = &compiled->keys;
    Position anchor = anchor_of_key(compiled, key);
    Span span = keys->digits_of_basis[anchor.basis];
    int32_t rest = key - first_key_at(keys, &anchor);
    for (int i = span.count; i--;) {
        const KeyDigit *digit = &keys->digits[span.first + i];
        int best = 0;
        for (int other = 1; other < compiled->tables.species_count; other++)
            if (digit->key_part[other] <= rest && digit->key_part[other] > digit->key_part[best])
                best = other;
        rest -= digit->key_part[best];
        SiteIndex site = site_at(&compiled->tables.geometry, &anchor, &digit->site);
        if (site != NO_SITE)
            species[site] = (uint8_t)best;
    }
    return anchor;
}

// Only the few pages that come to hold a scene are ever mapped.
static uint8_t *blank_lattice(const Compiled *compiled, Arena *arena) {
    return ARENA_NEW(arena, uint8_t, box_site_count(&compiled->box));
}

static int32_t most_matches(const Compiled *compiled, uint8_t *species) {
    View view = view_of(&compiled->tables, 0, species);
    int32_t most = 1;
    for (int32_t key = compiled->keys.first_key[0]; key < compiled->keys.key_count; key++) {
        Position anchor = set_scene(compiled, key, species);
        MatchEdge cursor = match_start(&view, compiled->tables.move_roots, &anchor);
        int32_t count = 0;
        while (move_next(&view, &anchor, &cursor))
            count++;
        most = count > most ? count : most;
    }
    return most;
}

static void fill_rates(const Compiled *compiled, int32_t key, uint8_t *species) {
    const Lookup *lookup = &compiled->tables.lookup;
    Position anchor = set_scene(compiled, key, species);
    for (int point = 0; point < compiled->batch.point_count; point++) {
        View view = view_of(&compiled->tables, point, species);
        MatchEdge cursor = match_start(&view, compiled->tables.move_roots, &anchor);
        size_t row = (size_t)point * lookup->key_count + key;
        for (int i = 0; i < lookup->width; i++) {
            const Move *move = move_next(&view, &anchor, &cursor);
            lookup->totals[row] += move ? move_rate(&view, &anchor, move) : 0;
            lookup->cumulatives[row * lookup->width + i] = lookup->totals[row];
        }
    }
}

// The move's own tally changes, and those of the clusters that it has just changed.
static Span all_tally_changes(Compiled *compiled, const Move *move, const Pending *clusters) {
    Tables *tables = &compiled->tables;
    Span span = {compiled->sizes.tally_changes, 0};
    int32_t levels = tally_layout(compiled->model).level_count;
    for (int32_t tally = 0; tally < levels; tally++)
        if (clusters->tallies[tally]) {
            ARENA_APPEND(&compiled->arena, tables->tally_changes, compiled->sizes.tally_changes,
                         (TallyChange){tally, (int32_t)clusters->tallies[tally]});
            clusters->tallies[tally] = 0;
            span.count++;
        }
    if (!span.count)
        return move->tally_changes;
    for (int i = 0; i < move->tally_changes.count; i++, span.count++)
        ARENA_APPEND(&compiled->arena, tables->tally_changes, compiled->sizes.tally_changes,
                     tables->tally_changes[move->tally_changes.first + i]);
    return span;
}

static void fill_choices(Compiled *compiled, int32_t key, uint8_t *species,
                         const Pending *clusters) {
    const Lookup *lookup = &compiled->tables.lookup;
    View view = view_of(&compiled->tables, 0, species);
    Position anchor = set_scene(compiled, key, species);
    MatchEdge cursor = match_start(&view, compiled->tables.move_roots, &anchor);
    Choice *choice = &lookup->choices[(size_t)key * lookup->width];
    for (const Move *move; (move = move_next(&view, &anchor, &cursor));) {
        move_apply(&view, &anchor, move, clusters);
        *choice++ = (Choice){move->touches, all_tally_changes(compiled, move, clusters)};
        set_scene(compiled, key, species);
    }
}

static void fill_all_rates(const Compiled *compiled, int threads) {
#pragma omp parallel num_threads(threads)
    {
        Arena arena = {0};
        uint8_t *species = blank_lattice(compiled, &arena);
#pragma omp for
        for (int32_t key = compiled->keys.first_key[0]; key < compiled->keys.key_count; key++)
            fill_rates(compiled, key, species);
        arena_free(&arena);
    }
}

void compile_lookup(Compiled *compiled, int threads) {
    if (!compiled->fits_lookup)
        return;
    Arena scratch = {0}, *arena = &compiled->arena;
    uint8_t *species = blank_lattice(compiled, &scratch);
    int32_t key_count = compiled->keys.key_count, width = most_matches(compiled, species);
    size_t rows = (size_t)key_count * compiled->batch.point_count;
    compiled->tables.lookup = (Lookup){key_count, width, ARENA_NEW(arena, double, rows),
                                       ARENA_NEW(arena, double, (rows * width)),
                                       ARENA_NEW(arena, Choice, ((size_t)key_count * width))};
    Pending clusters = {.tallies =
                            ARENA_NEW(&scratch, int64_t, tally_layout(compiled->model).count)};
    for (int32_t key = compiled->keys.first_key[0]; key < key_count; key++)
        fill_choices(compiled, key, species, &clusters);
    arena_free(&scratch);
    // Each thread reserves a lattice, which counts against a limit on address space.
    fill_all_rates(compiled, box_site_count(&compiled->box) < 1 << 20 ? threads : 1);
}
