// The entry of `initial` that names a state to start from. The state itself is read later.
#include "io/config/sections.h"
#include "io/paths.h"

// By name alone, since a restart reads the model where the file may be gone.
static StartFormat format_of(const char *path) {
    static const struct {
        const char *extension;
        StartFormat format;
    } known[] = {{".xyz", START_FROM_XYZ},  {".extxyz", START_FROM_XYZ}, {".exyz", START_FROM_XYZ},
                 {".txt", START_FROM_LIST}, {".dat", START_FROM_LIST},   {".csv", START_FROM_LIST}};
    for (int i = 0; i < LENGTH(known); i++)
        if (path_has_ending(path, known[i].extension))
            return known[i].format;
    return START_FROM_RUN;
}

bool read_start_entry(Reader *reader, const Setting *entry) {
    static const Field fields[][4] = {
        [START_FROM_RUN] = {{"from", NULL}, {"point", NULL}, {"replica", NULL}},
        [START_FROM_XYZ] = {{"from", NULL}, {"column", NULL}, {"unlisted", NULL}},
        [START_FROM_LIST] = {{"from", NULL}},
    };
    const Setting *from = setting_member(entry, "from"), *column = setting_member(entry, "column");
    const Setting *unlisted = setting_member(entry, "unlisted");
    Start *start = &reader->model->start;
    *start = (Start){.origin = from->origin, .point = -1, .replica = -1};
    start->path = named_file_path(from, &reader->model->arena, reader->error);
    if (!start->path)
        return false;
    if (!reader->source->files)
        return refuse(reader, from, "a model that is not in a file cannot name one");
    start->format = format_of(start->path);
    start->column = column ? column->text : NULL;
    start->unlisted = unlisted ? unlisted->text : NULL;
    int species = 0;
    return read_fields(reader, entry, fields[start->format]) &&
           read_kind(reader, column, SETTING_STRING) &&
           read_choice(reader, unlisted, species_choices(reader), &species) &&
           check_one_site(reader, unlisted, species) &&
           read_int(reader, setting_member(entry, "point"), 0, MAX_SWEEP_POINTS, &start->point) &&
           read_int(reader, setting_member(entry, "replica"), 0, MAX_REPLICAS, &start->replica);
}
