// Each tally is tested, since every quantity is a function of the tallies. A test gives the chance
// that a steady state would show so large a change.
#include "physics/measure/drift.h"

#include "physics/measure/moments.h"
#include "physics/measure/student.h"
#include "physics/measure/time_error.h"
#include "physics/model/structure.h"
#include "physics/state/scaling.h"

enum {
    BATCHES = 12,
    CONTRASTS = 2,
};

// Chances, for all tallies together. Calling a point drifting takes strong evidence, while a
// slight doubt is enough to leave out more of the warm-up.
static const double DRIFT_CHANCE = 0.002;
static const double WARM_UP_CHANCE = 0.05;
// A few replicas overrule a trend in time if their changes disagree this much.
static const double DISAGREEMENT_CHANCE = 0.5;
// A contrast compares these shares of the window, at its two ends.
static const double CONTRAST_SHARES[CONTRASTS] = {0.5, 0.125};

// What the replicas say about one tally.
typedef struct {
    bool is_level;
    bool is_sampled;            // a level in whole units, and no time average
    Moments changes[CONTRASTS]; // late minus early
    double batches[BATCHES];    // mean over the replicas; kept only if they are few
    Moments overall;
} Evidence;

// The early part ends at one mark, and the late part starts at another.
typedef struct {
    int early_end, late_start;
} Contrast;

static Contrast contrast_of(Window window, double share) {
    int early_end = window_nearest(window, window.times[0] + share * window_duration(window));
    early_end = early_end > 0 ? early_end : 1;
    // Parts of equal length make the change symmetric about zero, also for rare events.
    double length = window.times[early_end] - window.times[0];
    int late_start = window_nearest(window, window_end(window) - length);
    late_start = late_start < window.count - 1 ? late_start : window.count - 2;
    return (Contrast){early_end, late_start > early_end ? late_start : early_end};
}

// Of one replica, between two of the window's times.
typedef double PartValue(const void *source, int from, int to);

static inline void add_replica(Evidence *evidence, Window window, const Contrast *contrasts,
                               PartValue *value, const void *source) {
    int replicas = window.ensemble->model->replicas, last = window.count - 1;
    moments_add(&evidence->overall, value(source, 0, last));
    for (int i = 0; i < CONTRASTS; i++)
        moments_add(&evidence->changes[i], value(source, contrasts[i].late_start, last) -
                                               value(source, 0, contrasts[i].early_end));
    for (int i = 0; replicas < MANY_REPLICAS && i < last; i++)
        evidence->batches[i] += value(source, i, i + 1) / replicas;
}

typedef struct {
    const Mark *marks;
    int tally;
    bool is_level;
} TallySource;

static double tally_value(const void *source, int from, int to) {
    const TallySource *of = source;
    TimeSpan span = {of->marks + from, of->marks + to};
    return of->is_level ? span_level(span, of->tally)
                        : span_events(span, of->tally) / span_duration(span);
}

static void gather(Window window, const Contrast *contrasts, Evidence *all) {
    TallyLayout layout = window.ensemble->ledger.layout;
    for (int replica = 0; replica < window.ensemble->model->replicas; replica++) {
        Arena scratch = {};
        const Mark *marks = window_marks(window, replica, &scratch);
        for (int tally = 0; tally < layout.count; tally++) {
            all[tally].is_level = tally < layout.level_count;
            add_replica(&all[tally], window, contrasts, tally_value,
                        &(TallySource){marks, tally, all[tally].is_level});
        }
        arena_free(&scratch);
    }
}

// Replicas are independent, so this holds however long the system remembers its past.
static double chance_between_replicas(Window window, const Contrast *contrasts,
                                      const Evidence *evidence) {
    double mean = moments_mean(&evidence->overall), chance = 1;
    for (int i = 0; i < CONTRASTS; i++) {
        const Moments *changes = &evidence->changes[i];
        // A few whole counts can agree by luck, so events scatter at least as Poisson's do.
        double early = window.times[contrasts[i].early_end] - window.times[0];
        double least_variance = evidence->is_sampled ? 1
                                : evidence->is_level ? 1e-20 * mean * mean
                                                     : 2 * mean / early;
        double variance = fmax(moments_variance(changes), least_variance) / changes->count;
        double change = moments_mean(changes);
        if (variance > 0)
            chance = fmin(
                chance, CONTRASTS * student_chance(change * change / variance, changes->count - 1));
    }
    return chance;
}

