// Events of a model with no look-up table. The team is one thread or a whole warp.
//
// Work passes through queues, so that each stage finds enough of one kind to keep all lanes, or a
// CPU's vectors, busy: touches are sifted by species, the anchors that are left are matched, and
// the moves that match are evaluated. An anchor's rates are still added in the evaluator's order.
#ifndef KMC_DIRECT_EVALUATED_H
#define KMC_DIRECT_EVALUATED_H

#include "physics/direct/working.h"
#include "physics/rates/apply.h"
#include "physics/rates/evaluate.h"

enum { MATCH_SHARE = IS_DEVICE_CODE ? 1 : DESK_PLACES };

PORTABLE void desk_put(const Working *work, int place, Position at) {
    work->desk->sites[place] = at.cell_start + at.basis;
    work->desk->padded_sites[place] = padded_position(work->plan, at).cell_start + at.basis;
    work->desk->bases[place] = at.basis;
    work->desk->sums[place] = 0;
    prefetch(tree_site_rates(&work->tree), (at.cell_start + at.basis) * (ptrdiff_t)sizeof(double));
}

// In the padded lattice, and with no cell.
PORTABLE Position desk_anchor(const Desk *desk, int place) {
    Position at = {
        {0, 0, 0}, desk->bases[place], desk->padded_sites[place] - desk->bases[place], true};
    return at;
}

// A target within the rate of the anchor at one place on the desk, or at none if that is negative.
typedef struct {
    int place;
    double target;
} Aimed;

PORTABLE bool needs_cells(const Working *work) {
    return work->padded.varies && work->padded.tables->uses_position;
}

PORTABLE void find_cell(const Working *work, int place, Position *at) {
    Position in_box = position_of(&work->padded.tables->geometry, work->desk->sites[place]);
    memcpy(at->cell, in_box.cell, sizeof at->cell);
}

PORTABLE RateTerms terms_of_match(const Working *work, uint32_t match) {
    const Tables *tables = work->padded.tables;
    const Move *moves = tables->site_energy_slots ? tables->split_moves : tables->moves;
    const Move *move = &moves[tables->items[match / DESK_PLACES]];
    int place = (int)(match % DESK_PLACES);
    Position at = desk_anchor(work->desk, place);
    if (!work->padded.is_simple && (needs_cells(work) || move->leads.count)) {
        find_cell(work, place, &at);
        if (!move_is_in_range(tables, &at, move))
            return no_rate();
    }
    return rate_terms(&work->padded, &at, move);
}

// One lane's RateTerms, laid out for vectors.
typedef struct {
    int64_t laws[MATCH_SHARE];
    double prefactors[MATCH_SHARE], changes[2][MATCH_SHARE], heights[2][MATCH_SHARE],
        proximities[MATCH_SHARE], kts[2][MATCH_SHARE];
} TermColumns;

PORTABLE void put_terms(TermColumns *columns, int i, RateTerms terms) {
    columns->laws[i] = terms.law;
    columns->prefactors[i] = terms.prefactor;
    columns->changes[0][i] = terms.change.sum;
    columns->changes[1][i] = terms.change.size;
    columns->heights[0][i] = terms.height.sum;
    columns->heights[1][i] = terms.height.size;
    columns->proximities[i] = terms.proximity;
    columns->kts[0][i] = terms.kt.low;
    columns->kts[1][i] = terms.kt.high;
}

PORTABLE RateTerms terms_at(const TermColumns *columns, int i) {
    RateTerms terms = {columns->prefactors[i],
                       columns->laws[i],
                       {columns->changes[0][i], columns->changes[1][i]},
                       {columns->heights[0][i], columns->heights[1][i]},
                       columns->proximities[i],
                       {columns->kts[0][i], columns->kts[1][i]}};
    return terms;
}

// Fills in Desk.rates for `count` matches.
PORTABLE void evaluate_matches(const Working *work, const uint32_t *matches, int count) {
    int lane = work->team.lane, share = IS_DEVICE_CODE ? 1 : count;
    TermColumns columns;
    bool has_energies = IS_DEVICE_CODE;
    for (int i = 0; i < share; i++) {
        put_terms(&columns, i,
                  lane + i < count ? terms_of_match(work, matches[lane + i]) : no_rate());
        has_energies |= columns.laws[i] != LAW_CONSTANT;
    }
    if (!has_energies) {
        for (int i = 0; i < share; i++)
            work->desk->rates[i] = capped_rate(columns.prefactors[i]);
        return;
    }
    // Whole vectors, which leaves no slow remainder.
    for (; !IS_DEVICE_CODE && share % 4; share++)
        put_terms(&columns, share, no_rate());
    double *rates = work->desk->rates + lane;
    IN_VECTORS
    for (int i = 0; i < share; i++)
        rates[i] = rate_of_terms(terms_at(&columns, i));
}

