// `processes`.
#include <string.h>

#include "io/config/payload.h"
#include "io/config/step.h"

// A process may not take the name of an earlier step's reverse, nor the other way round.
static bool claim_names(Reader *reader, const Step *step, const char **names) {
    const Model *model = reader->model;
    for (int i = (int)(step->process - model->processes); i < model->process_count; i++) {
        names[i] = model->processes[i].name;
        if (!check_new_name(reader, setting_member(step->entry, "name"), names[i],
                            (Choices){"process", names, i}))
            return false;
    }
    return model->process_count <= MAX_PROCESSES ||
           refuse(reader, step->entry, "a model may have %d processes, reverse steps included",
                  MAX_PROCESSES);
}

static bool read_step(Reader *reader, Step *step) {
    static const Field fields[] = {{"name", "\"adsorption\""},
                                   {"reaction", "\"* -> A\""},
                                   {"rate", "1.0"},
                                   {"reverse_rate", NULL},
                                   {"when", NULL},
                                   {"where", NULL},
                                   {"neighbours", NULL},
                                   {"cells", NULL},
                                   {"gas", NULL},
                                   {"law", NULL},
                                   {"barrier", NULL},
                                   {"proximity", NULL},
                                   GEOMETRY_FIELDS,
                                   PAYLOAD_TEST_FIELDS,
                                   PAYLOAD_STEP_FIELDS,
                                   {NULL, NULL}};
    const Setting *entry = step->entry;
    Process *process = step->process;
    process->origin = entry->origin;
    if (!read_fields(reader, entry, fields) ||
        !read_new_name(reader, setting_member(entry, "name"), (Choices){.noun = "process"},
                       &process->name) ||
        !read_reaction(reader, setting_member(entry, "reaction"), &step->pattern) ||
        !read_geometry(reader, entry, &step->pattern) ||
        !read_payload_step(reader, entry, &step->pattern) ||
        !read_cells(reader, setting_member(entry, "cells"), &process->cells) ||
        !read_rate(reader, step) || !check_once_per_label(reader, entry, process) ||
        !read_gas_changes(reader, entry, process, &step->changes_energy) ||
        !check_atoms(reader, step))
        return false;
    add_field_work(reader, step);
    return read_law(reader, step) && add_reverse(reader, step);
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
    Mechanism mechanism = {.roles = cluster_roles(model, &reader->scratch)};
    if (!read_list(reader, list, 0, MAX_PROCESSES) || !read_law_defaults(reader) ||
        !read_atoms(reader, &mechanism.atoms) || !read_field(reader, &mechanism.field))
        return false;
    model->field = mechanism.field;
    size_t room = 2 * (size_t)list->count; // each step may have a reverse
    const char **names = ARENA_NEW(&reader->scratch, const char *, room);
    model->processes = ARENA_NEW(&model->arena, Process, room);
    reader->process_of_entry = ARENA_NEW(&reader->scratch, const Process *, list->count);
    for (int i = 0; i < list->count; i++) {
        Step step = {.entry = &list->items[i],
                     .mechanism = &mechanism,
                     .process = &model->processes[model->process_count++]};
        reader->process_of_entry[i] = step.process;
        if (!read_step(reader, &step) || !claim_names(reader, &step, names))
            return fail_in_process(reader, step.process);
    }
    return true;
}

bool read_regions(Reader *reader) {
    const Setting *list = setting_member(reader->root, "processes");
    for (int i = 0; i < list->count; i++) {
        const Setting *where = setting_member(&list->items[i], "where");
        const Process *process = reader->process_of_entry[i], *reverse = process->reverse;
        bool has_two_rates = reverse && reverse->rate.first != process->rate.first;
        if (where && (!read_region(reader, where, process->rate) ||
                      (has_two_rates && !read_region(reader, where, reverse->rate))))
            return false;
    }
    return true;
}
