// `initial`: backgrounds and random fills.
#include "physics/model/initial.h"
#include "io/config/sections.h"

static bool read_on(Reader *reader, const Setting *on, Fill *fill) {
    const Lattice *lattice = &reader->model->lattice;
    bool *on_basis = ARENA_NEW(&reader->model->arena, bool, lattice->site_count);
    fill->on_basis = on_basis;
    if (on && on->kind == SETTING_LIST && !read_list(reader, on, 1, lattice->type_count))
        return false;
    for (int i = 0, type = ANY_TYPE; i < (on ? entry_count(on) : 1); i++) {
        if (on && !read_choice(reader, entry_at(on, i), type_choices(reader), &type))
            return false;
        for (int basis = 0; basis < lattice->site_count; basis++)
            on_basis[basis] |= site_has_type(lattice, basis, type);
    }
    return true;
}

static bool read_amount(Reader *reader, const Setting *entry, int index) {
    Model *model = reader->model;
    const Setting *count = setting_member(entry, "count");
    const Setting *amount = count ? count : setting_member(entry, "fraction");
    Fill *fill = &model->fills[index];
    Column column = column_of_zero();
    fill->is_background = !amount;
    if (!read_either(reader, entry, "count", "fraction") ||
        !read_varying(reader, amount, count ? WHOLE(0, MAX_BOX_SITES) : BETWEEN(0, 1), &column))
        return false;
    for (int i = 0; amount && i < model->point_count; i++) {
        Point *point = &model->points[i];
        double whole = count ? 1 : (double)initial_shared_sites(fill, fill, &point->box);
        point->fill_counts[index] = llround(column_at(column, i) * whole);
        int64_t room = initial_room(model, point, index);
        if (point->fill_counts[index] > room)
            return refuse(reader, amount,
                          "asks for %lld sites, but at most %lld background sites are left there; "
                          "lower it, or leave it out to set the background",
                          (long long)point->fill_counts[index], (long long)room) ||
                   fail_at_point(reader, i);
    }
    return true;
}

bool read_initial(Reader *reader) {
    static const Field fields[] = {{"species", "\"A\""}, {"on", NULL},       {"cells", NULL},
                                   {"count", NULL},      {"fraction", NULL}, {NULL, NULL}};
    Model *model = reader->model;
    const Setting *list = setting_member(reader->root, "initial");
    if (!list)
        return true;
    if (!read_list(reader, list, 0, MAX_FILLS) ||
        !spend_values(reader, list, (int64_t)list->count * model->point_count))
        return false;
    model->fills = ARENA_NEW(&model->arena, Fill, list->count);
    model->fill_count = list->count;
    for (int point = 0; point < model->point_count; point++)
        model->points[point].fill_counts = ARENA_NEW(&model->arena, int64_t, list->count);
    for (int i = 0; i < list->count; i++) {
        const Setting *entry = &list->items[i];
        Fill *fill = &model->fills[i];
        fill->origin = entry->origin;
        if (!read_fields(reader, entry, fields) ||
            !read_choice(reader, setting_member(entry, "species"), species_choices(reader),
                         &fill->species) ||
            !check_one_site(reader, setting_member(entry, "species"), fill->species) ||
            !read_on(reader, setting_member(entry, "on"), fill) ||
            !read_cells(reader, setting_member(entry, "cells"), &fill->cells) ||
            !read_amount(reader, entry, i))
            return false;
    }
    return true;
}
