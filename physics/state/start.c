#include "physics/state/start.h"

#include "physics/base/threads.h"
#include "physics/random/random.h"
#include "physics/rates/apply.h"
#include "physics/state/period.h"

void count_levels(const Compiled *compiled, LatticeState state, int64_t *tallies) {
    const Model *model = compiled->model;
    int64_t sites = box_site_count(&compiled->box);
    for (int basis = 0; basis < compiled->box.basis_count; basis++) {
        int64_t *of_type =
            tallies + (size_t)model->lattice.sites[basis].type * model->species_count;
        for (int64_t site = basis; site < sites; site += compiled->box.basis_count)
            of_type[state.species[site]]++;
    }
    View view = view_of(&compiled->tables, 0, state.species, state.payload);
    Arena arena = {0};
    TallyLayout layout = tally_layout(model);
    Pending sums = {ARENA_NEW(&arena, Wide, layout.level_count), 1, false};
    for (int64_t site = 0; site < sites && layout.level_count > layout.first_cluster; site++) {
        Position at = position_of(&compiled->tables.geometry, site);
        tally_clusters(&view, &at, match_start(&view, compiled->tables.census_roots, &at), &sums);
        if (model->payload == PAYLOAD_HEIGHTS)
            tally_height(&compiled->tables, &sums, state.payload[site], 1);
        else if (model->payload == PAYLOAD_TRACERS &&
                 species_set_has(&model->traced, state.species[site]))
            tally_tracer(&view, &sums, first_tracer_tally(model, state.species[site]), site, 1);
    }
    for (int i = layout.first_cluster; i < layout.level_count; i++)
        tallies[i] += (int64_t)sums.slots[i];
    arena_free(&arena);
}

bool start_lattice(const Model *model, uint64_t seed, int64_t replica, LatticeState state,
                   Error *error) {
    const Point *point = &model->points[replica / model->replicas];
    uint64_t key = random_key(seed, (uint32_t)(replica / model->replicas),
                              (uint32_t)(replica % model->replicas), RANDOM_INITIAL_STATE);
    if (!initial_draw(model, point, (int)(replica % model->replicas), key, state, error))
        return false;
    for (int64_t site = 0; model->payload == PAYLOAD_TRACERS && site < box_site_count(&point->box);
         site++)
        memcpy(state.payload + site * TRACER_WORDS, (uint32_t[TRACER_WORDS]){(uint32_t)site},
               sizeof(uint32_t[TRACER_WORDS]));
    return true;
}

static bool start_replica(Ensemble *ensemble, const Compiled *compiled, int64_t replica,
                          Error *error) {
    const Model *model = ensemble->model;
    const Ledger *ledger = &ensemble->ledger;
    int64_t point = replica / model->replicas;
    LatticeState lattice = {ensemble_species(ensemble, replica),
                            ensemble_payload(ensemble, replica)};
    if (!start_lattice(model, ensemble->seed, replica, lattice, error))
        return false;
    count_levels(compiled, lattice, ledger->tallies + replica * ledger->layout.count);

    Replica *state = &ledger->replicas[replica];
    state->method = METHOD_DIRECT;
    state->epoch_end = INFINITY;
    // A first guess; it takes a few periods to find the model's own scale of time.
    state->period_length = model->formula_starts ? 1 : INFINITY;
    period_open(ledger, &ledger->schedules[point], state, state->period_length);
    ledger_hold(ledger, (Team){0, 1}, replica, &ledger->schedules[point], state, 0);
    return true;
}

static int start_threads(const Compiled *compiled, int threads) {
    double replicas = (double)compiled->batch.point_count * compiled->model->replicas;
    return threads_for_work(replicas * (double)box_site_count(&compiled->box), threads);
}

static bool start_batch(Ensemble *ensemble, const Compiled *compiled, int threads, Error *error) {
    int64_t replicas = ensemble->model->replicas, first = compiled->batch.first_point * replicas;
    int64_t end = first + compiled->batch.point_count * replicas, first_failure = end;
#pragma omp parallel for num_threads(start_threads(compiled, threads)) reduction(min               \
                                                                                 : first_failure)
    for (int64_t replica = first; replica < end; replica++) {
        Error ignored;
        if (replica < first_failure && !start_replica(ensemble, compiled, replica, &ignored))
            first_failure = replica;
    }
    // Again for its message, which is then the same for any number of threads.
    return first_failure == end || start_replica(ensemble, compiled, first_failure, error);
}

bool ensemble_start(Ensemble *ensemble, int threads, Error *error) {
    bool ok = true;
    for (int point = 0; ok && point < ensemble->model->point_count;) {
        Batch batch = batch_at(ensemble->model, point);
        Compiled compiled;
        ok = compile_model(ensemble->model, batch, &compiled, error) &&
             start_batch(ensemble, &compiled, threads, error);
        compiled_free(&compiled);
        point += batch.point_count;
    }
    return ok;
}
