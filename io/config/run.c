// `run`: how long, how many replicas, and the seed.
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "io/config/sections.h"

static bool read_seed(Reader *reader, const Setting *setting) {
    Model *model = reader->model;
    model->has_seed = setting != NULL;
    const char *text = setting ? setting->text : NULL;
    if (text && *text && !text[strspn(text, "0123456789")]) {
        errno = 0;
        model->seed = strtoull(text, NULL, 10);
        return !errno || refuse(reader, setting, "the largest seed is 18446744073709551615");
    }
    double seed = 0;
    if (setting && setting->number >= 0x1p53)
        return refuse(reader, setting,
                      "a number this large loses digits; put the seed in double quotes");
    if (!read_constant(reader, setting, WHOLE(0, 0x1p53 - 1), &seed))
        return false;
    model->seed = (uint64_t)seed;
    return true;
}

bool read_run(Reader *reader) {
    static const Field fields[] = {
        {"time", "100.0"}, {"replicas", NULL}, {"seed", NULL}, {NULL, NULL}};
    Model *model = reader->model;
    const Setting *group = setting_member(reader->root, "run");
    Column end = column_of_zero();
    model->replicas = 1;
    if (!read_fields(reader, group, fields) ||
        !read_varying(reader, setting_member(group, "time"), POSITIVE, &end) ||
        !read_int(reader, setting_member(group, "replicas"), 1, MAX_REPLICAS, &model->replicas))
        return false;
    for (int point = 0; point < model->point_count; point++)
        model->points[point].end = column_at(end, point);
    return read_seed(reader, setting_member(group, "seed"));
}
