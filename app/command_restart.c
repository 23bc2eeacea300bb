#include <libgen.h>

#include "app/claim.h"
#include "app/execute.h"

static bool read_folder(RunFolder *folder, Job *job, Error *error) {
    if (!run_folder_has_checkpoint(folder))
        return fail_input(error, "%s holds no checkpoint. Start a run with `kmc run`",
                          folder->path);
    return run_folder_read_job(folder, job, error);
}

static bool read_elsewhere(const char *path, Job *job, Error *error) {
    RunFolder source = run_folder_at(path);
    bool ok = path_is_folder(path) ? read_folder(&source, job, error)
                                   : job_read_checkpoint(job, path, error);
    job->is_saved = false;
    run_folder_free(&source);
    return ok;
}

static bool apply_options(Job *job, const Options *options, Error *error) {
    if (options->has_method && options->method != job->method)
        return fail_input(error,
                          "--method: the run was started with %s, and a restart cannot change "
                          "that. Leave the option out",
                          job->provenance.method);
    ModelSource source = source_with_overrides(&job->provenance.source, options->overrides,
                                               options->override_count, &job->arena);
    return job_extend(job, &source, error);
}

static bool take_up(RunFolder *folder, Job *job, const Options *options, Error *error) {
    const char *path = options->operand;
    if (!path_check_names_run(path, error))
        return false;
    if (path_is_same(path, folder->path) || path_is_same(path, folder->checkpoint) ||
        path_is_same(path, folder->previous_checkpoint))
        return (!run_folder_has_checkpoint(folder) || run_folder_lock(folder, error)) &&
               read_folder(folder, job, error) && apply_options(job, options, error);
    return read_elsewhere(path, job, error) && apply_options(job, options, error) &&
           claim_folder(folder, job, options->overwrite, error);
}

static const char *folder_of(const char *path, Arena *arena) {
    return path_is_folder(path) ? path : dirname(arena_format(arena, "%s", path));
}

Outcome command_restart(const Options *options, Error *error) {
    Arena arena = {};
    Job job = {};
    RunFolder folder =
        run_folder_at(options->folder ? options->folder : folder_of(options->operand, &arena));
    Outcome outcome = take_up(&folder, &job, options, error)
                          ? execute(&job, &folder, options, error)
                          : OUTCOME_FAILED;
    run_folder_free(&folder);
    job_free(&job);
    arena_free(&arena);
    return outcome;
}
