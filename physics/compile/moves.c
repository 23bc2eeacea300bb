// Compiles each placement of each process into a move.
#include "physics/compile/builder.h"

static bool can_match(const Placement *placement, const double *abundance, int species_count) {
    for (int i = 0; i < placement->site_count; i++) {
        bool found = false;
        for (int species = 0; species < species_count && !found; species++)
            found = abundance[species] > 0 && species_set_has(&placement->sites[i].before, species);
        if (!found)
            return false;
    }
    return true;
}

// Marks the species whose number the placement changes, and says whether one is new.
static bool note_products(const Placement *placement, double *abundance) {
    const double unknown = 0.5;
    int gain[MAX_SPECIES + 1] = {0};
    for (int i = 0; i < placement->site_count; i++)
        if (placement->sites[i].after != UNCHANGED) {
            gain[placement->sites[i].after]++;
            gain[species_set_first(placement->sites[i].before)]--;
        }
    bool is_new = false;
    for (int i = 0; i < placement->site_count; i++) {
        int species = placement->sites[i].after;
        if (species != UNCHANGED && gain[species] > 0) {
            is_new |= abundance[species] == 0;
            abundance[species] = fmax(abundance[species], unknown);
        }
    }
    return is_new;
}

// A guess at the share of the sites that each species takes. It is 0 only for a species that can
// never appear.
static double *guess_abundance(Builder *builder) {
    const Model *model = builder->model;
    const Compiled *compiled = builder->compiled;
    double *abundance = ARENA_NEW(&builder->scratch, double, model->species_count);
    double sites = (double)box_site_count(&compiled->box);
    abundance[0] = 1;
    for (int i = 0; i < model->fill_count; i++) {
        const Fill *fill = &model->fills[i];
        int64_t count = model->points[compiled->batch.first_point].fill_counts[i];
        abundance[fill->species] += fill->is_background ? 1 : ((double)count + 1) / sites;
    }
    for (bool found_new = true; found_new;) {
        found_new = false;
        for (int i = 0; i < model->process_count; i++)
            for (int k = 0; k < model->processes[i].placement_count; k++) {
                const Placement *placement = &model->processes[i].placements[k];
                if (can_match(placement, abundance, model->species_count))
                    found_new |= note_products(placement, abundance);
            }
    }
    return abundance;
}

// A site that changes, if any does. Taking the same corner of every pattern keeps neighbourhoods
// small; taking the rarest species lets most sites be passed over after one read.
static const PatternSite *choose_anchor(const Placement *placement, const double *abundance) {
    const PatternSite *best = placement->sites;
    for (int i = 1; i < placement->site_count; i++) {
        const PatternSite *site = &placement->sites[i];
        if (site->after == UNCHANGED)
            continue;
        double rarer = abundance ? abundance[species_set_first(best->before)] -
                                       abundance[species_set_first(site->before)]
                                 : 0;
        if (best->after == UNCHANGED || rarer > 0 ||
            (rarer == 0 && site_compare(&site->site, &best->site) < 0))
            best = site;
    }
    return best;
}

static Span make_leads(Builder *builder, const Process *process, const MoveSource *source) {
    const Box *box = &builder->compiled->box;
    Span leads = {builder->compiled->sizes.leads, 0};
    Lead lead;
    bool is_everywhere = true;
    for (int axis = 0; axis < 3; axis++) {
        int32_t low = box_resolve_cell(box, axis, process->cells.low[axis]);
        int32_t high = box_resolve_cell(box, axis, process->cells.high[axis]);
        is_everywhere &= low == 0 && high == box->size[axis] - 1;
        lead.low[axis] = (uint32_t)low;
        lead.high[axis] = (uint32_t)high;
    }
    for (int i = 0; i < source->placement->site_count && !is_everywhere; i++)
        if (source->placement->leading >> i & 1) {
            lead.site = make_offset(
                builder, site_relative_to(source->placement->sites[i].site, source->anchor));
            TABLE_APPEND(builder, leads, lead);
            leads.count++;
        }
    return leads;
}

