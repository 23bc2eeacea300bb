#include "io/import/zacros/zacros.h"

#include <string.h>
#include <sys/stat.h>

#include "io/import/zacros/study.h"
#include "io/paths.h"

// One of the folder's files is taken too, so that the user learns what to give.
bool zacros_takes(const char *path) {
    const char *ending = strrchr(path, '_');
    return path_is_folder(path) || (ending && !strcmp(ending, "_input.dat"));
}

static bool read_files(Study *study) {
    const struct {
        const char *name;
        const Keyword *grammar;
        Entry **root;
    } files[] = {
        {"simulation", &simulation_file, &study->simulation},
        {"lattice", &lattice_file, &study->lattice},
        {"energetics", &energetics_file, &study->energetics},
        {"mechanism", &mechanism_file, &study->mechanism},
        {"state", &state_file, &study->state},
    };
    Import *import = study->import;
    if (!path_is_folder(import->path))
        return fail_at(import->error, &(Origin){.file = import->path},
                       "a Zacros model is several files; give the folder that holds them");
    const char *slash = import->path[strlen(import->path) - 1] == '/' ? "" : "/";
    for (int i = 0; i < LENGTH(files); i++) {
        const char *path =
            arena_format(study->arena, "%s%s%s_input.dat", import->path, slash, files[i].name);
        struct stat status;
        if (lstat(path, &status) != 0 && files[i].root == &study->state)
            continue;
        if (i == 0 && !path_exists(path))
            return fail_at(import->error, &(Origin){.file = import->path},
                           "is a folder with no simulation_input.dat; give a model's file, or a "
                           "Zacros input folder");
        if (!(*files[i].root = entry_read_file(import, path, files[i].grammar)))
            return false;
    }
    return true;
}

static bool read_all_figures(Study *study) {
    return read_figures(study, study->energetics, &study->clusters) &&
           read_figures(study, study->mechanism, &study->steps) && read_seedings(study);
}

static bool convert_species(Study *study) {
    if (!match_figures(study))
        return false;
    write_species(study);
    write_lines_of(&study->import->model, &study->lattice_text);
    write_lines_of(&study->import->model, &study->species_text);
    return match_figures(study);
}

static bool account_for_rest(Study *study) {
    Import *import = study->import;
    return entry_account_for_rest(import, study->simulation) &&
           entry_account_for_rest(import, study->lattice) &&
           entry_account_for_rest(import, study->energetics) &&
           entry_account_for_rest(import, study->mechanism) &&
           entry_account_for_rest(import, study->state);
}

bool zacros_convert(Import *import) {
    // Each step may use what the earlier ones have read.
    static bool (*const steps[])(Study *) = {
        read_files,       convert_conditions,        convert_lattice,  read_surface_species,
        read_all_figures, convert_species,           convert_clusters, convert_steps,
        convert_state,    convert_stiffness_scaling, convert_run,      account_for_rest,
    };
    if (import->janaf)
        import_skip(import, &(Origin){.file = "--janaf"}, "it applies only to a kmcos model");
    Study study = {.import = import,
                   .arena = import->arena,
                   .lattice_text.arena = import->arena,
                   .species_text.arena = import->arena};
    for (int i = 0; i < LENGTH(steps); i++)
        if (!steps[i](&study))
            return false;
    return true;
}
