// Finds the moves that make a Ring. It goes by what they were compiled to, so a process that only
// looks alike is left to the decision tree.
#include "physics/compile/builder.h"

// The moves of one process at one kind of anchor.
typedef struct {
    const Tables *tables;
    int32_t moves[MOST_RING_SITES];
    CountedSite sites[MOST_RING_SITES];
    int count;
    Offset anchor;
} Draft;

static bool compares_labels(const Count *count) {
    return count->test.kind != TEST_NONE && count->test.low == 0 && count->test.high == 0;
}

// The count's sites as bits, or 0 unless it takes each as the ring does.
static uint32_t bits_of_count(const Draft *draft, const Count *count) {
    uint32_t bits = 0;
    for (int i = count->sites.first; i < count->sites.first + count->sites.count; i++) {
        const CountedSite *counted = &draft->tables->counted_sites[i];
        int at = 0;
        while (at < draft->count && memcmp(counted, &draft->sites[at], sizeof *counted) != 0)
            at++;
        if (at == draft->count || bits >> at & 1)
            return 0;
        bits |= 1u << at;
    }
    return compares_labels(count) ? bits : 0;
}

static bool requires_unlike(const Draft *draft, const Count *count, Offset source) {
    Offset counted = draft->tables->counted_sites[count->sites.first].site;
    return count->role == COUNT_REQUIRES && count->sites.count == 1 && compares_labels(count) &&
           count->test.kind == TEST_OUTSIDE &&
           ((is_same_offset(counted, source) && is_same_offset(count->reference, draft->anchor)) ||
            (is_same_offset(counted, draft->anchor) && is_same_offset(count->reference, source)));
}

// Whether move `index` needs just that its site's label is neither the anchor's nor an earlier
// site's.
static bool takes_new_label(const Draft *draft, int index) {
    Span span = draft->tables->moves[draft->moves[index]].rate.counts;
    const Count *counts = draft->tables->counts + span.first;
    Offset source = draft->sites[index].site;
    if (span.count != 1 + (index > 0) || !requires_unlike(draft, counts, source))
        return false;
    return index == 0 || (counts[1].role == COUNT_FORBIDS && counts[1].test.kind == TEST_WITHIN &&
                          is_same_offset(counts[1].reference, source) &&
                          bits_of_count(draft, &counts[1]) == (1u << index) - 1);
}

// Whether only bonds to the ring give the move's energy. Fills in their bits.
static bool note_bonds(const Draft *draft, int index) {
    const Tables *tables = draft->tables;
    const Move *move = &tables->moves[draft->moves[index]];
    const EnergyChange *change = &move->clusters;
    if (change->pairs.count || change->triples.count || change->other_items.count ||
        (law_has_barrier(move->law) && tables->barriers[move->barrier].lifts))
        return false;
    for (int i = change->bonds.first; i < change->bonds.first + change->bonds.count; i++) {
        Bonds *bonds = &tables->bonds[i];
        bonds->ring_sites = bits_of_count(draft, &bonds->count);
        bonds->has_new_label = is_same_offset(bonds->count.reference, draft->sites[index].site);
        if (!bonds->ring_sites ||
            !(bonds->has_new_label || is_same_offset(bonds->count.reference, draft->anchor)))
            return false;
    }
    return true;
}

// A move's place in the ring is the number of sites that come before its own.
static bool fill_draft(Draft *draft, const Pattern *patterns) {
    const Tables *tables = draft->tables;
    uint32_t taken = 0;
    for (int i = 0; i < draft->count; i++) {
        const Move *move = &tables->moves[patterns[i].item];
        Span counts = move->rate.counts;
        int index = counts.count == 2 ? tables->counts[counts.first + 1].sites.count : 0;
        if (move->leads.count || move->conditions.count != 1 || index >= draft->count ||
            taken >> index & 1)
            return false;
        taken |= 1u << index;
        draft->moves[index] = patterns[i].item;
        draft->sites[index] = tables->counted_sites[move->conditions.first];
    }
    for (int i = 0; i < draft->count; i++)
        if (!takes_new_label(draft, i) || !note_bonds(draft, i))
            return false;
    return true;
}

