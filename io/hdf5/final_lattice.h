// The lattice of every replica in the results file, with the geometry that places its sites.
#ifndef KMC_HDF5_FINAL_LATTICE_H
#define KMC_HDF5_FINAL_LATTICE_H

#include "io/hdf5/labelled.h"
#include "physics/state/ensemble.h"

void final_lattice_write(File *file, const Ensemble *ensemble, Axis *point, Axis *replica);

#endif
