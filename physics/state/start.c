#include "physics/state/start.h"

#include "physics/base/threads.h"
#include "physics/model/initial.h"
#include "physics/random/random.h"
#include "physics/rates/evaluate.h"

void count_levels(const Compiled *compiled, const uint8_t *species, int64_t *tallies) {
    const Model *model = compiled->model;
    int64_t sites = box_site_count(&compiled->box);
    for (int basis = 0; basis < compiled->box.basis_count; basis++) {
        int64_t *of_type =
            tallies + (size_t)model->lattice.sites[basis].type * model->species_count;
        for (int64_t site = basis; site < sites; site += compiled->box.basis_count)
            of_type[species[site]]++;
    }
    View view = view_of(&compiled->tables, 0, (uint8_t *)species);
    Arena arena = {0};
    TallyLayout layout = tally_layout(model);
    Pending clusters = {ARENA_NEW(&arena, Wide, layout.level_count), 1};
    for (int64_t site = 0; site < sites && model->cluster_count; site++) {
        Position at = position_of(&compiled->tables.geometry, site);
        tally_clusters(&view, &at, match_start(&view, compiled->tables.census_roots, &at),
                       &clusters);
    }
    for (int i = layout.first_cluster; i < layout.level_count; i++)
        tallies[i] += (int64_t)clusters.slots[i];
    arena_free(&arena);
}

static bool start_replica(Ensemble *ensemble, const Compiled *compiled, int64_t replica,
                          Error *error) {
    const Model *model = ensemble->model;
    const Ledger *ledger = &ensemble->ledger;
    int64_t point = replica / model->replicas;
    uint8_t *species = ensemble_species(ensemble, replica);
    uint64_t key = random_key(ensemble->seed, (uint32_t)point,
                              (uint32_t)(replica % model->replicas), RANDOM_INITIAL_STATE);
    if (!initial_draw(model, &model->points[point], key,
                      (LatticeState){species, ensemble_payload(ensemble, replica)}, error))
        return false;
    count_levels(compiled, species, ledger->tallies + replica * ledger->layout.count);
    ledger_hold(ledger, (Team){0, 1}, replica, &ledger->schedules[point],
                &ledger->replicas[replica], 0);
    return true;
}

static bool start_batch(Ensemble *ensemble, const Compiled *compiled, int threads, Error *error) {
    int64_t replicas = ensemble->model->replicas, first = compiled->batch.first_point * replicas;
    int64_t end = first + compiled->batch.point_count * replicas, first_failure = end;
    threads =
        threads_for_work((double)(end - first) * (double)box_site_count(&compiled->box), threads);
#pragma omp parallel for num_threads(threads) reduction(min : first_failure)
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
