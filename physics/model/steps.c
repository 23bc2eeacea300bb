// Each placement has a signature: a hash of what its event changes. A process and its reverse are
// each a node, as is each signature, and nodes that stand for the same change are joined.
#include "physics/model/steps.h"

#include <stdlib.h>

#include "physics/base/index_map.h"
#include "physics/lattice/geometry.h"
#include "physics/model/species_set.h"
#include "physics/model/timeline.h"
#include "physics/random/random.h"

// The numbers of a placement's signature and of its reverse's.
typedef struct {
    int process, forward, backward;
    bool is_plain; // it has no conditions
} Change;

typedef struct {
    const Model *model;
    const int *groups;
    Arena arena;
    IndexMap signatures;
    Change *changes;
    int change_count;
    bool *is_one_way; // [process]
    int *parents;     // [2 * process + direction], then [signature]
} Pairing;

static uint64_t mix(uint64_t hash, int64_t first, int64_t second) {
    return random_block(hash, (uint64_t)first, (uint64_t)second).first;
}

static uint64_t signature_of_sites(const Placement *placement, int direction) {
    const PatternSite *end = placement->sites + placement->site_count, *least = NULL;
    for (const PatternSite *site = placement->sites; site < end; site++)
        if (pattern_site_changes(site) && (!least || site_compare(&site->site, &least->site) < 0))
            least = site;
    uint64_t sum = 0;
    for (const PatternSite *site = placement->sites; least && site < end; site++) {
        if (!pattern_site_changes(site))
            continue;
        SiteRef at = site_relative_to(site->site, least->site);
        int before = site->after == UNCHANGED ? UNCHANGED : species_set_first(site->before);
        uint64_t hash = mix(mix(0, at.cell[0], at.cell[1]), at.cell[2], at.basis);
        hash = direction > 0 ? mix(hash, before, site->after) : mix(hash, site->after, before);
        sum += mix(hash, direction * (int64_t)site->payload_add, 0);
    }
    return sum;
}

// Processes that the user pairs may name different gases.
static uint64_t signature_of_process(const Process *process, int group, int direction) {
    uint64_t hash = mix(0, group, 0);
    for (int axis = 0; axis < 3; axis++)
        hash = mix(hash, process->cells.low[axis], process->cells.high[axis]);
    for (const GasChange *gas = process->gases; !group && gas < process->gases + process->gas_count;
         gas++)
        if (gas->amount != 0)
            hash += mix(1, gas->gas, (int64_t)bits_of_double(direction * gas->amount));
    return hash;
}

static bool depends_on_position(const Model *model, ValueTable rate) {
    for (int stage = 0; stage < model->stage_count; stage++)
        for (int index = rate.first; index < rate.first + rate.length; index++)
            for (const Instruction *step = value_formula(model, stage, index);
                 step && step->operation != OP_END; step++)
                if (step->operation == OP_POSITION)
                    return true;
    return false;
}

// Of the first sweep point, in whichever stage it is highest.
static double rate_constant(const Model *model, int index) {
    return highest_value(model, model->points, (ValueTable){index, 1});
}

static bool is_plain(const Model *model, const Process *process, const Placement *placement) {
    bool is_plain = true;
    for (int i = 0; i < placement->site_count; i++)
        is_plain &= pattern_site_changes(&placement->sites[i]);
    for (int i = 0; i < placement->count_count; i++)
        is_plain &= placement->counts[i].role == COUNT_INDEXES;
    for (int i = 0; i < process->rate.length; i++)
        is_plain &= rate_constant(model, process->rate.first + i) > 0;
    return is_plain;
}

// An event that changes nothing, or overwrites a label, has no reverse.
static bool can_be_undone(const Model *model, const Placement *placement) {
    bool changes = false;
    for (int i = 0; i < placement->site_count; i++) {
        if (model->payload == PAYLOAD_LABELS && placement->sites[i].payload_from != PAYLOAD_KEPT)
            return false;
        changes |= pattern_site_changes(&placement->sites[i]);
    }
    return changes;
}

// A source in one region and a sink in another balance, but are no equilibrium.
static void list_changes(Pairing *pairing, int index) {
    const Model *model = pairing->model;
    const Process *process = &model->processes[index];
    int group = pairing->groups[index];
    pairing->is_one_way[index] =
        process->placement_count == 0 || (!group && depends_on_position(model, process->rate));
    for (int i = 0; i < process->placement_count; i++) {
        const Placement *placement = &process->placements[i];
        pairing->is_one_way[index] |= !can_be_undone(model, placement);
        int numbers[2];
        for (int side = 0; side < 2; side++) {
            uint64_t signature = signature_of_process(process, group, 1 - 2 * side) +
                                 signature_of_sites(placement, 1 - 2 * side);
            numbers[side] = index_map_add(&pairing->signatures, &signature);
        }
        ARENA_APPEND(
            &pairing->arena, pairing->changes, pairing->change_count,
            (Change){index, numbers[0], numbers[1], !group && is_plain(model, process, placement)});
    }
}

