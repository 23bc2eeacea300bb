// The host's side of thinning.
#ifndef KMC_THINNING_THINNING_H
#define KMC_THINNING_THINNING_H

#include "physics/thinning/region.h"
#include "physics/tiles/driver.h"

typedef struct {
    TiledRun run;
    ThinningJob job;
    Streams *streams; // on the host
    double *candidate_sums;
    double attempts_a_window; // of each site
} ThinningRun;

// regions.c: chooses the regions and their scratch. No result depends on them.
void shape_regions(TiledRun *run);
// For the job's pass.
void place_cuts(ThinningJob *job);

#endif
