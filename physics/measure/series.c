#include "physics/measure/series.h"

#include "physics/measure/moments.h"

static int64_t rows_done(const Ensemble *ensemble, int64_t replica) {
    return (int64_t)ensemble->ledger.replicas[replica].rows_done;
}

static void reduce_row(const Ensemble *ensemble, const Meter *meter, Results *results, int64_t cell,
                       Moments *moments) {
    int64_t point = cell / results->row_capacity, row = cell % results->row_capacity;
    if (row >= results->row_counts[point])
        return;
    const Model *model = ensemble->model;
    ColumnList table = results->table;
    Mark mark = {.time = model->points[point].row_times[row]};
    Reading reading = {model, &model->points[point], {NULL, &mark}};
    memset(moments, 0, (size_t)table.count * sizeof *moments);
    for (int replica = 0; replica < model->replicas; replica++) {
        mark.tallies = ensemble_row(ensemble, point * model->replicas + replica, row);
        for (int i = 0; i < table.count; i++)
            moments_add(&moments[i], meter_value(meter, table.columns[i].quantity, &reading));
    }
    for (int i = 0; i < table.count; i++) {
        table.columns[i].mean[cell] = moments_mean(&moments[i]);
        table.columns[i].error[cell] = moments_error(&moments[i]);
    }
}

void series_reduce(const Ensemble *ensemble, const Meter *meter, Results *results) {
    for (int64_t replica = 0; replica < ensemble->replica_count; replica++) {
        int64_t *count = &results->row_counts[replica / results->replicas];
        if (replica % results->replicas == 0 || rows_done(ensemble, replica) < *count)
            *count = rows_done(ensemble, replica);
    }
    int64_t cells = results->point_count * results->row_capacity;
    // One thread takes all replicas of a row in order, so the thread count changes no bit.
#pragma omp parallel num_threads(meter->threads)
    {
        Arena arena = {0};
        Moments *moments = ARENA_NEW(&arena, Moments, results->table.count);
#pragma omp for schedule(static)
        for (int64_t cell = 0; cell < cells; cell++)
            reduce_row(ensemble, meter, results, cell, moments);
        arena_free(&arena);
    }
}

void series_fill(const Ensemble *ensemble, const Meter *meter, int quantity, SeriesBlock block) {
    const Model *model = ensemble->model;
#pragma omp parallel for schedule(static) num_threads(meter->threads)
    for (int64_t i = 0; i < block.replica_count; i++) {
        int64_t replica = block.first_replica + i, rows = rows_done(ensemble, replica);
        double *values = block.values + i * block.row_capacity;
        Mark mark = {0};
        Reading reading = {model, &model->points[replica / model->replicas], {NULL, &mark}};
        for (int64_t row = 0; row < rows; row++) {
            mark.time = reading.point->row_times[row];
            mark.tallies = ensemble_row(ensemble, replica, row);
            values[row] = meter_value(meter, quantity, &reading);
        }
        for (int64_t row = rows; row < block.row_capacity; row++)
            values[row] = NAN;
    }
}
