// Writes the snapshots of a run.
//
// New frames go to a draft as they come. Publishing copies the earlier ones into it, still
// compressed, and puts it in place of the old file. That comes before each checkpoint, so the file
// has every frame that the checkpoint has passed. A restart takes the later ones again.
#ifndef KMC_HDF5_SNAPSHOTS_H
#define KMC_HDF5_SNAPSHOTS_H

#include "io/hdf5/final_lattice.h"
#include "io/hdf5/run_files.h"
#include "io/hdf5/site_variables.h"

// The caller sets the members down to `earlier_is_foreign`, and leaves the rest zero.
typedef struct SnapshotWriter {
    FrameSink sink; // its function is snapshots_take
    const Provenance *provenance;
    const Ensemble *ensemble;
    const char *path;
    const char *earlier_path; // of the frames from before a restart, or NULL
    bool earlier_is_foreign;  // that file is of another job, so it gives no frame
    bool has_draft, has_published;
    File draft;
    Axis axes[3]; // point, replica and frame
    LatticeAxes lattice_axes;
    SiteVariables variables;
    double *times; // [point][replica][frame] in the draft, or NAN
} SnapshotWriter;

bool snapshots_take(FrameSink *sink, const StoredLattice *lattice, int64_t replica, int64_t frame,
                    Error *error);

// What a publication gathers beside the draft and the earlier file, and what it could not find.
typedef struct {
    const char *const *parts; // files that other writers have published
    int part_count;
    int64_t lost;        // frames that the run has passed, and that no file had
    const char *kept_as; // the name of an earlier file that was not usable; the arena owns it
    Arena *arena;
} Gathering;

// The replicas of the ensemble are up to date. With no gathering it publishes the draft alone,
// which must exist.
bool snapshots_publish(SnapshotWriter *writer, Gathering *gathering, Error *error);
// Leaves no trace of a draft.
void snapshots_discard(SnapshotWriter *writer);

// Opens a published file, and fails it unless it is that of a run with this seed and model. Gives
// the length of its axis of frames, which may be another after an extension.
int64_t snapshots_open(File *file, const char *path, const Model *model, uint64_t seed,
                       Error *error);
// [frame] of the replica at a snapshot_place; NAN where it has none. The arena owns them.
double *snapshots_read_times(File *file, const Model *model, int64_t place, int64_t frames,
                             Arena *arena);

#endif
