#include "physics/measure/averages.h"

#include "physics/measure/moments.h"
#include "physics/measure/student.h"
#include "physics/measure/time_error.h"

// In a shorter window, a slow approach to the steady state looks like a fluctuation about it.
static const double LEAST_RELAXATIONS = 4;
// A ratio has no error unless its denominator is this many errors from 0.
static const double CLEAR_DENOMINATOR = 3;

// Until the end, Column.replicas holds the numerators.
typedef struct Ratio {
    double *denominators; // [replica]; NULL if the quantity is no ratio
    double mean, error;   // of the denominator
} Ratio;

static const Quantity *quantity_of(const Averages *averages, int column) {
    return &averages->meter->quantities.items[averages->summary.columns[column].quantity];
}

static double *values_of(const Averages *averages, int column) {
    return averages->summary.columns[column].replicas +
           (int64_t)averages->point * averages->meter->model->replicas;
}

static Reading reading_between(const Averages *averages, const Mark *marks, int from, int to) {
    const Model *model = averages->meter->model;
    return (Reading){.model = model,
                     .point = &model->points[averages->point],
                     .span = {marks + from, marks + to},
                     .previous = from ? marks + from - 1 : NULL};
}

Averages averages_begin(const Meter *meter, ColumnList summary, int point, Arena *arena) {
    Averages averages = {meter, summary, point, ARENA_NEW(arena, Ratio, summary.count)};
    for (int i = 0; i < summary.count; i++)
        if (quantity_of(&averages, i)->denominator)
            averages.ratios[i].denominators = ARENA_NEW(arena, double, meter->model->replicas);
    return averages;
}

void averages_add(const Averages *averages, Window window, int replica) {
    Arena scratch = {0};
    Reading reading =
        reading_between(averages, window_marks(window, replica, &scratch), 0, window.count - 1);
    for (int i = 0; i < averages->summary.count; i++) {
        const Quantity *quantity = quantity_of(averages, i);
        if (window.count < 2 && !quantity->is_final)
            continue;
        values_of(averages, i)[replica] =
            quantity->value
                ? quantity->value(quantity, &reading)
                : meter_value(averages->meter, averages->summary.columns[i].quantity, &reading);
        if (averages->ratios[i].denominators)
            averages->ratios[i].denominators[replica] = quantity->denominator(quantity, &reading);
    }
    arena_free(&scratch);
}

// What one numerator and denominator add to the ratio of the means, to first order.
static double ratio_deviation(const Ratio *ratio, double value, double numerator,
                              double denominator) {
    return (numerator - value * denominator) / ratio->mean;
}

void averages_combine(const Averages *averages, bool is_running) {
    int replicas = averages->meter->model->replicas;
    for (int i = 0; i < averages->summary.count; i++) {
        double *values = values_of(averages, i);
        Ratio *ratio = &averages->ratios[i];
        Moments moments = {0}, denominators = {0};
        for (int replica = 0; replica < replicas; replica++) {
            if (is_running && quantity_of(averages, i)->is_final)
                values[replica] = NAN;
            moments_add(&moments, values[replica]);
            moments_add(&denominators, ratio->denominators ? ratio->denominators[replica] : 1);
        }
        ratio->mean = moments_mean(&denominators);
        ratio->error = error_between_replicas(&denominators);
        double mean = ratio->mean != 0 ? moments_mean(&moments) / ratio->mean : NAN;
        if (ratio->denominators) {
            moments = (Moments){0};
            for (int replica = 0; replica < replicas; replica++)
                moments_add(&moments, ratio_deviation(ratio, mean, values[replica],
                                                      ratio->denominators[replica]));
        }
        averages->summary.columns[i].mean[averages->point] = mean;
        averages->summary.columns[i].error[averages->point] = error_between_replicas(&moments);
    }
}

// A window cut at each of its marks, and room for one column's values in each part.
typedef struct {
    int count; // in each replica
    const Mark *marks[MANY_REPLICAS];
    const Fluctuations *fluctuations;
    double *values, *denominators; // [replica][batch]
} Batches;

static TimeError column_time_error(const Averages *averages, const Batches *batches, int index) {
    const Quantity *quantity = quantity_of(averages, index);
    const Column *column = &averages->summary.columns[index];
    Ratio *ratio = &averages->ratios[index];
    for (int replica = 0, at = 0; replica < averages->meter->model->replicas; replica++) {
        Reading whole = reading_between(averages, batches->marks[replica], 0, batches->count);
        for (int i = 0; i < batches->count; i++, at++) {
            Reading part = reading_between(averages, batches->marks[replica], i, i + 1);
            batches->values[at] =
                quantity->value
                    ? quantity->value(quantity, &part)
                    : meter_linearised(averages->meter, column->quantity, &whole, &part);
            if (!quantity->denominator)
                continue;
            batches->denominators[at] = quantity->denominator(quantity, &part);
            batches->values[at] = ratio_deviation(ratio, column->mean[averages->point],
                                                  batches->values[at], batches->denominators[at]);
        }
    }
    if (quantity->denominator)
        ratio->error = time_error(batches->fluctuations, batches->denominators).error;
    return time_error(batches->fluctuations, batches->values);
}

bool averages_use_time(const Averages *averages, Window window) {
    int replicas = averages->meter->model->replicas, count = window.count - 1;
    if (count < LEAST_BATCHES)
        return true;
    Arena arena = {0};
    Batches batches = {.count = count,
                       .fluctuations = fluctuations_create(window.times, count, replicas, &arena),
                       .values = ARENA_NEW(&arena, double, (size_t)count *replicas),
                       .denominators = ARENA_NEW(&arena, double, (size_t)count *replicas)};
    for (int replica = 0; replica < replicas; replica++)
        batches.marks[replica] = window_marks(window, replica, &arena);
    bool is_long = true;
    for (int i = 0; i < averages->summary.count; i++) {
        if (quantity_of(averages, i)->is_final)
            continue;
        TimeError found = column_time_error(averages, &batches, i);
        if (!isnan(found.error))
            averages->summary.columns[i].error[averages->point] = found.error;
        is_long &= !quantity_of(averages, i)->is_state || found.relaxations >= LEAST_RELAXATIONS;
    }
    for (int i = 0; i < averages->summary.count && !is_long && replicas == 1; i++)
        averages->summary.columns[i].error[averages->point] = NAN;
    arena_free(&arena);
    return is_long;
}

void averages_finish(const Averages *averages) {
    for (int i = 0; i < averages->summary.count; i++) {
        const Ratio *ratio = &averages->ratios[i];
        if (!ratio->denominators)
            continue;
        for (int replica = 0; replica < averages->meter->model->replicas; replica++)
            values_of(averages, i)[replica] /= ratio->denominators[replica];
        if (!(fabs(ratio->mean) >= CLEAR_DENOMINATOR * ratio->error))
            averages->summary.columns[i].error[averages->point] = NAN;
    }
}
