// What thinning does besides when its lattices are cut into slabs; see slabs/seams.h.
#include "physics/thinning/thinning.h"

int32_t split_span(const SlabCut *cut) {
    Planes tiles = seams_between(cut, 0);
    return tiles.end > tiles.first ? (int32_t)(tiles.end - tiles.first) : 1;
}

bool split_allocate_tiles(ThinningRun *self, Error *error) {
    const TiledRun *run = &self->run;
    ThinningJob *job = &self->job;
    self->seams = (Seams){.cut = run->cut,
                          .processor = run->processor,
                          .sites = job->lattices,
                          .lattices = run->chooser->replica_count};
    return seams_add_array(&self->seams, (void **)&job->next_clocks, sizeof *job->next_clocks,
                           error) &&
           seams_add_array(&self->seams, (void **)&job->next_spots, sizeof *job->next_spots,
                           error) &&
           seams_add_array(&self->seams, (void **)&job->clocks[0], sizeof **job->clocks, error) &&
           seams_add_array(&self->seams, (void **)&job->clocks[1], sizeof **job->clocks, error);
}

// Does what a region would do for the tiles of the seams if it ran no attempt.
static bool carry_seams(const ThinningRun *self, int64_t replica, Error *error) {
    const ThinningJob *job = &self->job;
    const Window *window = &self->run.windows[replica];
    const Streams *streams = &self->streams[replica];
    double *clocks = job->clocks[1 - job->pass % 2];
    if (window->from == window->until)
        return true;
    if (job->pass > 1 || !window->is_fresh)
        return seams_set(&self->seams, replica, clocks,
                         (TileSource){sizeof *clocks, .array = job->clocks[job->pass % 2]}, error);
    double start = first_slot_start(streams, window);
    uint32_t spot = IDLE_SPOT;
    return seams_set(&self->seams, replica, clocks, (TileSource){sizeof start, .item = &start},
                     error) &&
           seams_set(&self->seams, replica, job->next_clocks,
                     (TileSource){sizeof start, .item = &start}, error) &&
           seams_set(&self->seams, replica, job->next_spots,
                     (TileSource){sizeof spot, .item = &spot}, error);
}

bool split_begin_pass(ThinningRun *self, Error *error) {
    const TiledRun *run = &self->run;
    ThinningJob *job = &self->job;
    // As many as the cuts between regions have, by a rule on which all ranks agree.
    int place = (int)(job->pass % (job->plan.grid.axes[2].count > 1 ? SEAM_PLACES : 3));
    if (run->cut->owners > 1)
        job->shifts[run->cut->axis] = (int32_t)seams_between(run->cut, place).first;
    bool ok = seams_move(&self->seams, place, error);
    for (int64_t i = 0; ok && i < run->chooser->replica_count; i++)
        ok = carry_seams(self, i, error);
    return ok;
}
