#include "app/published.h"

#include "app/job_difference.h"

static void suggest_restart(const char *path, Error *error) {
    RunFolder folder = run_folder_at(path);
    if (run_folder_has_checkpoint(&folder))
        error_append(error, "\n`kmc restart` on this folder writes the results again");
    run_folder_free(&folder);
}

const char *published_path(const char *path, Arena *arena, Error *error) {
    if (!path_check_names_run(path, error))
        return NULL;
    if (!path_is_folder(path))
        return path;
    RunFolder folder = run_folder_at(path);
    bool has_run = run_folder_has_checkpoint(&folder) || path_exists(folder.results);
    const char *results = has_run ? arena_format(arena, "%s", folder.results) : NULL;
    if (!has_run)
        error_set(error, ERROR_INPUT, NULL,
                  "%s holds no results. They appear with a run's first checkpoint", folder.path);
    run_folder_free(&folder);
    return results;
}

Outcome print_published(const char *path, void (*print)(FILE *, const Results *), Error *error) {
    Arena arena = {};
    Results results = {};
    const char *results_path = published_path(path, &arena, error);
    bool ok = results_path && results_read(results_path, &results, error);
    if (ok)
        print(stdout, &results);
    else
        suggest_restart(path, error);
    results_free(&results);
    arena_free(&arena);
    return ok ? OUTCOME_FINISHED : OUTCOME_FAILED;
}

bool published_are_final(const RunFolder *folder, Job *job, Results *results) {
    Provenance provenance;
    SettingDifference difference;
    Error ignored = {};
    return provenance_read(folder->results, &job->arena, &provenance, &ignored) &&
           jobs_compare(&provenance, job, &job->arena, &difference, &ignored) && !difference.path &&
           results_read(folder->results, results, &ignored) &&
           !memchr(results->statuses, STATUS_UNFINISHED, (size_t)results->point_count) &&
           results_verify(folder->results, &ignored);
}