static double weighted_product(const double *weights, const double *a, const double *b, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += weights[i] * a[i] * b[i];
    return sum;
}

// Takes the best multiple of `shape` out of `values`, and returns the squares that it explains.
static double remove_shape(const double *weights, const double *shape, double *values, int count) {
    double norm = weighted_product(weights, shape, shape, count);
    double amount = weighted_product(weights, shape, values, count) / norm;
    for (int i = 0; i < count; i++)
        values[i] -= amount * shape[i];
    return amount * amount * norm;
}

// An F test of a slope with a fast decay on top against the scatter that they leave. It takes the
// batches to be independent.
static double chance_in_time(Window window, const Evidence *evidence) {
    int count = window.count - 1;
    double weights[BATCHES] = {}, values[BATCHES] = {};
    double constant[BATCHES], slope[BATCHES], decay[BATCHES];
    double duration = window_duration(window);
    for (int i = 0; i < count; i++) {
        double start = (window.times[i] - window.times[0]) / duration;
        weights[i] = (window.times[i + 1] - window.times[i]) / duration;
        values[i] = evidence->batches[i];
        constant[i] = 1;
        slope[i] = start + weights[i] / 2;
        decay[i] = (exp(-6 * start) - exp(-6 * (start + weights[i]))) / weights[i];
    }
    remove_shape(weights, constant, values, count);
    remove_shape(weights, constant, slope, count);
    remove_shape(weights, constant, decay, count);
    remove_shape(weights, slope, decay, count);

    // One rare visitor is no trend: a batch scatters by at least one site, or as Poisson's counts.
    double least_variance =
        (evidence->is_level ? 1.0 / count : moments_mean(&evidence->overall) / duration) /
        evidence->overall.count;
    double total = weighted_product(weights, values, values, count);
    if (total == 0)
        return 1;

    // A warm-up that is over within the first batch fits neither shape.
    double in_first = weights[0] * values[0] * values[0] / (1 - weights[0]);
    double first_chance = student_chance(
        in_first / fmax((total - in_first) / (count - 2), least_variance), count - 2);

    double explained = remove_shape(weights, slope, values, count);
    explained += remove_shape(weights, decay, values, count);
    double scatter = fmax(total - explained, (count - 3) * least_variance);
    double trend_chance = pow(1 + explained / scatter, -0.5 * (count - 3));
    return 2 * fmin(first_chance, trend_chance);
}

// The run from `start` on, in batches. Where that is too short to judge, it starts earlier.
static Window tested_part(Window run, double start, double times[BATCHES + 1]) {
    int least_batches = run.ensemble->model->replicas < MANY_REPLICAS ? LEAST_BATCHES : 2;
    for (int first = run.count - window_from(run, start).count;; first--) {
        Window batches = window_in_batches(window_from(run, run.times[first]), BATCHES, times);
        if (batches.count > least_batches || first <= 1)
            return batches;
    }
}

// Heights and displacements grow in a steady state too, and acceleration sets the frequency of the
// steps that it slows.
static bool shows_drift(Window window, int tally) {
    const Ledger *ledger = &window.ensemble->ledger;
    int process = tally - ledger->layout.level_count, replicas = window.ensemble->model->replicas;
    if (process < 0)
        return tally < ledger->layout.first_payload;
    for (int i = 0; ledger->scaling && i < replicas; i++)
        if (scaling_of(ledger, (int64_t)window.point * replicas + i).least_scales[process] < 1)
            return false;
    return true;
}

static bool is_significant(Window window, const Contrast *contrasts, const Evidence *evidence,
                           double chance) {
    int replicas = window.ensemble->model->replicas;
    bool use_time = replicas < MANY_REPLICAS && window.count > LEAST_BATCHES;
    double between = replicas > 1 ? chance_between_replicas(window, contrasts, evidence) : 1;
    bool agree = replicas == 1 || between < DISAGREEMENT_CHANCE;
    return between < chance || (use_time && agree && chance_in_time(window, evidence) < chance);
}