static Span make_writes(Builder *builder, const MoveSource *source) {
    Span writes = {builder->compiled->sizes.writes, 0};
    for (int i = 0; i < source->placement->site_count; i++) {
        const PatternSite *site = &source->placement->sites[i];
        if (site->after == UNCHANGED)
            continue;
        int program = energy_program(builder, site);
        Write write = {make_offset(builder, site_relative_to(site->site, source->anchor)),
                       site->after, builder->programs[program].root};
        TABLE_APPEND(builder, writes, write);
        writes.count++;
    }
    return writes;
}

static Span make_tally_changes(Builder *builder, int process, const Placement *placement) {
    const Model *model = builder->model;
    TallyChange changes[2 * MAX_PATTERN_SITES + 1] = {
        {tally_layout(model).level_count + process, 1}};
    int count = 1;
    for (int i = 0; i < 2 * placement->site_count; i++) {
        const PatternSite *site = &placement->sites[i / 2];
        if (site->after == UNCHANGED)
            continue;
        int tally = model->lattice.sites[site->site.basis].type * model->species_count +
                    (i % 2 ? site->after : species_set_first(site->before));
        int at = 0;
        while (at < count && changes[at].tally != tally)
            at++;
        count += at == count;
        changes[at] = (TallyChange){tally, changes[at].amount + (i % 2 ? 1 : -1)};
    }
    Span span = {builder->compiled->sizes.tally_changes, 0};
    for (int i = 0; i < count; i++)
        if (changes[i].amount) {
            TABLE_APPEND(builder, tally_changes, changes[i]);
            span.count++;
        }
    return span;
}

static void add_move(Builder *builder, int process_index, const Placement *placement,
                     const PatternSite *anchor, PatternList *lists) {
    const Process *process = &builder->model->processes[process_index];
    int32_t index = builder->compiled->sizes.moves;
    MoveSource source = {placement, anchor->site, other_sites(builder, placement, anchor->site)};
    Move move = {.law = process->law,
                 .gas_energy = process->gas_energy.count ? process->gas_energy.terms->value : -1};
    move.rate = (Term){process->rate.first,
                       make_counts(builder, placement, source.anchor, false, &source.reads)};
    move.leads = make_leads(builder, process, &source);
    move.writes = make_writes(builder, &source);
    move.tally_changes = make_tally_changes(builder, process_index, placement);
    TABLE_APPEND(builder, moves, move);

    Pattern pattern = {other_sites(builder, placement, anchor->site), index,
                       1 + count_reads(builder, move.rate.counts)};
    for (int i = 0; i < move.writes.count; i++)
        pattern.item_reads +=
            edge_reads(builder, builder->compiled->tables.writes[move.writes.first + i].clusters);
    root_lists_add(builder, lists, anchor, pattern);
    ARENA_APPEND(&builder->scratch, builder->sources, index, source);
}

void build_moves(Builder *builder, AnchorRule rule) {
    const Model *model = builder->model;
    const double *abundance = guess_abundance(builder);
    PatternList *lists = root_lists_create(builder);
    for (int i = 0; i < model->process_count; i++)
        for (int k = 0; k < model->processes[i].placement_count && !builder->is_too_large; k++) {
            const Placement *placement = &model->processes[i].placements[k];
            if (can_match(placement, abundance, model->species_count))
                add_move(builder, i, placement,
                         choose_anchor(placement, rule == ANCHOR_ON_RAREST ? abundance : NULL),
                         lists);
        }
    Compiled *compiled = builder->compiled;
    compiled->tables.move_roots = build_roots(builder, lists);
    for (int i = 0; i < model->lattice.site_count * model->species_count; i++) {
        compiled->most_reads =
            fmax(compiled->most_reads, 1 + edge_reads(builder, compiled->tables.move_roots[i]));
        if (lists[i].count > compiled->most_moves)
            compiled->most_moves = lists[i].count;
    }
}
