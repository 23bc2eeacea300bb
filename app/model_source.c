#include "app/model_source.h"

#include <limits.h>
#include <stdlib.h>

#include "app/console.h"
#include "io/import/import.h"
#include "io/paths.h"

bool model_source_import(const Options *options, Arena *arena, ModelSource *source, Error *error) {
    Import import = {
        .path = options->operand, .janaf = options->janaf, .arena = arena, .error = error};
    if (!import_model(&import, source))
        return false;
    for (int i = 0; i < import.remark_count; i++)
        console_note("%s", import.remarks[i]);
    return true;
}

bool model_source_read(const Options *options, Arena *arena, ModelSource *source, Error *error) {
    if (importer_of(options->operand))
        return model_source_import(options, arena, source, error);
    if (options->janaf)
        return fail_at(error, &(Origin){.file = "--janaf"},
                       "applies only to a kmcos model; leave it out");
    return config_read_file(options->operand, arena, source, error);
}

const char *model_name(const char *path, Arena *arena) {
    char resolved[PATH_MAX]; // for a folder such as "." or "model/"
    bool is_folder = path_is_folder(path) && realpath(path, resolved);
    const char *name = path_last_name(is_folder ? resolved : path), *dot = strrchr(name, '.');
    size_t length = !is_folder && dot && dot > name ? (size_t)(dot - name) : strlen(name);
    return arena_format(arena, "%.*s", (int)length, name);
}
