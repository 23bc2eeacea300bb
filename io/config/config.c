#include "io/config/config.h"

#include <string.h>

#include "io/config/include.h"
#include "io/config/payload.h"
#include "io/config/sections.h"
#include "physics/model/box_fit.h"

static const Field top_level[] = {
    {"include", NULL},
    {"units", NULL},
    {"parameters", NULL},
    {"lattice", "{ type = \"square\"; size = [64, 64]; }"},
    {"species", "[\"*\", \"A\"]"},
    {"labels", NULL},
    {"heights", NULL},
    {"gases", NULL},
    {"interactions", NULL},
    {"coulomb", NULL},
    {"field", NULL},
    {"law", NULL},
    {"empty", NULL},
    {"each_ordering", NULL},
    {"processes", "({ name = \"adsorption\"; reaction = \"* -> A\"; rate = 1.0; })"},
    {"initial", NULL},
    {"stages", NULL},
    {"run", NULL},
    {"sweep", NULL},
    {"output", NULL},
    {"structure", NULL},
    {"snapshots", NULL},
    {"observe", NULL},
    {"analysis", NULL},
    {"acceleration", NULL},
    {NULL, NULL},
};

bool is_top_level_setting(const char *name) {
    for (const Field *field = top_level; field->name; field++)
        if (!strcmp(field->name, name))
            return true;
    return false;
}

bool config_read_file(const char *path, Arena *arena, ModelSource *source, Error *error) {
    const char *text = load_text_file(path, MAX_FILE_BYTES, arena, error);
    if (!text)
        return false;
    source->files = ARENA_NEW(arena, FileStore, 1);
    source->files->arena = arena;
    source->path = path;
    source->text = text;
    return true;
}

bool settings_of_source(const ModelSource *source, Arena *arena, Setting *root, Error *error) {
    if (!setting_parse_with_includes(source, arena, root, error))
        return false;
    for (int i = 0; i < source->override_count; i++)
        if (!setting_override(root, source->overrides[i], arena, error))
            return false;
    setting_finish(root, arena);
    return true;
}

static bool read_top_level(Reader *reader) {
    static const char *const names[] = {"reduced", "physical"};
    int choice = -1;
    const Setting *include = setting_member(reader->root, "include");
    if (include)
        return refuse(reader, include, "only a file can include another; edit the model");
    if (!read_fields(reader, reader->root, top_level) ||
        !read_choice(reader, setting_member(reader->root, "units"),
                     (Choices){"units", names, LENGTH(names)}, &choice))
        return false;
    reader->model->units = choice < 0 ? UNITS_UNSTATED : choice ? UNITS_PHYSICAL : UNITS_REDUCED;
    return true;
}

static bool check_boxes(Reader *reader) {
    const Model *model = reader->model;
    for (int i = 0; i < model->point_count; i++) {
        const Box *box = &model->points[i].box;
        if ((i == 0 || memcmp(box->size, model->points[i - 1].box.size, sizeof box->size) != 0) &&
            !box_check_patterns(box, model, reader->error))
            return false;
    }
    return true;
}

bool config_load(const ModelSource *source, Model *model, Error *error) {
    // Each step may use what the earlier ones have read.
    static bool (*const steps[])(Reader *) = {
        read_top_level,
        declare_stages,
        read_parameters,
        declare_analysis,
        declare_acceleration,
        read_sweep,
        read_stages,
        reserve_thermal_energy,
        read_species,
        read_lattice,
        read_molecules,
        read_payload,
        read_charges,
        read_gases,
        read_interactions,
        read_processes,
        read_regions,
        check_boxes,
        read_initial,
        read_run,
        read_separations,
        read_output,
        read_structure,
        read_snapshots,
        read_observe,
        check_parameters_used,
        add_changing_parameters,
        gather_values,
        switch_processes_off,
        read_analysis,
        gather_formulas,
        check_changing_values,
        read_accelerated_steps,
    };
    *model = (Model){.stage_count = 1};
    Setting root;
    Reader reader = {.model = model, .error = error, .source = source, .root = &root};
    bool done = settings_of_source(source, &model->arena, &root, error);
    for (int i = 0; done && i < LENGTH(steps); i++)
        done = steps[i](&reader);
    model->cache = ARENA_NEW(&model->arena, CompileCache, 1);
    free_parameters(&reader);
    expander_free(&reader.expander);
    arena_free(&reader.scratch);
    return done;
}
