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

static double value_between(const Meter *meter, Window window, const Column *column, Span span) {
    Reading reading = {meter->model, &meter->model->points[window.point], span};
    return meter_value(meter, column->quantity, &reading);
}

static void average_replicas(const Meter *meter, Window window, ColumnList summary) {
    int replicas = meter->model->replicas;
    int64_t first = (int64_t)window.point * replicas;
    for (int replica = 0; replica < replicas; replica++) {
        Arena scratch = {0};
        const Mark *marks = window_marks(window, replica, &scratch);
        Span span = {marks, marks + window.count - 1};
        for (Column *column = summary.columns; column < summary.columns + summary.count; column++)
            column->replicas[first + replica] = value_between(meter, window, column, span);
        arena_free(&scratch);
    }
    for (Column *column = summary.columns; column < summary.columns + summary.count; column++) {
        Moments moments = {0};
        for (int replica = 0; replica < replicas; replica++)
            moments_add(&moments, column->replicas[first + replica]);
        column->mean[window.point] = moments_mean(&moments);
        column->error[window.point] = moments_error(&moments);
    }
}

static void estimate_errors_in_time(const Meter *meter, Window whole, ColumnList summary,
                                    Arena *arena) {
    double times[MAX_BATCHES + 1], values[MAX_BATCHES];
    Window window = window_in_batches(whole, MAX_BATCHES, times);
    const Mark *marks = window_marks(window, 0, arena);
    for (Column *column = summary.columns; column < summary.columns + summary.count; column++) {
        for (int i = 0; i < window.count - 1; i++)
            values[i] = value_between(meter, window, column, (Span){marks + i, marks + i + 1});
        column->error[window.point] = batch_means_error(times, values, window.count - 1);
    }
}

static void summarise_point(const Ensemble *ensemble, const Meter *meter, int point,
                            Results *results) {
    int absorbed = count_replicas(ensemble, point, REPLICA_ABSORBED);
    bool all_absorbed = absorbed == results->replicas;
    double stated_start = ensemble->model->points[point].average_from;
    results->absorbed[point] = (double)absorbed / results->replicas;
    results->start_is_chosen[point] = isnan(stated_start) ? 1 : 0;

    Arena arena = {0};
    Window run = window_of_run(ensemble, point, &arena);
    Window window = isnan(stated_start) ? window_after_warm_up(run, all_absorbed)
                                        : window_from(run, stated_start);
    bool is_steady = false;
    if (window.count >= 2) {
        results->average_from[point] = window.times[0];
        results->average_to[point] = window_end(window);
        average_replicas(meter, window, results->summary);
        // Scatter in time says nothing about where another replica would have got stuck.
        is_steady = !all_absorbed && !drift_found(run, window.times[0]);
        if (results->replicas == 1 && is_steady)
            estimate_errors_in_time(meter, window, results->summary, &arena);
    }
    arena_free(&arena);

    if (count_replicas(ensemble, point, REPLICA_RUNNING) > 0)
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
