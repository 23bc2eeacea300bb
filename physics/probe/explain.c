#include "physics/probe/explain.h"

#include <string.h>

#include "physics/lattice/geometry.h"
#include "physics/model/species_set.h"

static double lattice_energy(const View *view, int64_t site_count) {
    const Move still = {};
    double energy = 0;
    for (SiteIndex site = 0; site < site_count; site++) {
        Position at = position_of(&view->tables->geometry, site);
        Candidate here = candidate_of(view, &at, &still);
        MatchEdge cursor = match_start(view, view->tables->census_roots, &at);
        for (int32_t value, sign; (value = cluster_next(view, &at, &cursor, &sign)) >= 0;)
            energy += value_range(&here, value).low;
    }
    return energy;
}

// With `before` at 0.
static EventAccount account_of(const View *view, const Matches *match) {
    const Move *move = match->move;
    Candidate candidate = candidate_of(view, &match->anchor, move);
    RateTerms terms;
    find_energies(&candidate, move->rate.value + term_shift(view, &match->anchor, &move->rate),
                  &terms);
    EventAccount account = {.site = match->anchor.cell_start + match->anchor.basis,
                            .count = 1,
                            .after = energy_total(energy_of_clusters(&candidate, &move->clusters)),
                            .change = energy_total(terms.change),
                            .barrier = NAN,
                            .prefactor = match_prefactor(view, match),
                            .rate = move_rate(view, &match->anchor, move)};
    if (law_has_barrier(move->law))
        account.barrier = law_climb(move->law, account.change, barrier_of_terms(terms));
    return account;
}

static bool differ(double a, double b) {
    return fabs(a - b) > 1e-10 * fabs(a);
}

// `energy` is that of the lattice, or NAN until an account needs it.
static void add_event(const Probe *probe, const View *view, const Matches *match, double *energy,
                      EventAccounts *accounts) {
    if (!(match_prefactor(view, match) > 0))
        return;
    EventAccount account = account_of(view, match);
    for (int i = 0; i < accounts->count; i++) {
        EventAccount *known = &accounts->items[i];
        if (!differ(known->change, account.change) && !differ(known->barrier, account.barrier) &&
            !differ(known->rate, account.rate)) {
            known->count++;
            return;
        }
    }
    if (accounts->count == MOST_ACCOUNTS) {
        accounts->others++;
        return;
    }
    *energy = isnan(*energy) ? lattice_energy(view, probe->site_count) : *energy;
    account.before = *energy;
    account.after += *energy;
    accounts->items[accounts->count++] = account;
}

EventAccounts explain_present_events(const Probe *probe, int process) {
    EventAccounts accounts = {};
    double energy = NAN;
    for (SiteIndex site = 0; site < probe->site_count; site++)
        for (Matches match = matches_at(&probe->view, site); matches_next(&probe->view, &match);)
            if (match.move->process == process)
                add_event(probe, &probe->view, &match, &energy, &accounts);
    return accounts;
}

// Lays the placement in the middle of the process's cells. False if it crosses an open edge.
static bool locate(const Box *box, const Process *process, const Placement *placement,
                   SiteIndex *sites) {
    SiteRef middle = {};
    for (int axis = 0; axis < 3; axis++)
        middle.cell[axis] = (box_resolve_cell(box, axis, process->cells.low[axis]) +
                             box_resolve_cell(box, axis, process->cells.high[axis])) /
                            2;
    for (int i = 0; i < placement->site_count; i++) {
        sites[i] = box_index_of(box, site_shifted_by(placement->sites[i].site, middle));
        if (sites[i] < 0)
            return false;
    }
    return true;
}

// Whether the match changes just those sites that the placement does.
static bool is_event_of(const View *view, const Matches *match, const Placement *placement,
                        const SiteIndex *sites) {
    int shared = 0;
    for (int write = 0; write < match->move->writes.count; write++)
        for (int i = 0; i < placement->site_count; i++)
            shared += pattern_site_changes(&placement->sites[i]) &&
                      sites[i] == written_site(view, match, write);
    return shared == match->move->writes.count;
}

static bool find_event(const View *view, int process, const Placement *placement,
                       const SiteIndex *sites, Matches *match) {
    for (int i = 0; i < placement->site_count; i++)
        for (*match = matches_at(view, sites[i]); matches_next(view, match);)
            if (match->move->process == process && is_event_of(view, match, placement, sites))
                return true;
    return false;
}

EventAccounts explain_bare_events(const Probe *probe, int process) {
    const Model *model = probe->compiled.model;
    const Process *chosen = &model->processes[process];
    int empty = model->empty_species < 0 ? 0 : model->empty_species;
    Arena arena = {};
    size_t count = (size_t)probe->site_count;
    View view = view_of(&probe->compiled.tables, 0, ARENA_NEW(&arena, uint8_t, count),
                        ARENA_NEW(&arena, uint32_t, (count * payload_words(model->payload))));
    memset(view.species, empty, count);
    EventAccounts accounts = {};
    for (int k = 0; k < chosen->placement_count; k++) {
        const Placement *placement = &chosen->placements[k];
        SiteIndex sites[MAX_PATTERN_SITES] = {};
        if (!locate(&probe->compiled.box, chosen, placement, sites))
            continue;
        for (int i = 0; i < placement->site_count; i++)
            if (!species_set_has(&placement->sites[i].before, empty))
                view.species[sites[i]] = (uint8_t)species_set_first(placement->sites[i].before);
        Matches match;
        double energy = NAN;
        if (find_event(&view, process, placement, sites, &match))
            add_event(probe, &view, &match, &energy, &accounts);
        for (int i = 0; i < placement->site_count; i++)
            view.species[sites[i]] = (uint8_t)empty;
    }
    arena_free(&arena);
    return accounts;
}