// Adds the rates of `count` matches to their anchors' sums. Notes the one that takes the sum of the
// anchor at `aim` past the target.
PORTABLE void add_rates(const Working *work, const uint32_t *matches, int count, Aimed aim) {
    Desk *desk = work->desk;
    for (int i = work->team.lane; i < (IS_DEVICE_CODE ? DESK_PLACES : count);
         i += work->team.width) {
        int place = i < count ? (int)(matches[i] % DESK_PLACES) : -1;
        double rate = desk->rates[i], before = team_add_in_order(desk->sums, place, rate);
        if (aim.place >= 0 && place == aim.place && before <= aim.target &&
            aim.target < before + rate) {
            desk->picked = work->padded.tables->items[matches[i] / DESK_PLACES];
            desk->before_picked = before;
        }
    }
}

// Where one lane has got to in matching its anchors.
typedef struct {
    int place;
    Position at;
    MatchEdge cursor;
} Matching;

PORTABLE bool matching_is_done(const Matching *matching) {
    return (matching->cursor.node < 0) & (matching->cursor.items.count == 0);
}

// As match_step, with one load fewer to wait for.
PORTABLE MatchEdge step_in_frame(const View *view, const Position *at, MatchEdge cursor) {
    return !view->is_simple && view->tables->has_counting_nodes
               ? match_step(view, at, cursor.node)
               : match_edge(view->tables, cursor.node,
                            (view->species + at->cell_start)[cursor.linear]);
}

// Queues the next match. The lanes of a warp keep in step, so they take one step at most, and may
// find none. Returns whether there may be more.
PORTABLE bool match_on(const Working *work, int anchor_count, Matching *matching, int first,
                       int *queued) {
    const View *view = &work->padded;
    MatchEdge *cursor = &matching->cursor;
    if (matching_is_done(matching) && matching->place + work->team.width < anchor_count) {
        matching->place += work->team.width;
        matching->at = desk_anchor(work->desk, matching->place);
        *cursor = ringless_start(view, &matching->at);
        cursor->linear = cursor->node < 0 ? 0 : view->tables->nodes[cursor->node].site.linear;
    }
    while (cursor->items.count == 0 && cursor->node >= 0) {
        *cursor = step_in_frame(view, &matching->at, *cursor);
        if (IS_DEVICE_CODE)
            break;
    }
    bool is_found = cursor->items.count > 0;
    int index = team_enqueue(is_found, queued);
    if (is_found) {
        work->desk->matches[(uint32_t)(first + index) % (2 * DESK_PLACES)] =
            (uint32_t)cursor->items.first++ * DESK_PLACES + (uint32_t)matching->place;
        cursor->items.count--;
    }
    return teams_any(!matching_is_done(matching) ||
                     matching->place + work->team.width < anchor_count);
}

// The labels around neighbouring anchors overlap, so those at the corners reach nearly all.
PORTABLE void prefetch_rings(const Working *work, int anchor_count) {
    const int32_t *size = work->plan->layout.padding.size;
    ptrdiff_t row = (ptrdiff_t)size[0] * work->padded.tables->geometry.basis_count.value,
              layer = size[2] > 1 ? row * size[1] : 0;
    const ptrdiff_t corners[4] = {-layer - row, -layer + row, layer - row, layer + row};
    for (int place = 0; place < anchor_count; place++)
        for (int i = 0; i < 4; i++)
            prefetch(work->padded.payload,
                     (work->desk->padded_sites[place] + corners[i]) * (ptrdiff_t)sizeof(uint32_t));
}

// Anchors with rings have much the same work, so each lane keeps to its own.
PORTABLE void sum_rings(const Working *work, int anchor_count, double target) {
    Desk *desk = work->desk;
    if (!IS_DEVICE_CODE)
        prefetch_rings(work, anchor_count);
    NOT_UNROLLED
    for (int place = work->team.lane; place < anchor_count; place += work->team.width) {
        Position at = desk_anchor(desk, place);
        if (needs_cells(work))
            find_cell(work, place, &at);
        RateSum rates = sum_ring_rates(&work->padded, &at, target);
        desk->sums[place] = rates.sum;
        if (rates.sum > target) {
            desk->picked = (int32_t)(rates.move - work->padded.tables->moves);
            desk->before_picked = rates.before;
        }
    }
}

