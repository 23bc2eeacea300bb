#include "physics/direct/batch.h"

#include "physics/base/threads.h"
#include "physics/compile/reach.h"
#include "physics/direct/commit.h"

// Returns where the part starts. Parts are aligned for the widest load.
static int64_t add_part(WorkspaceLayout *layout, int64_t count, size_t size) {
    int64_t start = layout->end;
    layout->end += (count * (int64_t)size + 31) / 32 * 32;
    return start;
}

static int64_t padded_site_count(const Compiled *compiled, const Padding *padding) {
    return (int64_t)compiled->box.basis_count * padding->size[0] * padding->size[1] *
           padding->size[2];
}

static void add_evaluator_parts(const Compiled *compiled, WorkspaceLayout *layout) {
    enum { MOST_RANGES = 1024 };
    const Tables *tables = &compiled->tables;
    Reach reach = compiled_reach_with_touches(compiled);
    for (int axis = 0; axis < 3; axis++) {
        layout->padding.before[axis] = reach.before[axis];
        layout->padding.size[axis] =
            reach.before[axis] + compiled->box.size[axis] + reach.after[axis];
    }
    int64_t padded = padded_site_count(compiled, &layout->padding);
    if (tables->formula_starts)
        layout->range_count =
            tables->zero_value < MOST_RANGES ? tables->zero_value + 1 : MOST_RANGES;
    layout->busy = layout->padded_species = add_part(layout, padded, 1);
    layout->padded_payload =
        add_part(layout, payload_sways_rates(tables->payload) ? padded : 0, sizeof(uint32_t));
    layout->site_rates = add_part(layout, layout->site_count, sizeof(double));
    layout->site_energies =
        add_part(layout, layout->site_count * tables->site_energy_slots, sizeof(double));
    layout->when_built += tables->site_energy_slots ? layout->site_count : 0;
    layout->ranges = add_part(layout, layout->range_count, sizeof(Interval));
}

WorkspaceLayout workspace_layout(const Compiled *compiled, bool has_keys) {
    WorkspaceLayout layout = {.site_count = box_site_count(&compiled->box)};
    layout.when_built = layout.site_count;
    add_part(&layout, 1, sizeof(WorkspaceHead));
    int32_t effect_count = compiled->tables.lookup.effect_count;
    layout.pending_count = effect_count ? effect_count : tally_layout(compiled->model).count;
    layout.pending = add_part(&layout, layout.pending_count, sizeof(Wide));
    layout.lattice = add_part(&layout, layout.site_count, has_keys ? sizeof(Key) : 1);
    layout.payload = add_part(&layout, layout.site_count,
                              payload_words(compiled->model->payload) * sizeof(uint32_t));
    layout.site_rates = layout.end;
    if (!has_keys)
        add_evaluator_parts(compiled, &layout);
    int64_t count = layout.site_count;
    do {
        count = (count + 3) / 4;
        layout.levels[layout.depth].last = count - 1;
        layout.levels[layout.depth++].start = add_part(&layout, count, sizeof(double));
    } while (count > 4 || layout.depth < MIN_TREE_DEPTH);
    return layout;
}

// A site outside the box has no home, and no move that matches asks for one.
static void find_homes(Compiled *compiled, const Padding *padding) {
    const Box *box = &compiled->box;
    compiled->sizes.homes = (int32_t)padded_site_count(compiled, padding);
    compiled->tables.homes = ARENA_NEW(&compiled->arena, int32_t, compiled->sizes.homes);
    for (int32_t image = 0; image < compiled->sizes.homes; image++) {
        int32_t stride = box->basis_count, rest = image / stride, home = image % stride;
        for (int axis = 0; axis < 3; axis++) {
            int32_t size = box->size[axis],
                    cell = rest % padding->size[axis] - padding->before[axis];
            home += (cell % size + size) % size * stride;
            stride *= size;
            rest /= padding->size[axis];
        }
        compiled->tables.homes[image] = home;
    }
}

