// `sweep`: the grid of points, each with its parameters.
#include <string.h>

#include "io/config/csv.h"
#include "io/config/sections.h"
#include "physics/model/spacing.h"

typedef struct {
    double *values;
    int count;
} Axis;

static bool read_range(Reader *reader, const Setting *group, Axis *axis) {
    static const Field fields[] = {
        {"from", "0.1"}, {"to", "0.9"}, {"points", "9"}, {"scale", NULL}, {NULL, NULL}};
    static const char *const scales[] = {"linear", "log"};
    Range range = {};
    int scale = 0;
    if (!read_fields(reader, group, fields) ||
        !read_choice(reader, setting_member(group, "scale"),
                     (Choices){"scale", scales, LENGTH(scales)}, &scale) ||
        !read_constant(reader, setting_member(group, "from"), ANY_NUMBER, &range.from) ||
        !read_constant(reader, setting_member(group, "to"), ANY_NUMBER, &range.to) ||
        !read_int(reader, setting_member(group, "points"), 1, MAX_SWEEP_POINTS, &range.count))
        return false;
    range.is_logarithmic = scale == 1;
    if (range.is_logarithmic && !(range.from > 0 && range.to > 0) &&
        !(range.from < 0 && range.to < 0))
        return refuse(reader, group, "a log scale cannot reach or cross 0; move `from` or `to`");
    if (range.count == 1 && range.from != range.to)
        return refuse(reader, group, "a range includes both ends, so it needs 2 points or more");
    *axis = (Axis){ARENA_NEW(&reader->scratch, double, range.count), range.count};
    for (int i = 0; i < range.count; i++)
        axis->values[i] = range_value(&range, i);
    return true;
}

static bool read_axis(Reader *reader, const Setting *setting, Axis *axis) {
    if (setting->kind == SETTING_GROUP)
        return read_range(reader, setting, axis);
    if (setting->kind == SETTING_LIST && !read_list(reader, setting, 1, MAX_SWEEP_POINTS))
        return false;
    int count = entry_count(setting);
    *axis = (Axis){ARENA_NEW(&reader->scratch, double, count), count};
    for (int i = 0; i < count; i++)
        if (!read_constant(reader, entry_at(setting, i), ANY_NUMBER, &axis->values[i]))
            return false;
    return true;
}

static void place_point(Reader *reader, const Axis *axes, int index) {
    Model *model = reader->model;
    Point *point = &model->points[index];
    size_t count = (size_t)model->parameter_count;
    point->parameters = ARENA_NEW(&model->arena, double, count *(size_t)model->stage_count);
    point->stage_ends = ARENA_NEW(&model->arena, double, model->stage_count - 1);
    point->swept_values = ARENA_NEW(&model->arena, double, model->swept_count);
    for (int i = model->swept_count - 1, rest = index; i >= 0; i--) {
        point->swept_values[i] = axes[i].values[rest % axes[i].count];
        rest /= reader->parameters[model->swept[i]].joins_axis ? 1 : axes[i].count;
    }
    for (int stage = 0; stage < model->stage_count; stage++) {
        double *values = parameters_at(model, index, stage);
        memcpy(values, reader->unswept, count * sizeof *values);
        for (int i = 0; i < model->swept_count; i++)
            values[model->swept[i]] = point->swept_values[i];
    }
}

static bool add_columns(Reader *reader, const Setting *setting, Setting *members) {
    NamedFile file;
    Setting columns = {};
    if (!read_named_file(reader, setting, MAX_SOURCE_BYTES, &file) ||
        !csv_parse(file, &reader->scratch, &columns, reader->error))
        return false;
    const Setting *parameters = setting_member(reader->root, "parameters");
    for (int i = 0; i < columns.count; i++) {
        // As for any other axis, a parameter that an override or a later file sets leaves the
        // sweep.
        const Setting *definition = setting_member(parameters, columns.items[i].name);
        columns.items[i].origin.setting = setting->origin.setting;
        if (!definition || (definition->origin.line && definition->layer <= setting->layer))
            ARENA_APPEND(&reader->scratch, members->items, members->count, columns.items[i]);
    }
    return true;
}

bool list_swept(Reader *reader, Setting *members) {
    const Setting *sweep = setting_member(reader->root, "sweep");
    if (!read_kind(reader, sweep, SETTING_GROUP))
        return false;
    for (int i = 0; sweep && i < sweep->count; i++) {
        if (strcmp(sweep->items[i].name, "file") != 0)
            ARENA_APPEND(&reader->scratch, members->items, members->count, sweep->items[i]);
        else if (!add_columns(reader, &sweep->items[i], members))
            return false;
    }
    return true;
}

bool read_sweep(Reader *reader) {
    Model *model = reader->model;
    Axis *axes = ARENA_NEW(&reader->scratch, Axis, model->swept_count);
    int64_t count = 1;
    for (int i = 0; i < model->swept_count; i++) {
        const Setting *setting = reader->parameters[model->swept[i]].sweep;
        if (!read_axis(reader, setting, &axes[i]))
            return false;
        count *= reader->parameters[model->swept[i]].joins_axis ? 1 : axes[i].count;
        if (count > MAX_SWEEP_POINTS)
            return refuse(reader, setting,
                          "the sweep has more than the limit of %d points; split it into several "
                          "runs",
                          MAX_SWEEP_POINTS);
    }
    count *= model_sweep_runs(model);
    if (count > MAX_SWEEP_POINTS)
        return refuse(
            reader,
            setting_member(reader->root, model->analysis.step_count ? "analysis" : "acceleration"),
            "with its repeats the sweep has %lld points, and the limit is %d; list fewer "
            "steps, or shorten the sweep",
            (long long)count, MAX_SWEEP_POINTS);
    const Setting *sweep = setting_member(reader->root, "sweep");
    if (!spend_values(reader, sweep ? sweep : reader->root,
                      count * model->stage_count * (model->parameter_count + 1)))
        return false;
    model->point_count = (int)count;
    model->points = ARENA_NEW(&model->arena, Point, count);
    for (int point = 0; point < count; point++) {
        place_point(reader, axes, point);
        if (!evaluate_point(reader, point, 0))
            return false;
    }
    return true;
}