PORTABLE void sum_anchors(const Working *work, int anchor_count, Aimed aim) {
    Matching matching = {
        work->team.lane - work->team.width, {{0, 0, 0}, 0, 0, true}, {{0, 0}, -1, 0}};
    bool has_more = true, has_rings = !work->padded.is_simple && work->padded.tables->rings;
    int all = 0;
    team_sync();
    if (has_rings)
        sum_rings(work, anchor_count, aim.target);
    for (int first = 0, queued = 0; has_more || queued > 0; first ^= DESK_PLACES) {
        while (has_more && queued < DESK_PLACES)
            has_more = match_on(work, anchor_count, &matching, first, &queued);
        int count = queued < DESK_PLACES ? queued : DESK_PLACES;
        team_sync();
        if (count) {
            evaluate_matches(work, work->desk->matches + first, count);
            add_rates(work, work->desk->matches + first, count, aim);
        }
        team_sync();
        queued -= count;
        all += count;
    }
    if (work->team.lane == 0) {
        work->desk->known_anchors = all > DESK_PLACES || has_rings ? 0 : anchor_count;
        work->desk->known_matches = all;
    }
}

// Sums the rates of each anchor on the desk. The CPU takes the short evaluator here.
PORTABLE_LARGE void sum_desk(const Working *work, int anchor_count, Aimed aim) {
    Working copy = *work; // which the compiler knows that no store changes
    if (!IS_DEVICE_CODE && copy.plan->tables.is_simple) {
        copy.padded.is_simple = true;
        copy.padded.varies = false;
        sum_anchors(&copy, anchor_count, aim);
        return;
    }
    sum_anchors(&copy, anchor_count, aim);
}

// As sum_desk, but evaluates only the anchors that the memo lacks. It moves those to the front.
PORTABLE void sum_desk_by_memo(const Working *work, int anchor_count, Aimed none) {
    Desk *desk = work->desk;
    MemoEntry questions[DESK_PLACES];
    int lacking = 0;
    for (int place = 0; place < anchor_count; place++) {
        Position at = desk_anchor(desk, place);
        questions[lacking] = memo_question(work->memo, &work->plan->signatures, &work->padded, &at);
        const MemoEntry *entry = memo_place(work->memo, &questions[lacking]);
        desk->sums[place] = entry->rate;
        if (memo_answers(entry, &questions[lacking]))
            continue;
        SiteIndex site = desk->sites[place];
        desk->sites[place] = desk->sites[lacking];
        desk->sums[place] = desk->sums[lacking];
        desk->sites[lacking] = site;
        desk->padded_sites[lacking] = desk->padded_sites[place];
        desk->bases[lacking] = at.basis;
        desk->sums[lacking++] = 0;
    }
    int credit = work->memo->credit + anchor_count - 2 * lacking;
    work->memo->credit = credit < MEMO_CREDIT ? credit : MEMO_CREDIT;
    desk->known_anchors = 0;
    if (lacking)
        sum_desk(work, lacking, none);
    for (int place = 0; place < lacking; place++) {
        questions[place].rate = desk->sums[place];
        *memo_place(work->memo, &questions[place]) = questions[place];
    }
}

// Brings the rates of the anchors on the desk up to date, and the tree above them.
PORTABLE void renew_desk(const Working *work, int anchor_count) {
    Aimed none = {-1, INFINITY};
    if (!IS_DEVICE_CODE && work->memo && work->memo->credit > 0)
        sum_desk_by_memo(work, anchor_count, none);
    else
        sum_desk(work, anchor_count, none);
    SiteIndex nodes[LANE_SHARE] = {};
    int count = 0;
    for (int i = work->team.lane; i < anchor_count; i += work->team.width) {
        SiteIndex site = work->desk->sites[i];
        double *stored = tree_site_rates(&work->tree) + site;
        nodes[count % LANE_SHARE] = site >> 2;
        count += *stored != work->desk->sums[i];
        *stored = work->desk->sums[i];
    }
    tree_refresh(&work->tree, nodes, IS_DEVICE_CODE ? count > 0 : count);
}

// Works out the rates of `count` sites from `first` on; no more than the desk holds.
PORTABLE void renew_sites(const Working *work, SiteIndex first, int count) {
    for (int i = work->team.lane; i < count; i += work->team.width)
        desk_put(work, i, position_of(&work->padded.tables->geometry, first + i));
    renew_desk(work, count);
}

PORTABLE void renew_site_energy(const Working *work, Position at, int slot) {
    const Tables *tables = work->padded.tables;
    Position padded = padded_position(work->plan, at);
    Candidate candidate = {&work->padded, &padded, NULL, {{0, 0}, {{0, 0}, {0, 0}, {0, 0}}}, NULL};
    int slots = tables->site_energy_slots;
    ((double *)work->padded.site_energies)[(at.cell_start + at.basis) * slots + slot] =
        energy_of_clusters(&candidate, &tables->site_changes[at.basis * slots + slot]).sum;
}

PORTABLE void renew_energies_of_sites(const Working *work, SiteIndex first, int count) {
    int slots = work->padded.tables->site_energy_slots;
    NOT_UNROLLED
    for (int i = work->team.lane; i < count * slots; i += work->team.width)
        renew_site_energy(work, position_of(&work->padded.tables->geometry, first + i / slots),
                          i % slots);
}

