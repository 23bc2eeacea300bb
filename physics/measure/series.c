#include "physics/measure/series.h"

#include "physics/measure/moments.h"
#include "physics/model/structure.h"

static const Replica *replicas_of(const Ensemble *ensemble, int64_t point) {
    return ensemble->ledger.replicas + point * ensemble->model->replicas;
}

SeriesExtent series_extent(const Ensemble *ensemble, int point) {
    const Point *plan = &ensemble->model->points[point];
    const Replica *states = replicas_of(ensemble, point);
    int64_t shared = plan->row_count;
    bool is_running = false;
    Moments ends = {};
    for (int i = 0; i < ensemble->model->replicas; i++) {
        shared = (int64_t)states[i].rows_done < shared ? (int64_t)states[i].rows_done : shared;
        is_running |= states[i].status == REPLICA_RUNNING;
        moments_add(&ends, states[i].reached);
    }
    if (is_running || shared == plan->row_count)
        return (SeriesExtent){shared, NAN, NULL};
    double end = moments_mean(&ends);
    return (SeriesExtent){shared + (end > plan->row_times[shared - 1]), end, NULL};
}

// Each stage starts at a row.
static int64_t row_at(const Point *point, double time) {
    return times_up_to(point->row_times, point->row_count - 1, nextafter(time, -INFINITY));
}

// The reading points to `marks`: the row, and the one before.
static Reading read_row(const Ensemble *ensemble, int64_t replica, int64_t row, SeriesExtent extent,
                        Mark marks[2]) {
    Mark *mark = marks;
    const Model *model = ensemble->model;
    const Point *point = &model->points[replica / model->replicas];
    bool is_early_end = row == extent.row_count - 1 && !isnan(extent.mean_end);
    bool has_bin = extent.bins && row > 0 && !is_early_end;
    if (has_bin)
        marks[1] = ensemble_instant(ensemble, replica, row - 1);
    *mark = ensemble_instant(ensemble, replica, is_early_end ? FINAL_SAMPLE : row);
    double reset = last_reset(model, point, mark->time);
    return (Reading){.model = model,
                     .point = point,
                     .span = {NULL, mark},
                     .previous = has_bin ? &marks[1] : NULL,
                     .bin = has_bin ? extent.bins[row] : (TemperatureBin){},
                     .at_reset =
                         reset > 0 ? ensemble_row(ensemble, replica, row_at(point, reset)) : NULL};
}

static void reduce_row(const Ensemble *ensemble, const Meter *meter, Results *results, int64_t cell,
                       Moments *moments) {
    int64_t point = cell / results->row_capacity, row = cell % results->row_capacity;
    SeriesExtent extent = results->extents[point];
    if (row >= extent.row_count)
        return;
    ColumnList table = results->table;
    memset(moments, 0, (size_t)table.count * sizeof *moments);
    for (int replica = 0; replica < results->replicas; replica++) {
        Mark marks[2];
        Reading reading =
            read_row(ensemble, point * results->replicas + replica, row, extent, marks);
        for (int i = 0; i < table.count; i++)
            moments_add(&moments[i], meter_value(meter, table.columns[i].quantity, &reading));
    }
    for (int i = 0; i < table.count; i++) {
        table.columns[i].mean[cell] = moments_mean(&moments[i]);
        table.columns[i].error[cell] = moments_error(&moments[i]);
    }
}

void series_reduce(const Ensemble *ensemble, const Meter *meter, Results *results) {
    int64_t cells = results->point_count * results->row_capacity;
    // One thread takes all replicas of a row in order, so the thread count changes no bit.
#pragma omp parallel num_threads(meter->threads)
    {
        Arena arena = {};
        Moments *moments = ARENA_NEW(&arena, Moments, results->table.count);
#pragma omp for schedule(static)
        for (int64_t cell = 0; cell < cells; cell++)
            reduce_row(ensemble, meter, results, cell, moments);
        arena_free(&arena);
    }
}

void series_fill(const Ensemble *ensemble, const Meter *meter, int quantity, SeriesBlock block) {
#pragma omp parallel for schedule(static) num_threads(meter->threads)
    for (int64_t i = 0; i < block.replica_count; i++) {
        int64_t replica = block.first_replica + i;
        SeriesExtent extent = block.extents[replica / ensemble->model->replicas];
        int64_t rows = isnan(extent.mean_end)
                           ? (int64_t)ensemble->ledger.replicas[replica].rows_done
                           : extent.row_count;
        double *values = block.values + i * block.row_capacity;
        for (int64_t row = 0; row < rows; row++) {
            Mark marks[2];
            Reading reading = read_row(ensemble, replica, row, extent, marks);
            values[row] = meter_value(meter, quantity, &reading);
        }
        for (int64_t row = rows; row < block.row_capacity; row++)
            values[row] = NAN;
    }
}