// Offsets in the padded lattice have 32 bits.
static bool use_padding(Compiled *compiled, const Padding *padding, Error *error) {
    double span = 1;
    for (int axis = 2; axis >= 0; axis--)
        span =
            (span - 1) * padding->size[axis] + padding->size[axis] - compiled->box.size[axis] + 1;
    if (span * compiled->box.basis_count > INT32_MAX)
        return fail_at(error, &compiled->model->size_origin,
                       "the direct method cannot take a box so wide that neighbours lie 2^31 sites "
                       "apart; make its last axis the longest, or use --method thinning");
    compiled_use_frame(compiled, padding->size);
    if (compiled->tables.site_energy_slots)
        find_homes(compiled, padding);
    return true;
}

bool direct_batch_init(DirectBatch *batch, Ensemble *ensemble, Batch points,
                       const EngineOptions *options, Error *error) {
    *batch = (DirectBatch){.ensemble = ensemble,
                           .ledger = batch_ledger(ensemble, points),
                           .replica_count = batch_replica_count(ensemble->model, points),
                           .threads = options->threads};
    Compiled *compiled = &batch->compiled;
    if (!compile_model(ensemble->model, points, compiled, error))
        return false;
    if (!options->without_lookup)
        compile_lookup(compiled, options->threads);
    bool has_keys = compiled->tables.lookup.key_count;
    batch->plan.layout = workspace_layout(compiled, has_keys);
    if (!has_keys && !use_padding(compiled, &batch->plan.layout.padding, error))
        return false;
    batch->plan.tables = compiled->tables;
    batch->plan.scaling = batch->ledger.scaling;
    return true;
}

void direct_batch_free(DirectBatch *batch) {
    compiled_free(&batch->compiled);
}

// Threads share out the lattices in pieces, so that one large lattice keeps them all busy.
typedef struct {
    int64_t replica, first, count;
    uint8_t *species;                    // the replica's, in the ensemble
    char *payload;                       // likewise
    size_t payload_start, payload_bytes; // of the piece
} Piece;

enum { PIECE_SITES = 1 << 16 };

static int64_t pieces_a_replica(const DirectBatch *batch) {
    return (batch->plan.layout.site_count + PIECE_SITES - 1) / PIECE_SITES;
}

static int copy_threads(const DirectBatch *batch) {
    return threads_for_work((double)batch->replica_count * (double)batch->plan.layout.site_count,
                            batch->threads);
}

static Piece piece_at(const DirectBatch *batch, int64_t index) {
    Piece piece = {.replica = index / pieces_a_replica(batch),
                   .first = index % pieces_a_replica(batch) * PIECE_SITES};
    int64_t left = batch->plan.layout.site_count - piece.first;
    piece.count = left < PIECE_SITES ? left : PIECE_SITES;
    int64_t before = batch_first_replica(batch->ensemble->model, batch->compiled.batch);
    piece.species = ensemble_species(batch->ensemble, before + piece.replica);
    piece.payload = (char *)ensemble_payload(batch->ensemble, before + piece.replica);
    size_t each = payload_words(batch->plan.tables.payload) * sizeof(uint32_t);
    piece.payload_start = piece.first * each;
    piece.payload_bytes = piece.count * each;
    return piece;
}

static WorkspaceHead make_head(const DirectBatch *batch, int64_t replica) {
    const Replica *state = &batch->ledger.replicas[replica];
    const Model *model = batch->ensemble->model;
    int64_t index = batch_first_replica(model, batch->compiled.batch) + replica;
    WorkspaceHead head = {.point = batch_point(model, batch->compiled.batch, replica)};
    head.key = random_key(batch->ensemble->seed, (uint32_t)(index / model->replicas),
                          (uint32_t)(index % model->replicas), RANDOM_EVENTS);
    StopMargins margins = stop_margins(batch->ensemble, index);
    head.events_left = margins.events;
    head.until_left = margins.until;
    head_follow_ledger(&head, &batch->ledger, state, batch->plan.layout.site_count);
    if (batch->ledger.scaling)
        head_follow_scaling(&head, &batch->ledger, replica);
    return head;
}