static bool drifts(Window run, double start, double chance) {
    if (window_last_absorption(run) > start)
        return true;
    double times[BATCHES + 1];
    Window window = tested_part(run, start, times);
    if (window.count < 3)
        return false;
    Contrast contrasts[CONTRASTS];
    for (int i = 0; i < CONTRASTS; i++)
        contrasts[i] = contrast_of(window, CONTRAST_SHARES[i]);

    Arena arena = {};
    int tallies = window.ensemble->ledger.layout.count;
    Evidence *evidence = ARENA_NEW(&arena, Evidence, tallies);
    gather(window, contrasts, evidence);
    bool found = false;
    for (int tally = 0; tally < tallies && !found; tally++)
        found = shows_drift(window, tally) &&
                is_significant(window, contrasts, &evidence[tally], chance / tallies);
    arena_free(&arena);
    return found;
}

bool drift_found(Window run, double start) {
    return drifts(run, start, DRIFT_CHANCE);
}

typedef struct {
    const Quantity *quantity;
    Window window;
    int64_t replica; // in the ensemble
} SampleSource;

static double sample_value(const void *source, int from, int to) {
    const SampleSource *of = source;
    const Ensemble *ensemble = of->window.ensemble;
    Mark start = {.time = of->window.times[from]};
    Mark end = {.time = of->window.times[to],
                .state = &ensemble->ledger.replicas[of->replica],
                .samples = ensemble_sample(ensemble, of->replica, 0)};
    Reading reading = {.model = ensemble->model,
                       .point = &ensemble->model->points[of->window.point],
                       .span = {&start, &end}};
    return of->quantity->value(of->quantity, &reading) / of->quantity->least_change;
}

// Its batches are cut at rows, so that no two share a sample.
bool drift_found_in_samples(Window run, double start, QuantityList quantities) {
    const Model *model = run.ensemble->model;
    const Point *point = &model->points[run.point];
    int64_t first = times_up_to(point->row_times, point->row_count, start) - 1;
    int64_t end = times_up_to(point->row_times, point->row_count, window_end(run));
    int watched = 0;
    for (int i = 0; i < quantities.count; i++)
        watched += quantities.items[i].least_change > 0;
    if (watched == 0 || end - first < 3)
        return false;
    double times[BATCHES + 1];
    Window rows = {run.ensemble, run.point, point->row_times + first, (int)(end - first)};
    Window window = window_in_batches(rows, BATCHES, times);
    if (window.count < 3)
        return false;
    Contrast contrasts[CONTRASTS];
    for (int i = 0; i < CONTRASTS; i++)
        contrasts[i] = contrast_of(window, CONTRAST_SHARES[i]);
    for (const Quantity *of = quantities.items; of < quantities.items + quantities.count; of++) {
        if (of->least_change == 0)
            continue;
        Evidence evidence = {.is_level = true, .is_sampled = true};
        for (int replica = 0; replica < model->replicas; replica++)
            add_replica(
                &evidence, window, contrasts, sample_value,
                &(SampleSource){of, window, (int64_t)run.point * model->replicas + replica});
        if (is_significant(window, contrasts, &evidence, DRIFT_CHANCE / watched))
            return true;
    }
    return false;
}

// The part from the mark nearest to `time`, which is neither the first nor the last one.
static Window inner_part(Window run, double time) {
    Window inner = run;
    inner.times++;
    inner.count -= 2;
    return window_from(run, inner.times[window_nearest(inner, time)]);
}

Window window_later_half(Window run) {
    return run.count < 3 ? run : inner_part(run, run.times[0] + window_duration(run) / 2);
}

Window window_after_warm_up(Window run, bool all_absorbed) {
    if (run.count < 3)
        return window_from(run, INFINITY);
    double start = run.times[0], duration = window_duration(run);
    double absorption = window_last_absorption(run);
    Window half = window_later_half(run);
    if (all_absorbed && absorption > half.times[0])
        return window_from(run, fmin(absorption, run.times[run.count - 2]));
    // What a test can no longer see of a warm-up at one time is negligible at twice that time.
    static const double shares[] = {0.125, 0.1875};
    for (size_t i = 0; i < sizeof shares / sizeof *shares; i++) {
        double tested = inner_part(run, start + shares[i] * duration).times[0];
        double clear = start + 2 * (tested - start);
        if (clear < half.times[0] && !drifts(run, tested, WARM_UP_CHANCE))
            return window_from(run, clear);
    }
    return half;
}
