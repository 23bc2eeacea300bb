// What the direct method would need for a model. The times are rough fits to the benchmark.
#include "physics/direct/batch.h"
#include "physics/direct/direct.h"

// One warp must get through an event well within the limit on a launch.
static const double most_gpu_reads = 2e5;

static double largest_value(const Model *model, const Point *point, ValueTable table) {
    double largest = 0;
    for (size_t stage = 0; stage < (size_t)model->stage_count; stage++)
        for (int i = 0; i < table.length; i++)
            largest = fmax(largest, point->values[stage * model->value_count + table.first + i]);
    return largest;
}

// Of one replica, as if every placement matched all the time. Guessing too many costs the GPU's
// start-up at worst.
static double guess_events(const Model *model, const Point *point) {
    double rate_a_cell = 0;
    for (int i = 0; i < model->process_count; i++) {
        const Process *process = &model->processes[i];
        rate_a_cell += largest_value(model, point, process->rate) * process->placement_count;
    }
    // The value of a formula is only a sample, so allow some events a site beside it.
    double events = (double)box_cell_count(&point->box) *
                    (rate_a_cell * point->end + (model->formula_starts ? 100 : 0));
    return fmin(events, point->event_limit ? (double)point->event_limit : 1e15);
}

static void add_batch(const Compiled *compiled, DirectEstimate *estimate) {
    const Model *model = compiled->model;
    Batch batch = compiled->batch;
    int64_t replicas = (int64_t)batch.point_count * model->replicas;
    WorkspaceLayout layout = workspace_layout(compiled, compiled->fits_lookup);
    estimate->work_bytes = fmax(estimate->work_bytes, (double)layout.end * (double)replicas);
    estimate->uses_lookup &= compiled->fits_lookup;
    estimate->replicas = replicas > estimate->replicas ? replicas : estimate->replicas;

    double events = 0, longest = 0;
    for (int i = 0; i < batch.point_count; i++) {
        double each = guess_events(model, &model->points[batch.first_point + i]);
        events += each * model->replicas;
        longest = fmax(longest, each);
    }
    double reads = compiled->fits_lookup ? 0 : compiled->most_reads;
    double touches = compiled->most_touches, rounds = ceil(touches / 32) + 1;
    double cpu_event = 1e-9 * (20 + layout.depth * (6 + touches) + touches * reads);
    double gpu_event = 1e-9 * (300 + layout.depth * 60 * rounds + rounds * reads * 40);
    estimate->events += events;
    estimate->cpu_seconds += events * cpu_event;
    estimate->gpu_seconds += fmax(longest, events / 4000) * gpu_event;
    if (!direct_fits_a_launch(compiled))
        estimate->gpu_seconds = INFINITY;
}

bool direct_fits_a_launch(const Compiled *compiled) {
    double rounds = ceil(compiled->most_touches / 32.0) + 4;
    return compiled->fits_lookup ||
           rounds * compiled->most_reads * (compiled->tables.formula_starts ? 4 : 1) <=
               most_gpu_reads;
}

bool direct_estimate(const Model *model, DirectEstimate *estimate, Error *error) {
    *estimate = (DirectEstimate){.uses_lookup = true, .gpu_seconds = 0.6};
    bool ok = true;
    for (int point = 0; ok && point < model->point_count;) {
        Batch batch = batch_at(model, point);
        Compiled compiled;
        ok = compile_model(model, batch, &compiled, error);
        if (ok)
            add_batch(&compiled, estimate);
        compiled_free(&compiled);
        point += batch.point_count;
    }
    return ok;
}
