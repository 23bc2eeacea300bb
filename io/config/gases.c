// `gases`, and the `gas` of a process.
#include "io/config/sections.h"

static Choices gas_choices(const Reader *reader) {
    return (Choices){"gas", reader->model->gas_names, reader->model->gas_count};
}

bool read_gases(Reader *reader) {
    static const Field fields[] = {
        {"name", "\"CO\""}, {"energy", NULL}, {"mass", NULL}, {NULL, NULL}};
    Model *model = reader->model;
    const Setting *list = setting_member(reader->root, "gases");
    if (!list || !read_list(reader, list, 0, MAX_GASES))
        return !list;
    reader->gas_energies = ARENA_NEW(&reader->scratch, Column, list->count);
    for (int i = 0; i < list->count; i++) {
        const Setting *entry = &list->items[i];
        const char *name = NULL;
        Column mass;
        reader->gas_energies[i] = column_of_zero();
        if (!read_fields(reader, entry, fields) ||
            !read_new_name(reader, setting_member(entry, "name"), gas_choices(reader), &name) ||
            !read_varying(reader, setting_member(entry, "energy"), ANY_NUMBER,
                          &reader->gas_energies[i]) ||
            !read_varying(reader, setting_member(entry, "mass"), POSITIVE, &mass))
            return false;
        ARENA_APPEND(&model->arena, model->gas_names, model->gas_count, name);
    }
    return true;
}

// Without a `gases` list, naming a gas declares it.
static bool find_gas(Reader *reader, const Setting *member, int *gas) {
    Model *model = reader->model;
    if (!reader->gas_energies && names_find(model->gas_names, model->gas_count, member->name) < 0) {
        if (model->gas_count == MAX_GASES)
            return refuse(reader, member, "a model may have %d gases", MAX_GASES);
        if (!check_new_name(reader, member, member->name, gas_choices(reader)))
            return false;
        ARENA_APPEND(&model->arena, model->gas_names, model->gas_count, member->name);
    }
    if (find_choice(reader, member, member->name, gas_choices(reader), gas))
        return true;
    error_append(reader->error, " (a `gases` list must hold every gas)");
    return false;
}

static bool sum_energies(Reader *reader, const Setting *group, const Process *process,
                         Column *column, bool *changes_energy) {
    bool varies = false;
    for (int i = 0; i < process->gas_count; i++)
        varies |= reader->gas_energies[process->gases[i].gas].varies;
    int count = varies ? reader->model->point_count : 1;
    if (!spend_values(reader, group, count))
        return false;
    double *sums = ARENA_NEW(&reader->scratch, double, count);
    *column = (Column){sums, 1, varies};
    for (int point = 0; point < count; point++) {
        for (int i = 0; i < process->gas_count; i++)
            sums[point] += process->gases[i].amount *
                           column_at(reader->gas_energies[process->gases[i].gas], point);
        if (!isfinite(sums[point]))
            return refuse(reader, group, "the gases' energies overflow; make them smaller");
        *changes_energy |= sums[point] != 0;
    }
    return true;
}

bool read_gas_changes(Reader *reader, const Setting *entry, Process *process,
                      bool *changes_energy) {
    const Setting *group = setting_member(entry, "gas");
    if (!read_kind(reader, group, SETTING_GROUP))
        return false;
    process->gas_count = group ? group->count : 0;
    process->gases = ARENA_NEW(&reader->model->arena, GasChange, process->gas_count);
    for (int i = 0; group && i < group->count; i++)
        if (!find_gas(reader, &group->items[i], &process->gases[i].gas) ||
            !read_constant(reader, &group->items[i], ANY_NUMBER, &process->gases[i].amount))
            return false;
    Column energy = column_of_zero();
    ValueTable table;
    if ((group && reader->gas_energies &&
         !sum_energies(reader, group, process, &energy, changes_energy)) ||
        !add_column(reader, entry, energy, &table))
        return false;
    if (*changes_energy)
        ARENA_APPEND(&reader->model->arena, process->gas_energy.terms, process->gas_energy.count,
                     (WeightedValue){table.first, 1});
    return true;
}
