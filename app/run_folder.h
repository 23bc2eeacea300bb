// The folder of a run: its lock, its checkpoints and its results.
#ifndef KMC_APP_RUN_FOLDER_H
#define KMC_APP_RUN_FOLDER_H

#include "app/folder_owner.h"
#include "app/job.h"
#include "io/paths.h"

typedef struct {
    Arena arena; // owns the paths
    const char *path, *checkpoint, *previous_checkpoint, *results, *snapshots, *lock_path;
    FolderOwner owner;     // this run, once it has begun to write
    int lock;              // a file descriptor, or -1
    bool uses_previous;    // the checkpoint is unusable, and the state came from the one before it
    bool has_only_results; // those of the job, finished, whose checkpoint was deleted
    bool overwrites;       // any run in it is to be discarded
    bool keeps_snapshots;  // even so, as they lie beside the checkpoint that the job came from
} RunFolder;

// Touches no file.
RunFolder run_folder_at(const char *path);
// Also gives up the lock.
void run_folder_free(RunFolder *folder);

// Refuses a path that is missing, or that names a model, where a run's folder or file is wanted.
bool path_check_names_run(const char *path, Error *error);

// Keeps other runs out of a folder that exists.
bool run_folder_lock(RunFolder *folder, Error *error);
// Fails if a later run has got past the lock. Call it before each write.
bool run_folder_check_owned(const RunFolder *folder, Error *error);
bool run_folder_has_checkpoint(const RunFolder *folder);
// Falls back to the previous checkpoint, and says so.
bool run_folder_read_job(RunFolder *folder, Job *job, Error *error);

// Creates and locks the folder if need be, and makes it ready for writing. Nothing before this call
// changes a file of a run.
bool run_folder_prepare(RunFolder *folder, Error *error);

#endif