// Each is worked out afresh, so that it is a pure function of the lattice.
PORTABLE void renew_stale_energies(const Working *work, const Position *anchor, Span stale) {
    const Tables *tables = work->padded.tables;
    NOT_UNROLLED
    for (int i = work->team.lane; i < stale.count; i += work->team.width) {
        const SiteTerm *term = &tables->site_terms[stale.first + i];
        SiteIndex site = site_at(&tables->geometry, anchor, &term->site);
        if (site != NO_SITE)
            renew_site_energy(work, position_at(&tables->geometry, anchor, &term->site, site),
                              term->slot);
    }
}

// Where the site is among the anchors whose rates are still on the desk; else negative.
PORTABLE int known_place(const Working *work, SiteIndex site) {
    uint32_t place = ~0u;
    for (int i = work->team.lane; i < work->desk->known_anchors; i += work->team.width)
        place = work->desk->sites[i] == site ? (uint32_t)i : place;
    return (int)team_least_word(place);
}

// A vacancy or an adatom mostly moves again at once, and then its rates need no second evaluation.
PORTABLE void evaluate_event(const Working *work, double target, Event *event) {
    const Tables *tables = work->padded.tables;
    team_sync();
    int known = known_place(work, event->site);
    Aimed aim = {known < 0 ? 0 : known, target};
    team_sync();
    if (work->team.lane == 0) {
        desk_put(work, aim.place, event->anchor);
        work->desk->picked = -1;
    }
    team_sync();
    if (known < 0)
        sum_desk(work, 1, aim);
    else
        add_rates(work, work->desk->matches, work->desk->known_matches, aim);
    team_sync();
    if (work->desk->picked < 0)
        return;
    event->move = &tables->moves[work->desk->picked];
    event->target = target - work->desk->before_picked;
    event->touches = event->move->touches;
    event->until_step = event->move->until_step;
}

PORTABLE void write_event(const Working *work, const Event *event, const Position *padded) {
    const DirectPlan *plan = work->plan;
    const Tables *tables = &plan->tables;
    View lattice = work->padded;
    lattice.species = (uint8_t *)work->stored + plan->layout.lattice;
    lattice.payload = (uint32_t *)(work->stored + plan->layout.payload);
    Position anchor = event->anchor;
    anchor.is_inner = false;
    Pending shared = work->pending;
    shared.is_shared = true;
    tally_move(&work->padded, padded, event->move, &shared, work->team);
    if (work->team.lane == 0)
        move_write(&lattice, &anchor, event->move, &work->pending);
    team_sync();
    NOT_UNROLLED
    for (int i = work->team.lane; i < event->move->writes.count; i += work->team.width) {
        const Write *write = &tables->writes[event->move->writes.first + i];
        SiteIndex site = site_at(&tables->geometry, &anchor, &write->site);
        padding_write(plan, &work->padded,
                      position_at(&tables->geometry, &anchor, &write->site, site), write->species,
                      payload_sways_rates(tables->payload) ? lattice.payload[site] : 0);
    }
    team_sync();
}

// Whether the anchor is in the box, and holds a species to which the event can matter.
PORTABLE bool touch_matters(const View *view, const Position *padded, const Touch *touch) {
    int species = species_at(view, padded, &touch->anchor);
    return (species < view->tables->species_count) &
           (view->tables->has_key_changes | (touch->species >> species % 32 & 1));
}

PORTABLE void execute_evaluated(const Working *work, const Event *event) {
    const Tables *tables = work->padded.tables;
    const Touch *touches = tables->touches + event->touches.first;
    Team team = work->team;
    Position padded = padded_position(work->plan, event->anchor), anchor = event->anchor;
    anchor.is_inner = false;
    write_event(work, event, &padded);
    if (team.lane == 0)
        work->desk->known_anchors = 0;
    if (tables->site_energy_slots)
        renew_stale_energies(work, &anchor, event->move->stale_energies);
    int room = LANE_SHARE * team.width, *queue = work->desk->touches;
    for (int sifted = 0, queued = 0; sifted < event->touches.count || queued > 0;) {
        for (; sifted < event->touches.count && queued < room; sifted += team.width) {
            int i = sifted + team.lane;
            bool matters =
                i < event->touches.count && touch_matters(&work->padded, &padded, &touches[i]);
            int index = team_enqueue(matters, &queued);
            if (!IS_DEVICE_CODE || matters)
                queue[index] = i;
        }
        int count = queued < room ? queued : room;
        queued -= count;
        team_sync();
        for (int i = team.lane; i < count; i += team.width) {
            const Offset *offset = &touches[queue[queued + i]].anchor;
            desk_put(work, i,
                     position_at(&tables->geometry, &anchor, offset,
                                 site_at(&tables->geometry, &anchor, offset)));
        }
        renew_desk(work, count);
    }
}

#endif
