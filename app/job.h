// A job is a model after overrides, with its method and its seed; and its state, once it has one.
#ifndef KMC_APP_JOB_H
#define KMC_APP_JOB_H

#include "app/options.h"
#include "io/hdf5/run_files.h"

// Zeroed at first. The caller frees it, also after a failure.
typedef struct {
    Arena arena; // owns the strings of the provenance, and the Model itself
    Provenance provenance;
    Method method;
    Model *model;
    Ensemble ensemble; // its model is NULL until the job is started or read
    // The checkpoint, while the lattices are only there. It stays open, since a run may replace it.
    File *read_from;
    const char *earlier_snapshots;  // the path beside the checkpoint that it came from, or NULL
    struct Processor *holder;       // of the lattices, or NULL; see Ensemble
    EngineProgress holder_progress; // its launches
    bool is_restart;                // its state comes from a checkpoint
    bool is_saved;                  // the checkpoint in the job's folder holds this very state
} Job;

// Reads the model that the command line names, and refuses it if it cannot run. Draws a seed if
// the model states none.
bool job_read_model(Job *job, const Options *options, Error *error);
// The same for a model whose path and text are in the provenance already.
bool job_take_source(Job *job, const Options *options, Error *error);
// From the source in its provenance.
bool job_load_model(Job *job, Error *error);
// Checks the whole file, but leaves the lattices in it, since their place depends on the device.
bool job_read_checkpoint(Job *job, const char *path, Error *error);
// Reads the lattices of a job that came from a checkpoint, or else puts the state at time zero.
// They go where the plan says. A worker that is to be sent replicas only makes room for them.
bool job_place(Job *job, const Plan *plan, const EngineOptions *options, Error *error);
// Makes `longer` the job's source. It may differ only in a later run.time or run.events, and in
// run.precision.
bool job_extend(Job *job, const ModelSource *longer, Error *error);
bool job_is_finished(const Job *job);
void job_free(Job *job);

// A copy of `source` with more overrides. It borrows the strings.
ModelSource source_with_overrides(const ModelSource *source, const char *const *overrides,
                                  int count, Arena *arena);

#endif
