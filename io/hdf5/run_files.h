// The checkpoint and the results of a run. Both are checksummed, and replaced atomically.
#ifndef KMC_HDF5_RUN_FILES_H
#define KMC_HDF5_RUN_FILES_H

#include "io/config/config.h"
#include "io/hdf5/file.h"
#include "physics/measure/results.h"

// In a run's folder.
#define CHECKPOINT_NAME "checkpoint.h5"
#define RESULTS_NAME "results.h5"
#define SNAPSHOTS_NAME "snapshots.h5"

// What was run. Both files store it, with the program's version.
typedef struct {
    ModelSource source;
    uint64_t seed;      // stated or drawn
    const char *method; // as the user asked for it, such as "auto"
} Provenance;

// Call once, before any other use of HDF5.
void hdf5_start(void);

// Keeps the file that it replaces as `previous_path`. There is a whole file at `path` throughout.
bool checkpoint_write(const char *path, const char *previous_path, const Provenance *provenance,
                      const Ensemble *ensemble, Error *error);
// Of a checkpoint, results or snapshots. The arena owns the strings.
bool provenance_read(const char *path, Arena *arena, Provenance *provenance, Error *error);
// `model` was loaded from the file's own provenance, and `ensemble` initialised for it. The stored
// rates replace the model's, so that another maths library cannot change the trajectory.
bool checkpoint_read(const char *path, Model *model, Ensemble *ensemble, Error *error);
// For a bare ensemble, checkpoint_read only checks the lattices. This reads them once it has room,
// from the same checkpoint, and closes that.
bool checkpoint_read_lattices(File *file, const Ensemble *ensemble, Error *error);

// `results` came from results_compute on this ensemble.
bool results_write(const char *path, const Provenance *provenance, const Ensemble *ensemble,
                   const Results *results, Error *error);
// The caller frees the results, also after a failure.
bool results_read(const char *path, Results *results, Error *error);
// Also tests the checksums of what results_read leaves unread, such as the series of each replica.
bool results_verify(const char *path, Error *error);

#endif
