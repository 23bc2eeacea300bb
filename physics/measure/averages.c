#include "physics/measure/averages.h"

#include "physics/measure/moments.h"
#include "physics/measure/student.h"
#include "physics/measure/time_error.h"
#include "physics/model/structure.h"

// In a shorter window, a slow approach to the steady state looks like a fluctuation about it.
static const double LEAST_RELAXATIONS = 5;
// A window that is too short looks long enough just when its fluctuations happen to be small. So
// the errors of one that seems to last this many relaxation times are about doubled.
static const double DOUBTFUL_RELAXATIONS = 8;
// The error of one replica allows this much for a slow change hidden under noise. Such a change
// would show in some coverage, and the doubt above then counts it.
static const double HIDDEN_CHANGE_SHARE = 0.08;
// A ratio has no error unless its denominator is this many errors from 0.
static const double CLEAR_DENOMINATOR = 3;

// Fewer rows in the window say too little about how a quantity that is sampled at them fluctuates.
enum { LEAST_SAMPLES = 10 };

// In errors: how far a start must be from the average to show the warm-up's speed, and how much
// of the warm-up an average may hold.
static const double CLEAR_START = 5, MOST_WARM_UP = 0.5;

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
    Averages averages = {meter, summary, point, ARENA_NEW(arena, Ratio, summary.count), INFINITY};
    for (int i = 0; i < summary.count; i++)
        if (quantity_of(&averages, i)->denominator)
            averages.ratios[i].denominators = ARENA_NEW(arena, double, meter->model->replicas);
    return averages;
}