static void mark_outside(const DirectBatch *batch, char *workspaces, size_t pitch) {
    const WorkspaceLayout *layout = &batch->plan.layout;
#pragma omp parallel for num_threads(copy_threads(batch))
    for (int64_t replica = 0; replica < batch->replica_count; replica++)
        memset(workspaces + replica * pitch + layout->padded_species,
               batch->plan.tables.species_count,
               (size_t)padded_site_count(&batch->compiled, &layout->padding));
}

static void load_species(const DirectPlan *plan, const Piece *piece, char *workspace) {
    memcpy(workspace + plan->layout.lattice + piece->first, piece->species + piece->first,
           (size_t)piece->count);
    View padded = padded_view(plan, workspace, 0);
    const uint32_t *payload =
        payload_sways_rates(plan->tables.payload) ? (uint32_t *)piece->payload : NULL;
    for (int64_t site = piece->first; site < piece->first + piece->count; site++)
        padding_write(plan, &padded, position_of(&plan->tables.geometry, site),
                      piece->species[site], payload ? payload[site] : 0);
}

void direct_batch_load(const DirectBatch *batch, char *workspaces, size_t pitch) {
    mark_outside(batch, workspaces, pitch);
#pragma omp parallel for num_threads(copy_threads(batch))
    for (int64_t i = 0; i < batch->replica_count * pieces_a_replica(batch); i++) {
        Piece piece = piece_at(batch, i);
        char *workspace = workspaces + piece.replica * pitch;
        char *lattice = workspace + batch->plan.layout.lattice;
        if (piece.payload)
            memcpy(workspace + batch->plan.layout.payload + piece.payload_start,
                   piece.payload + piece.payload_start, piece.payload_bytes);
        if (piece.first == 0)
            *(WorkspaceHead *)workspace = make_head(batch, piece.replica);
        if (batch->plan.tables.lookup.key_count)
            lookup_keys(&batch->compiled, piece.species, piece.first, piece.count, (Key *)lattice);
        else
            load_species(&batch->plan, &piece, workspace);
    }
}

void direct_batch_save(const DirectBatch *batch, const char *workspaces, size_t pitch) {
#pragma omp parallel for num_threads(copy_threads(batch))
    for (int64_t i = 0; i < batch->replica_count * pieces_a_replica(batch); i++) {
        Piece piece = piece_at(batch, i);
        const char *workspace = workspaces + piece.replica * pitch;
        const char *lattice = workspace + batch->plan.layout.lattice;
        if (piece.payload)
            memcpy(piece.payload + piece.payload_start,
                   workspace + batch->plan.layout.payload + piece.payload_start,
                   piece.payload_bytes);
        if (batch->plan.tables.lookup.key_count)
            for (int64_t site = piece.first; site < piece.first + piece.count; site++)
                piece.species[site] =
                    species_of_key(&batch->plan.tables, ((const Key *)lattice)[site]);
        else
            memcpy(piece.species + piece.first, lattice + piece.first, (size_t)piece.count);
    }
}

LatticeStore direct_batch_store(const DirectBatch *batch, const char *workspaces, size_t pitch,
                                bool is_on_host) {
    const DirectPlan *plan = &batch->plan;
    return (LatticeStore){is_on_host,
                          plan->tables.lookup.key_count ? (uint32_t)plan->tables.species_count : 0,
                          workspaces + plan->layout.lattice,
                          workspaces + plan->layout.payload,
                          pitch,
                          pitch};
}

int64_t direct_batch_running(const DirectBatch *batch, int32_t *replicas) {
    int64_t count = 0;
    for (int64_t i = 0; i < batch->replica_count; i++)
        if (replica_runs_by(&batch->ledger.replicas[i], METHOD_DIRECT))
            replicas[count++] = (int32_t)i;
    return count;
}
