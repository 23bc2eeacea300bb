// `output`: the rows of the time series and the averaging window. Snapshots take their times by the
// same rules.
#include <stdlib.h>

#include "io/config/sections.h"
#include "physics/model/spacing.h"
#include "physics/model/timeline.h"
#include "physics/random/random.h"

// A row this close below the end differs from it only by rounding.
static const double BEFORE_END = 1 - 1e-13;

typedef struct {
    const Setting *setting; // `interval` or `times`
    Column interval;        // 0 if there is none
    Column *times;          // with a log grid, its first and its last
    int time_count;
    int per_decade; // 0 if there is no log grid
    int64_t rows_made;
} RowRule;

static int compare_times(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static bool same_rows(const RowRule *rule, const Model *model, int a, int b) {
    for (int i = 0; i < rule->time_count; i++)
        if (column_at(rule->times[i], a) != column_at(rule->times[i], b))
            return false;
    for (int i = 0; i < model->stage_count - 1; i++)
        if (model->points[a].stage_ends[i] != model->points[b].stage_ends[i])
            return false;
    return model->points[a].end == model->points[b].end &&
           column_at(rule->interval, a) == column_at(rule->interval, b);
}

// Some of them may lie past the end.
static double count_inner_rows(const RowRule *rule, const Point *point, int index) {
    if (rule->per_decade) {
        double last = fmin(point->end, column_at(rule->times[1], index));
        double decades = log10(last) - log10(column_at(rule->times[0], index));
        return fmax(0, floor(decades * rule->per_decade + 1e-6) + 1);
    }
    double interval = column_at(rule->interval, index);
    return interval > 0 ? ceil(point->end / interval) : rule->time_count;
}

// A time that misses a stage's end only by rounding is that end.
static double snap_to_stage(const Model *model, const Point *point, double time) {
    int stage = stage_at(model, point, BEFORE_END * time);
    return stage < model->stage_count - 1 && time >= BEFORE_END * point->stage_ends[stage]
               ? point->stage_ends[stage]
               : time;
}

static double sampled_time(const RowRule *rule, const Model *model, int index, Step step, int i) {
    return snap_to_stage(model, &model->points[index],
                         column_at(rule->interval, index) > 0 ? step_multiple(step, i + 1)
                         : rule->per_decade
                             ? decade_value(column_at(rule->times[0], index), rule->per_decade, i)
                             : column_at(rule->times[i], index));
}

static bool make_rows(Reader *reader, RowRule *rule, int index) {
    Model *model = reader->model;
    Point *point = &model->points[index];
    double wanted = count_inner_rows(rule, point, index) + model->stage_count - 1;
    if ((double)rule->rows_made + wanted > MAX_ROWS)
        return refuse(
            reader, rule->setting,
            "gives %.3g rows, and the limit is %d over all sweep points; sample less often",
            (double)rule->rows_made + wanted, MAX_ROWS);
    int inner = (int)wanted, sampled = inner - (model->stage_count - 1);
    rule->rows_made += inner;
    double *times = ARENA_NEW(&model->arena, double, (size_t)inner + 2);
    Step step = step_of(column_at(rule->interval, index));
    for (int i = 0; i < sampled; i++)
        times[i + 1] = sampled_time(rule, model, index, step, i);
    for (int i = sampled; i < inner; i++)
        times[i + 1] = point->stage_ends[i - sampled];
    if (rule->time_count || model->stage_count > 1)
        qsort(times + 1, (size_t)inner, sizeof *times, compare_times);
    int64_t count = 1;
    for (int i = 1; i <= inner; i++)
        if (times[i] > times[count - 1] && times[i] < BEFORE_END * point->end)
            times[count++] = times[i];
    times[count++] = point->end;
    point->row_times = times;
    point->row_count = count;
    return true;
}

// Each distinct set of rows is made once. They are found by a hash of what defines them.
static bool make_all_rows(Reader *reader, RowRule *rule) {
    Model *model = reader->model;
    size_t slot_count = 2 * (size_t)model->point_count + 1;
    const Point **makers = ARENA_NEW(&reader->scratch, const Point *, slot_count);
    for (int index = 0; index < model->point_count; index++) {
        Point *point = &model->points[index];
        uint64_t hash = random_block(bits_of_double(point->end),
                                     bits_of_double(column_at(rule->interval, index)), 0)
                            .first;
        for (int i = 0; i < rule->time_count; i++)
            hash = 31 * hash + bits_of_double(column_at(rule->times[i], index));
        for (int i = 0; i < model->stage_count - 1; i++)
            hash = 31 * hash + bits_of_double(point->stage_ends[i]);
        size_t slot = hash % slot_count;
        while (makers[slot] && !same_rows(rule, model, (int)(makers[slot] - model->points), index))
            slot = (slot + 1) % slot_count;
        if (!makers[slot] && !make_rows(reader, rule, index))
            return false;
        if (!makers[slot])
            makers[slot] = point;
        point->row_times = makers[slot]->row_times;
        point->row_count = makers[slot]->row_count;
    }
    return true;
}

static bool read_log_grid(Reader *reader, const Setting *group, RowRule *rule) {
    static const Field fields[] = {
        {"from", "1e-3"}, {"per_decade", "10"}, {"to", NULL}, {NULL, NULL}};
    static const double no_end = INFINITY;
    const Setting *to = setting_member(group, "to");
    rule->time_count = 2;
    rule->times = ARENA_NEW(&reader->scratch, Column, 2);
    rule->times[1] = (Column){&no_end, 1, false};
    if (!read_fields(reader, group, fields) ||
        !read_varying(reader, setting_member(group, "from"), POSITIVE, &rule->times[0]) ||
        !read_varying(reader, to, POSITIVE, &rule->times[1]) ||
        !read_int(reader, setting_member(group, "per_decade"), 1, MAX_ROWS, &rule->per_decade))
        return false;
    for (int i = 0; i < reader->model->point_count; i++)
        if (column_at(rule->times[1], i) < column_at(rule->times[0], i))
            return refuse(reader, to, "is before `from`; raise it") || fail_at_point(reader, i);
    return to || isfinite(reader->model->points->end) ||
           refuse(reader, group,
                  "a run with no run.time needs a last row; add it, as in to = 1e6;");
}

static bool read_times(Reader *reader, const Setting *times, RowRule *rule) {
    if (times->kind == SETTING_GROUP)
        return read_log_grid(reader, times, rule);
    rule->time_count = entry_count(times);
    rule->times = ARENA_NEW(&reader->scratch, Column, rule->time_count);
    if (!spend_values(reader, times, (int64_t)rule->time_count * reader->model->point_count))
        return false;
    for (int i = 0; i < rule->time_count; i++)
        if (!read_varying(reader, entry_at(times, i), NOT_NEGATIVE, &rule->times[i]))
            return false;
    return true;
}

static bool read_rule(Reader *reader, const Setting *group, RowRule *rule) {
    const Setting *interval = setting_member(group, "interval");
    const Setting *times = setting_member(group, "times");
    *rule = (RowRule){.setting = interval ? interval
                                 : times  ? times
                                          : reader->root,
                      .interval = column_of_zero()};
    if (interval && !isfinite(reader->model->points->end))
        return refuse(reader, interval,
                      "would go on without end; add run.time as a latest end, or use `times`");
    return read_either(reader, group, "interval", "times") &&
           read_varying(reader, interval, POSITIVE, &rule->interval) &&
           (!times || read_times(reader, times, rule));
}

static bool read_rows(Reader *reader, const Setting *group) {
    RowRule rule;
    return read_rule(reader, group, &rule) && make_all_rows(reader, &rule);
}

// Just the times that the rule names. Those of an interval start at 0.
static void make_frames(Model *model, const RowRule *rule, int index, int count) {
    Point *point = &model->points[index];
    bool has_zero = column_at(rule->interval, index) > 0;
    double *times = ARENA_NEW(&model->arena, double, (size_t)count + 1);
    Step step = step_of(column_at(rule->interval, index));
    for (int i = 0; i < count; i++)
        times[i + has_zero] = sampled_time(rule, model, index, step, i);
    qsort(times, (size_t)count + has_zero, sizeof *times, compare_times);
    point->frame_times = times;
    for (int i = 0; i < count + has_zero && BEFORE_END * times[i] <= point->end; i++) {
        double time = times[i] < BEFORE_END * point->end ? times[i] : point->end;
        if (point->frame_count == 0 || time > times[point->frame_count - 1])
            times[point->frame_count++] = time;
    }
}

bool read_frame_times(Reader *reader, const Setting *group) {
    Model *model = reader->model;
    const SnapshotPlan *plan = &model->snapshots;
    RowRule rule;
    if (!read_rule(reader, group, &rule))
        return false;
    bool follows_rows = rule.setting == reader->root;
    for (int i = 0; i < model_sweep_points(model); i++) {
        Point *point = &model->points[i];
        if (plan->place_of_point[i] < 0)
            continue;
        double count = follows_rows ? (double)point->row_count : count_inner_rows(&rule, point, i);
        double total = count * plan->point_count * plan->replica_count;
        if (total > MAX_FRAMES)
            return refuse(reader, group,
                          "would be %.0f frames, and the limit is %d; choose fewer times, replicas "
                          "or points",
                          total, MAX_FRAMES);
        if (follows_rows) {
            point->frame_times = point->row_times;
            point->frame_count = point->row_count - !isfinite(point->end);
        } else {
            make_frames(model, &rule, i, (int)count);
        }
    }
    return true;
}

static bool check_average_from(Reader *reader, const Setting *setting, const Point *point) {
    if (point->average_from >= point->end)
        return refuse(reader, setting,
                      "%g is not before the end of the run at %g; lower it, or raise run.time",
                      point->average_from, point->end);
    double reset = last_reset(reader->model, point, point->end);
    return point->average_from >= reset ||
           refuse(reader, setting,
                  "%g is before a stage resets the measurements at %g; raise it, or remove `reset`",
                  point->average_from, reset);
}

bool read_output(Reader *reader) {
    static const Field fields[] = {
        {"interval", NULL}, {"times", NULL}, {"average_from", NULL}, {NULL, NULL}};
    Model *model = reader->model;
    const Setting *group = setting_member(reader->root, "output");
    const Setting *average_from = setting_member(group, "average_from");
    Column start = column_of_zero();
    if (!read_fields(reader, group, fields) ||
        !read_varying(reader, average_from, NOT_NEGATIVE, &start))
        return false;
    model->average_from_is_least = !average_from && model->stage_count > 1;
    for (int i = 0; i < model->point_count; i++) {
        Point *point = &model->points[i];
        point->average_from = average_from ? column_at(start, i)
                              : model->average_from_is_least
                                  ? stage_start(point, model->stage_count - 1)
                                  : NAN;
        if (average_from && !check_average_from(reader, average_from, point))
            return fail_at_point(reader, i);
    }
    return read_rows(reader, group);
}
