#include "physics/control/estimate.h"

#include "physics/control/speed.h"
#include "physics/control/start.h"
#include "physics/direct/batch.h"
#include "physics/model/timeline.h"
#include "physics/scan/measurer.h"
#include "physics/tiles/driver.h"

// Of one replica, as if every placement matched all the time. Guessing too many costs the GPU's
// start-up at worst.
static double guess_events(const Model *model, const Point *point) {
    double rate_a_cell = 0;
    for (int i = 0; i < model->process_count; i++) {
        const Process *process = &model->processes[i];
        rate_a_cell +=
            fmax(0, highest_value(model, point, process->rate)) * process->placement_count;
    }
    // The value of a formula is only a sample, so allow some events a site beside it.
    double events = (double)box_cell_count(&point->box) *
                    (rate_a_cell * point->end + (model->formula_starts ? 100 : 0));
    return fmin(events, point->event_limit ? (double)point->event_limit : 1e15);
}

static double work_bytes(const Chooser *chooser, Method method) {
    if (method == METHOD_DIRECT)
        return (double)workspace_layout(&chooser->compiled, chooser->compiled.fits_lookup).end;
    return tiled_methods[method]->replica_bytes(chooser);
}

static double table_bytes(const Compiled *compiled) {
    Tables tables = compiled->tables;
    TableArray arrays[TABLE_ARRAY_COUNT];
    double bytes = 0;
    for (int i = table_arrays(compiled, &tables, arrays); i--;)
        bytes += (double)arrays[i].bytes;
    return bytes;
}

static void add_batch(const Chooser *chooser, Estimate *estimate) {
    const Compiled *compiled = &chooser->compiled;
    const Model *model = compiled->model;
    double replicas = (double)chooser->replica_count, events = 0;
    for (int i = 0; i < compiled->batch.point_count; i++)
        events +=
            guess_events(model, &model->points[compiled->batch.first_point + i]) * model->replicas;
    Speed best = {0, 0};
    bool fits_gpu = true;
    for (Method method = METHOD_DIRECT; method < METHOD_COUNT; method++) {
        if (!chooser->may_use[method])
            continue;
        estimate->work_bytes =
            fmax(estimate->work_bytes,
                 work_bytes(chooser, method) * replicas +
                     measurer_bytes(model, &compiled->box, chooser->replica_count));
        // The guess counts every attempt as an event.
        Speed speed = method_speed(compiled, method, 1);
        best = (Speed){fmax(best.on_core, speed.on_core), fmax(best.on_gpu, speed.on_gpu)};
        fits_gpu &= event_fits_a_launch(compiled, method);
    }
    estimate->table_bytes = fmax(estimate->table_bytes, table_bytes(compiled));
    estimate->uses_lookup &= compiled->fits_lookup;
    estimate->only_thins &= chooser_only_thins(chooser);
    estimate->useful_threads =
        fmax(estimate->useful_threads,
             chooser_has_tiles(chooser)
                 ? fmax(replicas, replicas * (double)box_site_count(&compiled->box) / (1 << 16))
                 : replicas);
    estimate->cpu_seconds += events / best.on_core;
    estimate->gpu_seconds += fits_gpu ? events / best.on_gpu : INFINITY;
}

bool estimate_run(const Model *model, const EngineOptions *options, Estimate *estimate,
                  Error *error) {
    *estimate =
        (Estimate){.uses_lookup = true, .only_thins = true, .gpu_seconds = GPU_START_SECONDS};
    bool ok = true, has_clocks = false;
    double sites = 0;
    for (int point = 0; ok && point < model->point_count;) {
        Batch batch = batch_at(model, point);
        Chooser chooser;
        ok = chooser_init(&chooser, model, batch, options, error);
        if (ok) {
            add_batch(&chooser, estimate);
            has_clocks |= chooser.may_use[METHOD_RELAXATION];
            sites += (double)chooser.replica_count * (double)box_site_count(&chooser.compiled.box);
        }
        chooser_free(&chooser);
        point += batch.point_count;
    }
    estimate->clock_bytes = has_clocks ? sites * sizeof(double) : 0;
    return ok;
}

bool estimate_first_method(const Model *model, const EngineOptions *options, Method *method,
                           Error *error) {
    Chooser chooser;
    bool ok = chooser_init(&chooser, model, batch_at(model, 0), options, error);
    double rate = 0, bound = 0;
    if (ok && chooser.may_use[METHOD_DIRECT] && chooser_has_tiles(&chooser)) {
        Arena *arena = &chooser.compiled.arena;
        int64_t sites = box_site_count(&chooser.compiled.box);
        Sites state = {ARENA_NEW(arena, uint8_t, sites),
                       ARENA_NEW(arena, uint32_t, sites *payload_words(model->payload))};
        Scanner scanner;
        ok = scanner_open(&scanner, &chooser.compiled, NULL, options->threads, error) &&
             start_lattice(&scanner, model->seed, 0, state, error) &&
             scanner_total_rate(&scanner, (Look){.lattice = state}, &rate, error);
        scanner_close(&scanner);
        bound = chooser_bound(&chooser, 0, 0, 0);
    }
    if (ok)
        *method = chooser_first_method(&chooser, rate, bound);
    chooser_free(&chooser);
    return ok;
}