// Two processes may make the same change, as a desorption and a reaction do. The fastest one with
// no conditions is then the reverse. Those that all have conditions are taken for its cases.
static void drop_rivals(Pairing *pairing) {
    const Process *processes = pairing->model->processes;
    const Change *end = pairing->changes + pairing->change_count;
    const Process **winners =
        ARENA_NEW(&pairing->arena, const Process *, pairing->signatures.count + 1);
    for (const Change *change = pairing->changes; change < end; change++) {
        const Process *own = &processes[change->process], **winner = &winners[change->forward];
        if (change->is_plain && !pairing->is_one_way[change->process] &&
            (!*winner || rate_constant(pairing->model, own->rate.first) >
                             rate_constant(pairing->model, (*winner)->rate.first)))
            *winner = own;
    }
    for (const Change *change = pairing->changes; change < end; change++)
        pairing->is_one_way[change->process] |=
            winners[change->forward] && winners[change->forward] != &processes[change->process];
}

// Every event of a step needs its reverse. Dropping one process may leave another without.
static void drop_unmatched(Pairing *pairing) {
    const Change *end = pairing->changes + pairing->change_count;
    bool *is_made = ARENA_NEW(&pairing->arena, bool, pairing->signatures.count + 1);
    for (bool has_dropped = true; has_dropped;) {
        memset(is_made, 0, (size_t)pairing->signatures.count);
        for (const Change *change = pairing->changes; change < end; change++)
            is_made[change->forward] |= !pairing->is_one_way[change->process];
        has_dropped = false;
        for (const Change *change = pairing->changes; change < end; change++)
            if (!pairing->is_one_way[change->process] && !is_made[change->backward])
                has_dropped = pairing->is_one_way[change->process] = true;
    }
}

static int root_of(const Pairing *pairing, int node) {
    while (pairing->parents[node] != node)
        node = pairing->parents[node] = pairing->parents[pairing->parents[node]];
    return node;
}

// The lower node stays the root.
static void join(const Pairing *pairing, int first, int second) {
    int a = root_of(pairing, first), b = root_of(pairing, second);
    pairing->parents[a > b ? a : b] = a < b ? a : b;
}

static void join_reverses(Pairing *pairing) {
    const Model *model = pairing->model;
    int first_signature = 2 * model->process_count;
    pairing->parents = ARENA_NEW(&pairing->arena, int, first_signature + pairing->signatures.count);
    for (int node = 0; node < first_signature + pairing->signatures.count; node++)
        pairing->parents[node] = node;
    for (int i = 0; i < model->process_count; i++)
        if (model->processes[i].reverse)
            join(pairing, 2 * i, 2 * (int)(model->processes[i].reverse - model->processes) + 1);
    for (int i = 0; i < pairing->change_count; i++) {
        Change change = pairing->changes[i];
        if (pairing->is_one_way[change.process])
            continue;
        join(pairing, 2 * change.process, first_signature + change.forward);
        join(pairing, 2 * change.process + 1, first_signature + change.backward);
    }
}

// The first process of the member's step.
static int step_of(const Pairing *pairing, const StepMember *member) {
    return root_of(pairing, 2 * member->process) / 2;
}

static int compare_members(const void *left, const void *right, void *pairing) {
    const StepMember *a = left, *b = right;
    int steps = step_of(pairing, a) - step_of(pairing, b);
    return steps ? steps : a->process - b->process;
}

StepMember *find_steps(const Model *model, const int *groups, Arena *arena) {
    int count = model->process_count;
    Pairing pairing = {.model = model, .groups = groups};
    pairing.signatures = (IndexMap){.arena = &pairing.arena, .key_size = sizeof(uint64_t)};
    pairing.is_one_way = ARENA_NEW(&pairing.arena, bool, count);
    for (int i = 0; i < count; i++)
        if (!model->processes[i].reverse)
            list_changes(&pairing, i);
    drop_rivals(&pairing);
    drop_unmatched(&pairing);
    join_reverses(&pairing);

    StepMember *members = ARENA_NEW(arena, StepMember, count);
    for (int i = 0; i < count; i++) {
        int forward = root_of(&pairing, 2 * i), backward = root_of(&pairing, 2 * i + 1);
        members[i] =
            (StepMember){.process = i,
                         .direction = (int8_t)((forward < backward) - (forward > backward)),
                         .is_reversible = !pairing.is_one_way[i]};
    }
    qsort_r(members, (size_t)count, sizeof *members, compare_members, &pairing);
    for (int i = 0; i < count; i++)
        members[i].ends_step =
            i == count - 1 || step_of(&pairing, &members[i]) != step_of(&pairing, &members[i + 1]);
    arena_free(&pairing.arena);
    return members;
}

bool process_carries_transport(const Model *model, const Process *process) {
    for (const Placement *placement = process->placements;
         placement < process->placements + process->placement_count; placement++) {
        if (model->field.length && placement->energy_shift.count)
            return true;
        for (int i = 0; model->payload == PAYLOAD_TRACERS && i < placement->site_count; i++)
            if (placement->sites[i].payload_from > PAYLOAD_KEPT &&
                placement->sites[i].payload_from != i + 1)
                return true;
    }
    return false;
}
