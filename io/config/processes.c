// `processes` and `law`.
#include <string.h>

#include "io/config/payload.h"
#include "io/config/sections.h"
#include "physics/model/energy_change.h"
#include "physics/model/payload.h"

enum { NO_LAW = -1 };

static bool read_law(Reader *reader, const Setting *group, int *law) {
    return read_choice(reader, setting_member(group, "law"), (Choices){"law", law_names, LAW_COUNT},
                       law);
}

// Fills Point.values[VALUE_KT] for the first law that needs it.
static bool read_temperature(Reader *reader, const Setting *law) {
    const Model *model = reader->model;
    int index = names_find(model->parameter_names, model->parameter_count, "T");
    if (model->units == UNITS_UNSTATED)
        return refuse(
            reader, law,
            "a law needs `units`; add units = \"physical\" (eV, K) or \"reduced\" (kB = 1)");
    if (index < 0)
        return refuse(reader, law, "this law needs a temperature; add T to `parameters`");
    return read_thermal_energy(reader, index);
}

static bool choose_law(Reader *reader, const Setting *entry, bool changes_energy,
                       Process *process) {
    const Setting *owner = setting_member(entry, "law") ? entry : reader->root;
    int law = NO_LAW;
    if (!read_law(reader, owner, &law))
        return false;
    if (law == NO_LAW && changes_energy)
        return refuse(reader, entry,
                      "\"%s\" can change the energy, so it needs a `law`, its own or a top-level "
                      "one: \"metropolis\", \"glauber\", or \"constant\" to ignore the energy",
                      process->name);
    process->law = law == NO_LAW ? LAW_CONSTANT : (Law)law;
    return process->law == LAW_CONSTANT || read_temperature(reader, setting_member(owner, "law"));
}

static bool read_process(Reader *reader, const Setting *entry, Choices earlier,
                         const ClusterRoles *roles, Process *process) {
    static const Field fields[] = {{"name", "\"adsorption\""},
                                   {"reaction", "\"* -> A\""},
                                   {"rate", "1.0"},
                                   {"when", NULL},
                                   {"neighbours", NULL},
                                   {"cells", NULL},
                                   {"gas", NULL},
                                   {"law", NULL},
                                   GEOMETRY_FIELDS,
                                   PAYLOAD_TEST_FIELDS,
                                   PAYLOAD_STEP_FIELDS,
                                   {NULL, NULL}};
    Pattern pattern = {0};
    bool gas_changes_energy = false;
    process->origin = entry->origin;
    return read_fields(reader, entry, fields) &&
           read_new_name(reader, setting_member(entry, "name"), earlier, &process->name) &&
           read_reaction(reader, setting_member(entry, "reaction"), &pattern) &&
           read_geometry(reader, entry, &pattern) && read_payload_step(reader, entry, &pattern) &&
           read_cells(reader, setting_member(entry, "cells"), &process->cells) &&
           read_rate(reader, entry, &pattern, process) &&
           check_once_per_label(reader, entry, process) &&
           read_gas_changes(reader, entry, process, &gas_changes_energy) &&
           choose_law(reader, entry,
                      gas_changes_energy || process_changes_clusters(process, roles) ||
                          payload_changes_energy(reader->model, process),
                      process);
}

// Adds the process's name to the error, unless it is there, and returns false.
static bool fail_in_process(Reader *reader, const Process *process) {
    if (!process->name)
        return false;
    const char *quoted = arena_format(&reader->scratch, "\"%s\"", process->name);
    if (!strstr(reader->error->message, quoted))
        error_append(reader->error, " (in the process %s)", quoted);
    return false;
}

bool read_processes(Reader *reader) {
    Model *model = reader->model;
    const Setting *list = setting_member(reader->root, "processes");
    int default_law; // checked here even if every process has its own
    if (!read_list(reader, list, 0, MAX_PROCESSES) || !read_law(reader, reader->root, &default_law))
        return false;
    ClusterRoles roles = cluster_roles(model, &reader->scratch);
    const char **names = ARENA_NEW(&reader->scratch, const char *, list->count);
    model->processes = ARENA_NEW(&model->arena, Process, list->count);
    model->process_count = list->count;
    for (int i = 0; i < list->count; i++) {
        if (!read_process(reader, &list->items[i], (Choices){"process", names, i}, &roles,
                          &model->processes[i]))
            return fail_in_process(reader, &model->processes[i]);
        names[i] = model->processes[i].name;
    }
    return true;
}
