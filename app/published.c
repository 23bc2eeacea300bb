#include "app/published.h"

#include "app/job_difference.h"

static bool read_from_folder(const char *path, Results *results, Error *error) {
    RunFolder folder = run_folder_at(path);
    bool has_checkpoint = run_folder_has_checkpoint(&folder);
    bool ok =
        has_checkpoint || path_exists(folder.results)
            ? results_read(folder.results, results, error)
            : fail_input(error, "%s holds no results. They appear with a run's first checkpoint",
                         folder.path);
    if (!ok && has_checkpoint)
        error_append(error, "\n`kmc restart` on this folder writes the results again");
    run_folder_free(&folder);
    return ok;
}

Outcome print_published(const char *path, void (*print)(FILE *, const Results *), Error *error) {
    Results results = {0};
    bool ok = path_check_names_run(path, error) &&
              (path_is_folder(path) ? read_from_folder(path, &results, error)
                                    : results_read(path, &results, error));
    if (ok)
        print(stdout, &results);
    results_free(&results);
    return ok ? OUTCOME_FINISHED : OUTCOME_FAILED;
}

bool published_are_final(const RunFolder *folder, Job *job, Results *results) {
    Provenance provenance;
    SettingDifference difference;
    Error ignored = {0};
    return provenance_read(folder->results, &job->arena, &provenance, &ignored) &&
           jobs_compare(&provenance, job, &job->arena, &difference, &ignored) && !difference.path &&
           results_read(folder->results, results, &ignored) &&
           !memchr(results->statuses, STATUS_UNFINISHED, (size_t)results->point_count) &&
           results_verify(folder->results, &ignored);
}
