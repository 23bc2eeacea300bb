#include "app/run_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "app/console.h"
#include "physics/base/names.h"

RunFolder run_folder_at(const char *path) {
    RunFolder folder = {.lock = -1};
    int length = (int)strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    folder.path = arena_format(&folder.arena, "%.*s", length, path);
    folder.checkpoint = arena_format(&folder.arena, "%s/" CHECKPOINT_NAME, folder.path);
    folder.previous_checkpoint =
        arena_format(&folder.arena, "%s/checkpoint.previous.h5", folder.path);
    folder.results = arena_format(&folder.arena, "%s/" RESULTS_NAME, folder.path);
    folder.snapshots = arena_format(&folder.arena, "%s/" SNAPSHOTS_NAME, folder.path);
    folder.lock_path = arena_format(&folder.arena, "%s/.lock", folder.path);
    return folder;
}

void run_folder_free(RunFolder *folder) {
    folder_owner_resign(&folder->owner, folder->lock_path);
    if (folder->lock >= 0)
        close(folder->lock);
    arena_free(&folder->arena);
}

bool path_check_names_run(const char *path, Error *error) {
    if (!path_exists(path))
        return fail_input(error, "%s does not exist. Name the folder that `kmc run` wrote", path);
    if (path_has_ending(path, ".cfg") && !path_is_folder(path))
        return fail_input(error, "%s is a model. Name the folder that `kmc run` wrote", path);
    return true;
}

static bool fail_to_write(const RunFolder *folder, Error *error) {
    return fail_system(error, "cannot write in the folder %s: %s. Choose another with -o",
                       folder->path, strerror(errno));
}

static bool fail_for_owner(const RunFolder *folder, const char *state, Error *error) {
    FolderOwner owner = folder_owner_read(folder->lock_path);
    return fail_system(
        error, "%s %s another run%s%s. Wait for it to end, or choose another folder with -o",
        folder->path, state, *owner.text ? ", " : "", owner.text);
}

bool run_folder_lock(RunFolder *folder, Error *error) {
    if (!path_is_folder(folder->path))
        return fail_input(error, "%s is a file, not a folder. Choose another name with -o",
                          folder->path);
    // The file is never removed: two runs could then hold the locks of two different files.
    folder->lock = open(folder->lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (folder->lock < 0) {
        // A folder that cannot be written needs no lock, and may still give its answer.
        int cause = errno;
        bool is_read_only = access(folder->path, W_OK) != 0;
        errno = cause;
        return is_read_only || fail_to_write(folder, error);
    }
    // Not flock, which GPFS keeps to one node.
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    if (fcntl(folder->lock, F_OFD_SETLK, &whole) == 0)
        return true;
    if (errno != EAGAIN && errno != EACCES) {
        console_problem("cannot lock %s: %s. A later run there would stop this one", folder->path,
                        strerror(errno));
        return true;
    }
    return fail_for_owner(folder, "is in use by", error);
}

bool run_folder_check_owned(const RunFolder *folder, Error *error) {
    return !folder_owner_is_replaced(&folder->owner, folder->lock_path) ||
           fail_for_owner(folder, "has been taken over by", error);
}

bool run_folder_has_checkpoint(const RunFolder *folder) {
    return path_exists(folder->checkpoint) || path_exists(folder->previous_checkpoint);
}

// The previous checkpoint may be from before an extension, whose results must not be cut short.
static void follow_results(const RunFolder *folder, Job *job) {
    Provenance latest;
    Error ignored = {}; // without usable results, the checkpoint's own job is all that is known
    if (provenance_read(folder->results, &job->arena, &latest, &ignored))
        job_extend(job, &latest.source, &ignored);
}

bool run_folder_read_job(RunFolder *folder, Job *job, Error *error) {
    job->is_saved = job_read_checkpoint(job, folder->checkpoint, error);
    if (job->is_saved || error->kind == ERROR_INPUT)
        return job->is_saved;
    job_free(job);
    Error ignored = {}; // the fault in the newer file is the one to report
    if (!job_read_checkpoint(job, folder->previous_checkpoint, &ignored)) {
        if (path_exists(folder->previous_checkpoint))
            error_append(error, "\n%s cannot be used either", folder->previous_checkpoint);
        return false;
    }
    console_problem("%s\nGoing on from the previous checkpoint, %s", error->message,
                    folder->previous_checkpoint);
    folder->uses_previous = true;
    follow_results(folder, job);
    return true;
}

static bool create(RunFolder *folder, Error *error) {
    char *path = arena_format(&folder->arena, "%s/", folder->path);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST)
            return fail_system(error, "cannot create the folder %s: %s. Choose another with -o",
                               path, strerror(errno));
        *slash = '/';
    }
    if (!run_folder_lock(folder, error))
        return false;
    return !run_folder_has_checkpoint(folder) ||
           fail_system(error, "another run has just written %s. Give the command again",
                       folder->path);
}

// The checkpoint goes last, so that a kill half-way leaves a run that is whole.
static bool discard_run(const RunFolder *folder, Error *error) {
    const char *paths[] = {folder->previous_checkpoint, folder->results,
                           folder->keeps_snapshots ? NULL : folder->snapshots, folder->checkpoint};
    for (int i = 0; i < LENGTH(paths); i++)
        if (paths[i] && unlink(paths[i]) != 0 && errno != ENOENT)
            return fail_system(error, "cannot remove %s: %s", paths[i], strerror(errno));
    return true;
}

bool run_folder_prepare(RunFolder *folder, Error *error) {
    if (path_exists(folder->path) && access(folder->path, W_OK) != 0)
        return fail_to_write(folder, error);
    if (folder->lock < 0 && !create(folder, error))
        return false;
    folder->owner = folder_owner_sign(folder->lock_path);
    if (folder->overwrites)
        return discard_run(folder, error);
    // Otherwise the next checkpoint would keep the damaged file, in place of the good one.
    if (folder->uses_previous && rename(folder->previous_checkpoint, folder->checkpoint) != 0)
        return fail_to_write(folder, error);
    return true;
}
