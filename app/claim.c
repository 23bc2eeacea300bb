#include "app/claim.h"

#include "app/job_difference.h"
#include "app/published.h"

static const char REMEDY[] = "Choose another folder with -o, or discard that run with --overwrite";

static bool check_same_job(const RunFolder *folder, Job *stored, const Job *wanted, Error *error) {
    SettingDifference difference;
    if (!jobs_compare(&stored->provenance, wanted, &stored->arena, &difference, error))
        return false;
    if (!difference.path)
        return true;
    error_set(error, ERROR_INPUT, NULL, "%s holds another job: %s is %s there, and %s here\n%s",
              folder->path, difference.path, difference.before, difference.after, REMEDY);
    if (difference.is_only_length)
        error_append(error, ". To extend it, use `kmc restart` with --set %s=...", difference.path);
    return false;
}

static bool resume(RunFolder *folder, Job *job, Error *error) {
    Job stored = {};
    bool is_read = run_folder_read_job(folder, &stored, error);
    if (!is_read)
        error_append(error, "\n%s", REMEDY);
    if (!is_read || !check_same_job(folder, &stored, job, error)) {
        job_free(&stored);
        return false;
    }
    job_free(job);
    *job = stored;
    return true;
}

bool claim_folder(RunFolder *folder, Job *job, bool overwrite, Error *error) {
    if (!path_exists(folder->path))
        return true;
    if (!run_folder_lock(folder, error))
        return false;
    folder->overwrites = overwrite;
    folder->keeps_snapshots = job->model->snapshots.replica_count && job->earlier_snapshots &&
                              path_is_same(job->earlier_snapshots, folder->snapshots);
    if (overwrite)
        return true;
    if (run_folder_has_checkpoint(folder))
        return resume(folder, job, error);
    if (!path_exists(folder->results))
        return true;
    Results results = {};
    folder->has_only_results = published_are_final(folder, job, &results);
    results_free(&results);
    return folder->has_only_results ||
           fail_input(error,
                      "%s holds the results of another or an unfinished run, and no checkpoint. "
                      "`kmc summary` and `kmc "
                      "table` print them\n%s",
                      folder->path, REMEDY);
}
