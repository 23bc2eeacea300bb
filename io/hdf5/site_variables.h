// The variables of the results file that have an item for each site of each replica.
#ifndef KMC_HDF5_SITE_VARIABLES_H
#define KMC_HDF5_SITE_VARIABLES_H

#include "io/hdf5/labelled.h"
#include "physics/state/ensemble.h"

// `axes` are those of every such variable: point, replica, the cells from z to x, and basis.
void site_variables_write(File *file, const Ensemble *ensemble, Axis *const axes[MAX_RANK]);

#endif
