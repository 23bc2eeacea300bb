// `output` and `observe`: the rows of the time series, the averaging window and derived quantities.
#include <stdlib.h>

#include "io/config/sections.h"
#include "physics/model/spacing.h"
#include "physics/random/random.h"

// A row this close below the end differs from it only by rounding.
static const double BEFORE_END = 1 - 1e-13;

typedef struct {
    const Setting *setting; // `interval` or `times`
    Column interval;        // 0 if there is none
    Column *times;
    int time_count;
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
    return model->points[a].end == model->points[b].end &&
           column_at(rule->interval, a) == column_at(rule->interval, b);
}

static bool make_rows(Reader *reader, RowRule *rule, int index) {
    Point *point = &reader->model->points[index];
    double interval = column_at(rule->interval, index);
    double inner = interval > 0 ? ceil(point->end / interval) : rule->time_count;
    if ((double)rule->rows_made + inner > MAX_ROWS)
        return refuse(
            reader, rule->setting,
            "gives %.3g rows, and the limit is %d over all sweep points; sample less often",
            (double)rule->rows_made + inner, MAX_ROWS);
    rule->rows_made += (int64_t)inner;
    double *times = ARENA_NEW(&reader->model->arena, double, (size_t)inner + 2);
    Step step = step_of(interval);
    for (int i = 0; i < (int)inner; i++)
        times[i + 1] = interval > 0 ? step_multiple(step, i + 1) : column_at(rule->times[i], index);
    if (rule->time_count)
        qsort(times + 1, (size_t)inner, sizeof *times, compare_times);
    int64_t count = 1;
    for (int i = 1; i <= (int)inner; i++)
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

static bool read_rows(Reader *reader, const Setting *group) {
    const Setting *interval = setting_member(group, "interval");
    const Setting *times = setting_member(group, "times");
    RowRule rule = {.setting = interval ? interval : times,
                    .interval = column_of_zero(),
                    .times = ARENA_NEW(&reader->scratch, Column, entry_count(times)),
                    .time_count = entry_count(times)};
    if (!read_either(reader, group, "interval", "times") ||
        !read_varying(reader, interval, POSITIVE, &rule.interval) ||
        (times &&
         !spend_values(reader, times, (int64_t)rule.time_count * reader->model->point_count)))
        return false;
    for (int i = 0; i < rule.time_count; i++)
        if (!read_varying(reader, entry_at(times, i), NOT_NEGATIVE, &rule.times[i]))
            return false;
    return make_all_rows(reader, &rule);
}

bool read_output(Reader *reader) {
    static const Field fields[] = {
        {"interval", NULL}, {"times", NULL}, {"average_from", NULL}, {NULL, NULL}};
    const Setting *group = setting_member(reader->root, "output");
    const Setting *average_from = setting_member(group, "average_from");
    Column start = column_of_zero();
    if (!read_fields(reader, group, fields) ||
        !read_varying(reader, average_from, NOT_NEGATIVE, &start))
        return false;
    for (int i = 0; i < reader->model->point_count; i++) {
        Point *point = &reader->model->points[i];
        point->average_from = average_from ? column_at(start, i) : NAN;
        if (average_from && point->average_from >= point->end)
            return refuse(reader, average_from,
                          "%g is not before the end of the run at %g; lower it, or raise run.time",
                          point->average_from, point->end) ||
                   fail_at_point(reader, i);
    }
    return read_rows(reader, group);
}

bool read_observe(Reader *reader) {
    Model *model = reader->model;
    const Setting *group = setting_member(reader->root, "observe");
    if (!group || !read_kind(reader, group, SETTING_GROUP))
        return !group;
    Scope scope = parameter_scope(reader);
    bool *mentioned = ARENA_NEW(&reader->scratch, bool, scope.count);
    for (int i = 0; i < group->count; i++) {
        const Setting *entry = &group->items[i];
        if (!check_new_name(reader, entry, entry->name, (Choices){.noun = "quantity"}) ||
            !read_kind(reader, entry, SETTING_STRING))
            return false;
        expression_mark_names(entry->text, &scope, mentioned);
        ARENA_APPEND(&model->arena, model->observables, model->observable_count,
                     (Observable){entry->name, entry->text, entry->origin});
    }
    for (int i = 0; i < scope.count; i++)
        reader->parameters[i].is_used |= mentioned[i];
    return true;
}
