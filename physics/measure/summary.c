#include "physics/measure/summary.h"

#include "physics/measure/batch_means.h"
#include "physics/measure/drift.h"
#include "physics/measure/moments.h"

static int count_replicas(const Ensemble *ensemble, int point, ReplicaStatus status) {
    int replicas = ensemble->model->replicas, count = 0;
    for (int replica = 0; replica < replicas; replica++)
        count += ensemble->ledger.replicas[(int64_t)point * replicas + replica].status == status;
    return count;
}

static bool is_final(const Meter *meter, const Column *column) {
    return meter->quantities.items[column->quantity].is_final;
}

static double value_between(const Meter *meter, Window window, const Column *column, Span span) {
    Reading reading = {
        .model = meter->model, .point = &meter->model->points[window.point], .span = span};
    return meter_value(meter, column->quantity, &reading);
}

// A window of one mark gives only what is final.
static void average_replica(const Meter *meter, Window window, int replica, ColumnList summary) {
    Arena scratch = {0};
    const Mark *marks = window_marks(window, replica, &scratch);
    Span span = {marks, marks + window.count - 1};
    for (Column *column = summary.columns; column < summary.columns + summary.count; column++)
        if (window.count > 1 || is_final(meter, column))
            column->replicas[(int64_t)window.point * meter->model->replicas + replica] =
                value_between(meter, window, column, span);
    arena_free(&scratch);
}

static void combine_replicas(const Meter *meter, int point, ColumnList summary, bool is_running) {
    int replicas = meter->model->replicas;
    for (Column *column = summary.columns; column < summary.columns + summary.count; column++) {
        double *values = column->replicas + (int64_t)point * replicas;
        Moments moments = {0};
        for (int replica = 0; replica < replicas; replica++) {
            values[replica] = is_running && is_final(meter, column) ? NAN : values[replica];
            moments_add(&moments, values[replica]);
        }
        column->mean[point] = moments_mean(&moments);
        column->error[point] = moments_error(&moments);
    }
}

static void estimate_errors_in_time(const Meter *meter, Window whole, ColumnList summary,
                                    Arena *arena) {
    double times[MAX_BATCHES + 1], values[MAX_BATCHES];
    Window window = window_in_batches(whole, MAX_BATCHES, times);
    const Mark *marks = window_marks(window, 0, arena);
    for (Column *column = summary.columns; column < summary.columns + summary.count; column++) {
        if (is_final(meter, column))
            continue;
        for (int i = 0; i < window.count - 1; i++)
            values[i] = value_between(meter, window, column, (Span){marks + i, marks + i + 1});
        column->error[window.point] = batch_means_error(times, values, window.count - 1);
    }
}

static bool start_is_chosen(const Model *model, int point) {
    return isnan(model->points[point].average_from) || model->average_from_is_least;
}

// The part that a chosen window must lie in: the last stage that the run has reached.
static Window last_stage(Window run) {
    const Model *model = run.ensemble->model;
    const Point *point = &model->points[run.point];
    return window_from(run, stage_start(point, stage_at(model, point, window_end(run))));
}

// These two return whether the state is steady.
static bool average_together(const Meter *meter, Window run, bool all_absorbed, Results *results) {
    const Model *model = meter->model;
    Window window = window_from(run, model->points[run.point].average_from);
    if (start_is_chosen(model, run.point)) {
        run = last_stage(run);
        window = run.count < 3 && run.times[0] > 0 ? run : window_after_warm_up(run, all_absorbed);
    }
    if (window.count < 2)
        return false;
    results->average_from[run.point] = window.times[0];
    results->average_to[run.point] = window_end(window);
    for (int replica = 0; replica < model->replicas; replica++)
        average_replica(meter, window, replica, results->summary);
    return !all_absorbed && run.count >= 3 && !drift_found(run, window.times[0]);
}

// For replicas that ended at different times. The test for drift has only the time that they share.
static bool average_separately(const Meter *meter, Window run, Results *results) {
    const Model *model = meter->model;
    bool is_chosen = start_is_chosen(model, run.point);
    double stated_start = model->points[run.point].average_from;
    Moments starts = {0}, ends = {0};
    for (int replica = 0; replica < model->replicas; replica++) {
        Arena scratch = {0};
        Window own = window_of_replica(run.ensemble, run.point, replica, &scratch);
        Window window = is_chosen ? window_later_half(last_stage(own))
                                  : window_from(own, fmin(stated_start, window_end(own)));
        average_replica(meter, window, replica, results->summary);
        moments_add(&starts, window.times[0]);
        moments_add(&ends, window_end(window));
        arena_free(&scratch);
    }
    results->average_from[run.point] = moments_mean(&starts);
    results->average_to[run.point] = moments_mean(&ends);
    Window shared = window_from(run, is_chosen ? moments_mean(&starts) : stated_start);
    return shared.count >= 3 && !drift_found(run, shared.times[0]);
}

static void summarise_point(const Ensemble *ensemble, const Meter *meter, int point,
                            Results *results) {
    int absorbed = count_replicas(ensemble, point, REPLICA_ABSORBED);
    bool all_absorbed = absorbed == results->replicas;
    bool is_running = count_replicas(ensemble, point, REPLICA_RUNNING) > 0;
    results->absorbed[point] = (double)absorbed / results->replicas;
    results->start_is_chosen[point] = start_is_chosen(ensemble->model, point);

    Arena arena = {0};
    Window run = window_of_run(ensemble, point, &arena);
    bool is_steady = isnan(results->extents[point].mean_end)
                         ? average_together(meter, run, all_absorbed, results)
                         : average_separately(meter, run, results) && !all_absorbed;
    if (!isnan(results->average_from[point]))
        combine_replicas(meter, point, results->summary, is_running);
    // Scatter in time says nothing about where another replica would have got stuck.
    if (results->replicas == 1 && is_steady)
        estimate_errors_in_time(meter, window_from(run, results->average_from[point]),
                                results->summary, &arena);
    arena_free(&arena);

    if (is_running)
        results->statuses[point] = STATUS_UNFINISHED;
    else if (all_absorbed)
        results->statuses[point] = STATUS_ABSORBED;
    else
        results->statuses[point] = is_steady ? STATUS_CONVERGED : STATUS_DRIFTING;
}

void summary_reduce(const Ensemble *ensemble, const Meter *meter, Results *results) {
#pragma omp parallel for schedule(dynamic) num_threads(meter->threads)
    for (int point = 0; point < results->point_count; point++)
        summarise_point(ensemble, meter, point, results);
}
