// One entry of `neighbours`.
#include "io/config/sections.h"

bool read_count(Reader *reader, const Setting *group, int site_count, CountRule *count) {
    static const Field fields[] = {{"species", "\"A\""}, {"shell", NULL}, {"distance", NULL},
                                   {"around", NULL},     {"on", NULL},    {NULL, NULL}};
    *count = (CountRule){.origin = group->origin, .type = ANY_TYPE};
    const Setting *around = setting_member(group, "around");
    if (!read_fields(reader, group, fields) ||
        !read_species_set(reader, setting_member(group, "species"), &count->species) ||
        !read_choice(reader, setting_member(group, "on"), type_choices(reader), &count->type) ||
        !read_separation(reader, group, &count->separation) ||
        (around && around->kind == SETTING_LIST && !read_list(reader, around, 1, site_count)))
        return false;
    count->around = around ? 0 : 1;
    for (int i = 0, position = 1; i < entry_count(around); i++) {
        if (!read_int(reader, entry_at(around, i), 1, site_count, &position))
            return false;
        count->around |= (uint64_t)1 << (position - 1);
    }
    return true;
}
