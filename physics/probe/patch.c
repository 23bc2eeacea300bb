#include "physics/probe/patch.h"

#include "physics/base/index_map.h"
#include "physics/random/random.h"

// It has no padding, so that it can be a key.
typedef struct {
    int64_t drive; // rounded
    uint32_t species[MOST_PATCH_SITES], payload[MOST_PATCH_SITES];
} PatchState;

typedef struct {
    Patch *patch;
    bool counts_drive;
    IndexMap states, ends; // of the arcs
    double drives[MOST_STATES];
    StateGraph graph;
} Exploration;

static PatchState patch_state(const Patch *patch) {
    const View *view = &patch->probe->view;
    PatchState state = {};
    for (int i = 0; i < patch->site_count; i++) {
        state.species[i] = view->species[patch->sites[i]];
        state.payload[i] =
            payload_sways_rates(view->tables->payload) ? view->payload[patch->sites[i]] : 0;
    }
    return state;
}

static void patch_load(Patch *patch, const PatchState *state) {
    const View *view = &patch->probe->view;
    for (int i = 0; i < patch->site_count; i++) {
        view->species[patch->sites[i]] = (uint8_t)state->species[i];
        if (payload_sways_rates(view->tables->payload))
            view->payload[patch->sites[i]] = state->payload[i];
    }
}

int patch_slot(const Patch *patch, SiteIndex site) {
    int slot = patch->site_count - 1;
    while (slot >= 0 && patch->sites[slot] != site)
        slot--;
    return slot;
}

// `state` starts as the lattice is.
static bool state_after(const Patch *patch, const Matches *match, PatchState *state) {
    const View *view = &patch->probe->view;
    for (int i = 0; i < match->move->writes.count; i++) {
        const Write *write = &view->tables->writes[match->move->writes.first + i];
        int slot = patch_slot(patch, written_site(view, match, i));
        if (slot < 0)
            return false;
        state->species[slot] = (uint32_t)write->species;
        if (!payload_sways_rates(view->tables->payload) || write->kind == WRITE_KEEPS_PAYLOAD)
            continue;
        if (write->kind == WRITE_FRESH_PAYLOAD)
            return false;
        SiteIndex source = site_at(&view->tables->geometry, &match->anchor, &write->source);
        state->payload[slot] = view->payload[source] + (uint32_t)write->payload_add[0];
    }
    return true;
}

bool patch_apply(Patch *patch, const Matches *match) {
    PatchState state = patch_state(patch);
    bool fits = state_after(patch, match, &state);
    if (fits)
        patch_load(patch, &state);
    return fits;
}

// The gases come first in a move's shift of energy.
static double field_work(const View *view, const Matches *match, const Process *process) {
    Span field = match->move->energy_shift;
    field.first += process->gas_energy.count;
    field.count -= process->gas_energy.count;
    Candidate candidate = candidate_of(view, &match->anchor, match->move);
    EnergySum work = {0, 0};
    energy_add_values(&work, &candidate, field, 1);
    return work.sum;
}

// Each gas has a random weight, so that no two cancel.
static double gas_drive(const Process *process) {
    double drive = 0;
    for (int i = 0; i < process->gas_count; i++)
        drive += process->gases[i].amount *
                 (1 + random_uniform(random_block(0, (uint64_t)process->gases[i].gas, 0).first));
    return drive;
}

// States past the limit are numbered, but get no arcs.
static void add_event(Exploration *exploration, int from, PatchState state, const Matches *match) {
    const double least_exact_rate = 1e-290, drive_resolution = 1e-8;
    const Probe *probe = exploration->patch->probe;
    const View *view = &probe->view;
    if (!state_after(exploration->patch, match, &state) || !(match_prefactor(view, match) > 0))
        return;
    const Process *process = &probe->compiled.model->processes[match->move->process];
    double work = field_work(view, match, process);
    double drive =
        exploration->counts_drive ? exploration->drives[from] + work + gas_drive(process) : 0;
    state.drive = llround(drive / drive_resolution);
    int known = exploration->states.count, to = index_map_add(&exploration->states, &state);
    if (to >= MOST_STATES || to == from)
        return;
    if (to == known)
        exploration->drives[to] = drive;
    StateGraph *graph = &exploration->graph;
    int index = index_map_add(&exploration->ends, (int[]){from, to});
    if (index == graph->arc_count)
        ARENA_APPEND(exploration->ends.arena, graph->arcs, graph->arc_count,
                     (Arc){.from = from, .to = to});
    Arc *arc = &graph->arcs[index];
    double rate = move_rate(view, &match->anchor, match->move);
    arc->rate += rate;
    arc->is_inexact |= rate < least_exact_rate || rate >= MAX_RATE;
    if (rate >= arc->fastest_rate) {
        arc->fastest_rate = rate;
        arc->process = match->move->process;
        arc->is_driven = work != 0;
    }
}

StateGraph patch_explore(Patch *patch, bool counts_drive, Arena *arena) {
    Exploration exploration = {.patch = patch,
                               .counts_drive = counts_drive,
                               .states = {.arena = arena, .key_size = sizeof(PatchState)},
                               .ends = {.arena = arena, .key_size = sizeof(int[2])}};
    const View *view = &patch->probe->view;
    StateGraph *graph = &exploration.graph;
    PatchState start = patch_state(patch), state;
    index_map_add(&exploration.states, &start);
    for (int from = 0; from < exploration.states.count && from < MOST_STATES; from++) {
        memcpy(&state, exploration.states.keys + (size_t)from * sizeof state, sizeof state);
        patch_load(patch, &state);
        for (int i = 0; i < patch->site_count; i++)
            for (Matches match = matches_at(view, patch->sites[i]); matches_next(view, &match);)
                add_event(&exploration, from, state, &match);
        patch->evaluations += patch->site_count;
        graph->state_count++;
    }
    patch_load(patch, &start);
    for (int i = 0; i < graph->arc_count; i++) {
        Arc *arc = &graph->arcs[i];
        arc->back = index_map_add(&exploration.ends, (int[]){arc->to, arc->from});
        arc->back = arc->back < graph->arc_count ? arc->back : -1;
    }
    return *graph;
}
