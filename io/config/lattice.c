// `lattice`: the crystal, and the box of each sweep point.
#include "io/config/sections.h"
#include "physics/lattice/presets.h"

// Lengths in any unit fit, and their products neither overflow nor vanish.
static const double LONGEST = 1e30, SHORTEST = 1e-30;

static bool assign_type(Reader *reader, const Setting *setting, const char *name, BasisSite *site) {
    Lattice *lattice = &reader->model->lattice;
    site->type = names_find(lattice->type_names, lattice->type_count, name);
    if (site->type >= 0)
        return true;
    if (!check_new_name(reader, setting, name, type_choices(reader)))
        return false;
    site->type = lattice->type_count;
    ARENA_APPEND(&reader->model->arena, lattice->type_names, lattice->type_count, name);
    return true;
}

static bool read_preset(Reader *reader, const Setting *group) {
    const char *names[PRESET_COUNT];
    for (int i = 0; i < PRESET_COUNT; i++)
        names[i] = preset_name(i);
    int preset = 0;
    double edge = 1;
    if (!read_choice(reader, setting_member(group, "type"),
                     (Choices){"lattice type", names, PRESET_COUNT}, &preset) ||
        !read_constant(reader, setting_member(group, "constant"), BETWEEN(SHORTEST, LONGEST),
                       &edge))
        return false;
    Lattice *lattice = &reader->model->lattice;
    *lattice = preset_lattice(preset, edge, &reader->model->arena);
    const char **site_names = ARENA_NEW(&reader->scratch, const char *, lattice->site_count);
    for (int i = 0; i < lattice->site_count; i++)
        site_names[i] = lattice->sites[i].name;
    reader->basis_sites = (Choices){"site", site_names, lattice->site_count};
    const Setting *types = setting_member(group, "types");
    if (!types)
        return assign_type(reader, group, "site", &lattice->sites[0]);
    if (!read_list(reader, types, lattice->site_count, lattice->site_count))
        return false;
    for (int i = 0; i < types->count; i++)
        if (!read_kind(reader, &types->items[i], SETTING_STRING) ||
            !assign_type(reader, &types->items[i], types->items[i].text, &lattice->sites[i]))
            return false;
    return true;
}

// One entry an axis. In one dimension the brackets may be left out.
static bool read_per_axis(Reader *reader, const Setting *setting) {
    int dimensions = reader->model->lattice.dimensions;
    return entry_count(setting) == dimensions ||
           refuse(reader, setting, "needs a list of %d, one for each axis of the lattice",
                  dimensions);
}

static bool read_vector(Reader *reader, const Setting *setting, double limit, double vector[3]) {
    if (!read_per_axis(reader, setting))
        return false;
    for (int i = 0; i < entry_count(setting); i++)
        if (!read_constant(reader, entry_at(setting, i), BETWEEN(-limit, limit), &vector[i]))
            return false;
    return true;
}

static bool read_sites(Reader *reader, const Setting *list) {
    static const Field fields[] = {
        {"name", "\"a\""}, {"position", "[0.5, 0.5]"}, {"type", NULL}, {NULL, NULL}};
    if (!read_list(reader, list, 1, MAX_BASIS_SITES))
        return false;
    Lattice *lattice = &reader->model->lattice;
    lattice->site_count = list->count;
    lattice->sites = ARENA_NEW(&reader->model->arena, BasisSite, list->count);
    const char **names = ARENA_NEW(&reader->scratch, const char *, list->count);
    for (int i = 0; i < list->count; i++) {
        const Setting *entry = &list->items[i], *name = setting_member(entry, "name");
        const Setting *type = setting_member(entry, "type") ? setting_member(entry, "type") : name;
        BasisSite *site = &lattice->sites[i];
        if (!read_fields(reader, entry, fields) ||
            !read_new_name(reader, name, (Choices){"site", names, i}, &names[i]) ||
            !read_kind(reader, type, SETTING_STRING) ||
            !assign_type(reader, type, type->text, site) ||
            !read_vector(reader, setting_member(entry, "position"), MAX_REACH, site->position))
            return false;
        site->name = names[i];
    }
    reader->basis_sites = (Choices){"site", names, list->count};
    return true;
}

static bool read_custom(Reader *reader, const Setting *group) {
    const Setting *cell = setting_member(group, "cell"), *sites = setting_member(group, "sites");
    if (!cell || !sites)
        return refuse(reader, group,
                      "needs a `type`, as in type = \"square\"; or both `cell` and `sites`");
    if (!read_either(reader, group, "cell", "constant") ||
        !read_either(reader, group, "sites", "types") || !read_list(reader, cell, 1, 3))
        return false;
    Lattice *lattice = &reader->model->lattice;
    lattice->dimensions = cell->count;
    for (int i = 0; i < cell->count; i++) {
        if (!read_vector(reader, &cell->items[i], LONGEST, lattice->cell[i]))
            return false;
        if (vector_length(lattice->cell[i]) < SHORTEST)
            return refuse(reader, &cell->items[i], "has no length; give it one");
    }
    if (lattice_is_flat(lattice))
        return refuse(reader, cell, "the cell is flat; no vector may lie along the others");
    return read_sites(reader, sites);
}

static bool read_boxes(Reader *reader, const Setting *group) {
    Model *model = reader->model;
    const Setting *size = setting_member(group, "size");
    const Setting *periodic = setting_member(group, "periodic");
    if (!read_per_axis(reader, size) ||
        (periodic && periodic->kind == SETTING_LIST && !read_per_axis(reader, periodic)))
        return false;
    model->size_origin = size->origin;
    Box box = {{1, 1, 1}, {true, true, true}, model->lattice.site_count};
    int dimensions = model->lattice.dimensions;
    Column edges[3] = {0};
    for (int axis = 0; axis < dimensions; axis++)
        if (!read_varying(reader, entry_at(size, axis), WHOLE(1, MAX_BOX_EDGE), &edges[axis]) ||
            (periodic && !read_boolean(reader, entry_at(periodic, axis), &box.periodic[axis])))
            return false;
    for (int point = 0; point < model->point_count; point++) {
        double sites = box.basis_count;
        for (int axis = 0; axis < dimensions; axis++) {
            box.size[axis] = (int32_t)column_at(edges[axis], point);
            sites *= box.size[axis];
        }
        if (sites > MAX_BOX_SITES)
            return refuse(reader, size,
                          "%.3g sites fit in no machine's memory; the limit is %.3g, so make the "
                          "box smaller",
                          sites, MAX_BOX_SITES);
        model->points[point].box = box;
    }
    return true;
}

bool read_lattice(Reader *reader) {
    static const Field fields[] = {{"type", NULL},     {"constant", NULL}, {"types", NULL},
                                   {"cell", NULL},     {"sites", NULL},    {"size", "[64, 64]"},
                                   {"periodic", NULL}, {NULL, NULL}};
    const Setting *group = setting_member(reader->root, "lattice");
    return read_fields(reader, group, fields) && read_either(reader, group, "type", "cell") &&
           read_either(reader, group, "type", "sites") &&
           (setting_member(group, "type") ? read_preset : read_custom)(reader, group) &&
           expander_init(&reader->expander, &reader->model->lattice, &group->origin,
                         reader->error) &&
           read_boxes(reader, group);
}