void averages_add(const Averages *averages, Window window, int replica) {
    Arena scratch = {};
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

void averages_combine(Averages *averages, bool is_running) {
    averages->relaxations = INFINITY;
    int replicas = averages->meter->model->replicas;
    for (int i = 0; i < averages->summary.count; i++) {
        double *values = values_of(averages, i);
        Ratio *ratio = &averages->ratios[i];
        Moments moments = {}, denominators = {};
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
            moments = (Moments){};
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

bool averages_use_time(Averages *averages, Window window) {
    int replicas = averages->meter->model->replicas, count = window.count - 1;
    if (count < LEAST_BATCHES)
        return true;
    Arena arena = {};
    Batches batches = {.count = count,
                       .fluctuations = fluctuations_create(window.times, count, replicas, &arena),
                       .values = ARENA_NEW(&arena, double, (size_t)count *replicas),
                       .denominators = ARENA_NEW(&arena, double, (size_t)count *replicas)};
    for (int replica = 0; replica < replicas; replica++)
        batches.marks[replica] = window_marks(window, replica, &arena);
    const Point *point = &averages->meter->model->points[averages->point];
    int64_t rows = times_up_to(point->row_times, point->row_count, window_end(window)) -
                   times_up_to(point->row_times, point->row_count, window.times[0]);
    for (int i = 0; i < averages->summary.count; i++) {
        if (quantity_of(averages, i)->is_final ||
            (quantity_of(averages, i)->is_sampled && rows < LEAST_SAMPLES))
            continue;
        TimeError found = column_time_error(averages, &batches, i);
        if (!isnan(found.error))
            averages->summary.columns[i].error[averages->point] = found.error;
        if (quantity_of(averages, i)->is_state)
            averages->relaxations = fmin(averages->relaxations, found.relaxations);
    }
    arena_free(&arena);
    return averages->relaxations >= LEAST_RELAXATIONS;
}

// A quantity less its average, before the window.
typedef struct {
    double at_zero, overall, lately;
} Approach;

// What an exponential that decays from 1 averages to.
static double mean_decay(double time_constant, double from, double to) {
    return time_constant * (exp(-from / time_constant) - exp(-to / time_constant)) / (to - from);
}

// The Approach of such an exponential, with the later two as shares of the first. `times` are 0,
// where `lately` starts, and the two ends of the window.
static Approach exponential_approach(double time_constant, const double times[4]) {
    double left = mean_decay(time_constant, times[2], times[3]);
    return (Approach){1 - left, (mean_decay(time_constant, 0, times[2]) - left) / (1 - left),
                      (mean_decay(time_constant, times[1], times[2]) - left) / (1 - left)};
}

// The average itself may hold some of the warm-up, which the fit allows for.
static bool reaches_window(Approach approach, const double times[4], double error) {
    double share = approach.overall / approach.at_zero, low = 0, high = times[3];
    if (!(fabs(approach.at_zero) > CLEAR_START * error && share > 0))
        return false;
    for (int halving = 0; halving < 24; halving++) {
        double tried = (low + high) / 2;
        *(exponential_approach(tried, times).overall < share ? &low : &high) = tried;
    }
    Approach fit = exponential_approach(high, times);
    // A warm-up that ends abruptly is no exponential, and has no tail.
    bool has_tail = approach.lately / approach.at_zero > fit.lately / 2;
    return has_tail && fabs(approach.at_zero) * (1 / fit.at_zero - 1) > MOST_WARM_UP * error;
}

bool averages_hold_warm_up(const Averages *averages, Window run, double start) {
    const Model *model = averages->meter->model;
    double times[4] = {0, run.times[window_nearest(run, start / 2)], start, window_end(run)};
    if (model->stage_count > 1 || times[1] == 0 || times[1] >= start)
        return false;
    Window before = {run.ensemble, run.point, times, 3};
    Arena arena = {};
    Approach *approaches = ARENA_NEW(&arena, Approach, averages->summary.count);
    for (int replica = 0; replica < model->replicas; replica++) {
        Arena scratch = {};
        const Mark *marks = window_marks(before, replica, &scratch);
        Reading overall = reading_between(averages, marks, 0, 2), at_zero = overall;
        Reading lately = reading_between(averages, marks, 1, 2);
        at_zero.span = (TimeSpan){NULL, marks};
        for (int i = 0; i < averages->summary.count; i++) {
            const Quantity *quantity = quantity_of(averages, i);
            if (!quantity->is_state)
                continue;
            double mean = values_of(averages, i)[replica];
            approaches[i].at_zero += (quantity->value(quantity, &at_zero) - mean) / model->replicas;
            approaches[i].overall += (quantity->value(quantity, &overall) - mean) / model->replicas;
            approaches[i].lately += (quantity->value(quantity, &lately) - mean) / model->replicas;
        }
        arena_free(&scratch);
    }
    bool holds = false;
    for (int i = 0; i < averages->summary.count; i++) {
        double error = averages->summary.columns[i].error[averages->point];
        holds |= error > 0 && reaches_window(approaches[i], times, error);
    }
    arena_free(&arena);
    return holds;
}

static double widening(const Averages *averages) {
    if (isinf(averages->relaxations))
        return 1;
    double doubt = DOUBTFUL_RELAXATIONS / fmax(averages->relaxations, LEAST_RELAXATIONS);
    return 1 - HIDDEN_CHANGE_SHARE / averages->meter->model->replicas + doubt * doubt;
}

void averages_finish(const Averages *averages, bool is_steady) {
    for (int i = 0; i < averages->summary.count; i++) {
        if (!quantity_of(averages, i)->is_final)
            averages->summary.columns[i].error[averages->point] *= widening(averages);
        if (!is_steady && averages->meter->model->replicas == 1)
            averages->summary.columns[i].error[averages->point] = NAN;
        const Ratio *ratio = &averages->ratios[i];
        if (!ratio->denominators)
            continue;
        for (int replica = 0; replica < averages->meter->model->replicas; replica++)
            values_of(averages, i)[replica] /= ratio->denominators[replica];
        if (!(fabs(ratio->mean) >= CLEAR_DENOMINATOR * ratio->error))
            averages->summary.columns[i].error[averages->point] = NAN;
    }
}
