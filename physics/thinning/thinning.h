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

// regions.c: chooses the regions, the frame and the scratch. No result depends on them.
void shape_regions(TiledRun *run);
// Where the walls stand in the job's pass.
void place_walls(ThinningJob *job);

#endif