// Whether the move's bonds are those of the ring's first, each over all sites but one that has the
// new label for certain, and no two are of the same label or of different tests.
static bool has_plain_bonds(const Draft *draft, int index) {
    const Tables *tables = draft->tables;
    Span own = tables->moves[draft->moves[index]].clusters.bonds;
    Span first = tables->moves[draft->moves[0]].clusters.bonds;
    if (own.count != 2 || first.count != 2)
        return own.count == 0 && first.count == 0;
    const Bonds *bonds = tables->bonds + own.first, *model = tables->bonds + first.first;
    for (int i = 0; i < 2; i++) {
        const Bonds *twin = &model[model->has_new_label != bonds[i].has_new_label];
        uint32_t all = ~0u >> (MOST_RING_SITES - draft->count);
        if (bonds[i].ring_sites != (all & ~((uint32_t)bonds[i].has_new_label << index)) ||
            bonds[i].value != twin->value || bonds[i].sign != twin->sign ||
            bonds[i].count.test.kind != model->count.test.kind)
            return false;
    }
    return bonds[0].has_new_label != bonds[1].has_new_label;
}

// build_sums settles where the rates start, or that they differ after all.
static void add_ring(Builder *builder, const Draft *draft) {
    const Tables *tables = draft->tables;
    const TableSizes *sizes = &builder->compiled->sizes;
    Span bonds = tables->moves[draft->moves[0]].clusters.bonds;
    Ring ring = {
        .count = {.sites = {sizes->counted_sites, draft->count}, .reference = draft->anchor},
        .first_move = sizes->ring_moves,
        .counts_like = bonds.count && tables->bonds[bonds.first].count.test.kind == TEST_WITHIN};
    for (int i = 0; i < draft->count; i++) {
        ring.first_rate = has_plain_bonds(draft, i) ? ring.first_rate : -1;
        tables->moves[draft->moves[i]].ring = sizes->rings + 1;
        tables->moves[draft->moves[i]].ring_place = i;
        TABLE_APPEND(builder, counted_sites, draft->sites[i]);
        TABLE_APPEND(builder, ring_moves, draft->moves[i]);
    }
    TABLE_APPEND(builder, rings, ring);
}

// Returns the patterns that are in no ring. Those of one process follow one another in the list.
static PatternList take_rings(Builder *builder, PatternList list, int basis) {
    const Tables *tables = &builder->compiled->tables;
    PatternList rest = {ARENA_NEW(&builder->scratch, Pattern, list.count), 0};
    for (int start = 0, end = 0; start < list.count; start = end) {
        while (end < list.count && tables->moves[list.patterns[end].item].process ==
                                       tables->moves[list.patterns[start].item].process)
            end++;
        Draft draft = {.tables = tables,
                       .count = end - start,
                       .anchor = make_offset(builder, (SiteRef){.basis = basis})};
        if (draft.count <= MOST_RING_SITES && fill_draft(&draft, list.patterns + start))
            add_ring(builder, &draft);
        else
            while (start < end)
                rest.patterns[rest.count++] = list.patterns[start++];
    }
    return rest;
}

void build_rings(Builder *builder, const PatternList *lists) {
    const Model *model = builder->model;
    Compiled *compiled = builder->compiled;
    if (model->payload != PAYLOAD_LABELS || builder->is_too_large)
        return;
    int root_count = model->lattice.site_count * model->species_count;
    PatternList *rest = root_lists_create(builder);
    Span *spans = ARENA_NEW(&compiled->arena, Span, root_count);
    for (int root = 0; root < root_count; root++) {
        spans[root].first = compiled->sizes.rings;
        rest[root] = take_rings(builder, lists[root], root / model->species_count);
        spans[root].count = compiled->sizes.rings - spans[root].first;
    }
    if (!compiled->sizes.rings)
        return;
    compiled->tables.rings_of_root = spans;
    compiled->tables.ringless_roots = build_roots(builder, rest);
}
