// The record of what was run, which checkpoints, results and snapshots hold.
#ifndef KMC_HDF5_PROVENANCE_H
#define KMC_HDF5_PROVENANCE_H

#include "io/hdf5/file.h"
#include "io/hdf5/run_files.h"

void provenance_write(File *file, const Provenance *provenance);

#endif
