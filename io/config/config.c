#include "io/config/config.h"

#include <inttypes.h>
#include <string.h>

#include "io/config/payload.h"
#include "io/config/sections.h"
#include "physics/model/box_fit.h"
#include "physics/random/random.h"

static const Field top_level[] = {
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
    {"processes", "({ name = \"adsorption\"; reaction = \"* -> A\"; rate = 1.0; })"},
    {"initial", NULL},
    {"run", "{ time = 100.0; }"},
    {"sweep", NULL},
    {"output", NULL},
    {"observe", NULL},
    {NULL, NULL},
};

bool is_top_level_setting(const char *name) {
    for (const Field *field = top_level; field->name; field++)
        if (!strcmp(field->name, name))
            return true;
    return false;
}

bool config_read_file(const char *path, Arena *arena, ModelSource *source, Error *error) {
    const char *text = load_text_file(path, arena, error);
    if (!text)
        return false;
    if (strlen(text) > MAX_FILE_BYTES)
        return fail_at(error, &(Origin){.file = path},
                       "is larger than the limit of %d MiB for a model", MAX_FILE_BYTES >> 20);
    source->files = ARENA_NEW(arena, FileStore, 1);
    source->files->arena = arena;
    source->path = path;
    source->text = text;
    return true;
}

static bool build_tree(const ModelSource *source, Arena *arena, Setting *root, Error *error) {
    const char *file = arena_format(arena, "%s", source->path ? source->path : "model");
    if (!setting_parse(source->text, file, arena, root, error))
        return false;
    for (int i = 0; i < source->override_count; i++)
        if (!setting_override(root, source->overrides[i], arena, error))
            return false;
    setting_finish(root, arena);
    return true;
}

// Line ends do not count.
static uint64_t text_digest(const char *text) {
    uint64_t digest = 0, word = 0;
    for (int bytes = 0; *text; text++) {
        if (*text == '\r')
            continue;
        word = word << 8 | (unsigned char)*text;
        if (++bytes % 8 == 0)
            digest = random_block(digest, word, 0).first;
    }
    return random_block(digest, word, 1).first;
}

const char *config_canonical(const ModelSource *source, Arena *arena, Error *error) {
    Setting root;
    if (!build_tree(source, arena, &root, error))
        return NULL;
    const char *listing = setting_listing(&root, arena);
    for (int i = 0; source->files && i < source->files->count; i++) {
        const NamedFile *file = &source->files->items[i];
        const char *slash = strrchr(file->path, '/');
        listing = arena_format(arena, "%sthe checksum of %s = %016" PRIx64 "\n", listing,
                               slash ? slash + 1 : file->path, text_digest(file->text));
    }
    return listing;
}

static bool read_top_level(Reader *reader) {
    static const char *const names[] = {"reduced", "physical"};
    int choice = -1;
    if (!read_fields(reader, reader->root, top_level) ||
        !read_choice(reader, setting_member(reader->root, "units"),
                     (Choices){"units", names, LENGTH(names)}, &choice))
        return false;
    reader->model->units = choice < 0 ? UNITS_UNSTATED : choice ? UNITS_PHYSICAL : UNITS_REDUCED;
    return true;
}

static bool reserve_temperature(Reader *reader) {
    ValueTable first;
    return add_column(reader, reader->root, column_of_zero(), &first);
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

static void gather_values(Reader *reader) {
    Model *model = reader->model;
    double *next =
        ARENA_NEW(&model->arena, double, (size_t)model->point_count *(size_t)model->value_count);
    model->values = next;
    for (int point = 0; point < model->point_count; point++) {
        model->points[point].values = next;
        for (int i = 0; i < reader->column_count; i++) {
            const Column *column = &reader->columns[i];
            size_t length = (size_t)column->length;
            memcpy(next, column->values + (column->varies ? (size_t)point * length : 0),
                   length * sizeof *next);
            next += length;
        }
    }
}

bool config_load(const ModelSource *source, Model *model, Error *error) {
    // Each step may use what the earlier ones have read.
    static bool (*const steps[])(Reader *) = {
        read_top_level,
        read_parameters,
        read_sweep,
        reserve_temperature,
        read_species,
        read_lattice,
        read_payload,
        read_charges,
        read_gases,
        read_interactions,
        read_processes,
        check_boxes,
        read_initial,
        read_run,
        read_output,
        read_observe,
        check_parameters_used,
    };
    *model = (Model){.stage_count = 1};
    Setting root;
    Reader reader = {.model = model, .error = error, .source = source, .root = &root};
    bool done = build_tree(source, &model->arena, &root, error);
    for (int i = 0; done && i < LENGTH(steps); i++)
        done = steps[i](&reader);
    if (done)
        gather_values(&reader);
    for (int i = 0; reader.parameters && i < model->parameter_count; i++)
        expression_free(reader.parameters[i].expression);
    expander_free(&reader.expander);
    arena_free(&reader.scratch);
    return done;
}
