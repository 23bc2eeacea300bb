// `stages`: stretches of a run, each with its own parameters and processes.
#include "io/config/sections.h"
#include "physics/model/spacing.h"
#include "physics/model/timeline.h"

const Setting *stage_member(const Reader *reader, int stage, const char *name) {
    const Setting *list = setting_member(reader->root, "stages");
    return list ? setting_member(&list->items[stage], name) : NULL;
}

bool fail_in_stage(Reader *reader, int stage) {
    if (reader->model->stages)
        error_append(reader->error, " (in the stage \"%s\")", reader->model->stages[stage].name);
    return false;
}

bool declare_stages(Reader *reader) {
    static const Field fields[] = {{"name", "\"anneal\""}, {"time", NULL},  {"set", NULL},
                                   {"off", NULL},          {"reset", NULL}, {NULL, NULL}};
    Model *model = reader->model;
    const Setting *list = setting_member(reader->root, "stages");
    if (!list || !read_list(reader, list, 1, MAX_STAGES))
        return !list;
    model->stage_count = list->count;
    model->stages = ARENA_NEW(&model->arena, Stage, list->count);
    const char **names = ARENA_NEW(&reader->scratch, const char *, list->count);
    for (int i = 0; i < list->count; i++) {
        const Setting *entry = &list->items[i];
        if (!read_fields(reader, entry, fields) ||
            !read_new_name(reader, setting_member(entry, "name"), (Choices){"stage", names, i},
                           &names[i]) ||
            !read_kind(reader, setting_member(entry, "set"), SETTING_GROUP) ||
            !read_boolean(reader, setting_member(entry, "reset"), &model->stages[i].resets))
            return false;
        model->stages[i].name = names[i];
        if (i < list->count - 1 && !setting_member(entry, "time"))
            return refuse(reader, entry,
                          "`time` is missing, and only the last stage may lack it; add how long "
                          "the stage lasts, as in time = 10.0;");
    }
    return true;
}

// The end of the last stage goes into Point.end, which `run` may change.
static bool read_duration(Reader *reader, int stage) {
    Model *model = reader->model;
    const Setting *setting = stage_member(reader, stage, "time");
    Column duration = column_of_zero();
    if (!read_varying(reader, setting, POSITIVE, &duration))
        return false;
    for (int i = 0; i < model->point_count; i++) {
        Point *point = &model->points[i];
        double start = stage_start(point, stage);
        point->end = setting ? decimal_sum(start, column_at(duration, i)) : INFINITY;
        if (setting && !(point->end > start && isfinite(point->end)))
            return refuse(reader, setting,
                          "the clock cannot add %g to %g; bring the stages' lengths within 15 "
                          "decades of one another",
                          column_at(duration, i), start) ||
                   fail_at_point(reader, i);
        if (stage < model->stage_count - 1)
            point->stage_ends[stage] = point->end;
    }
    return true;
}

bool read_stages(Reader *reader) {
    Model *model = reader->model;
    for (int stage = 0; stage < model->stage_count; stage++) {
        for (int point = 0; stage > 0 && point < model->point_count; point++)
            if (!evaluate_point(reader, point, stage))
                return fail_in_stage(reader, stage);
        if (!read_duration(reader, stage))
            return false;
    }
    return true;
}

bool switch_processes_off(Reader *reader) {
    const Model *model = reader->model;
    const Setting *list = setting_member(reader->root, "processes");
    const char **names = ARENA_NEW(&reader->scratch, const char *, list->count);
    for (int i = 0; i < list->count; i++)
        names[i] = reader->process_of_entry[i]->name;
    for (int stage = 0; stage < model->stage_count; stage++) {
        const Setting *off = stage_member(reader, stage, "off");
        for (int i = 0, entry = 0; i < entry_count(off); i++) {
            if (!read_choice(reader, entry_at(off, i), (Choices){"process", names, list->count},
                             &entry))
                return false;
            const Process *process = reader->process_of_entry[entry];
            clear_values(reader, process->rate, stage);
            if (process->reverse)
                clear_values(reader, process->reverse->rate, stage);
        }
    }
    return true;
}
