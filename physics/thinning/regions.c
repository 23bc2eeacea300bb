#include "physics/thinning/thinning.h"
#include "physics/tiles/tiling.h"

// Tiles between two walls, at the most.
static int32_t inner_tiles(const Axis *axis, int32_t regions) {
    return axis->cycle == 1 ? 1 : (axis->cycle + regions - 1) / regions - 1;
}

// Returns the tiles of the largest region, walls included.
static double lay_out(ThinningJob *job) {
    Grid *grid = &job->plan.grid;
    double tiles = 1, sites = grid->basis_count;
    for (int i = 0; i < 3; i++) {
        const Axis *axis = &grid->axes[i];
        int32_t inner = inner_tiles(axis, job->regions[i]);
        tiles *= axis->cycle == 1 ? 1 : inner + 2;
        grid->frame[i] = frame_cells(axis, inner);
        sites *= grid->frame[i];
        if (tiles + EXTRA_CLOCKS > UINT16_MAX || grid->frame[i] > UINT16_MAX || sites > 1 << 26)
            return INFINITY;
    }
    int32_t *end = &job->scratch.end;
    *end = 0;
    block_add_part(end, 3, sizeof(uint32_t));
    job->scratch.clocks = block_add_part(end, (int64_t)tiles + EXTRA_CLOCKS, sizeof(double));
    job->scratch.attempts = block_add_part(end, (int64_t)tiles, sizeof(Attempt));
    job->scratch.waits =
        block_add_part(end, (int64_t)tiles * (grid->axes[2].cycle > 1 ? 2 : 1), sizeof(Waits));
    job->scratch.ready = block_add_part(end, (int64_t)tiles, sizeof(uint16_t));
    job->scratch.slots =
        block_add_part(end, (int64_t)job->plan.bin_capacity * job->plan.slot_count, sizeof(Wide));
    job->scratch.species = block_add_part(end, (int64_t)sites, 1);
    job->scratch.payload =
        block_add_part(end, (int64_t)sites * grid->payload_words, sizeof(uint32_t));
    return tiles;
}

// The axis along which regions have the most tiles, if that is at least `least`; else -1.
static int longest_axis(const ThinningJob *job, int32_t least) {
    int longest = -1;
    for (int i = 2; i >= 0; i--) {
        const Axis *axis = &job->plan.grid.axes[i];
        int32_t tiles = inner_tiles(axis, job->regions[i]);
        if (tiles >= least && axis->cycle / (job->regions[i] + 1) >= 2) {
            longest = i;
            least = tiles + 1;
        }
    }
    return longest;
}

void shape_regions(TiledRun *run) {
    ThinningJob *job = &((ThinningRun *)run)->job;
    int32_t bins = 4096 / ((int32_t)sizeof(Wide) * (run->plan.slot_count + 1));
    run->plan.bin_capacity = bins < 1 ? 1 : bins > MAX_BINS ? MAX_BINS : bins;
    *job = (ThinningJob){.plan = run->plan, .regions = {1, 1, 1}};
    double bytes = (double)run->processor->fast_bytes * run->options.window_scale;
    int workers = run->processor->workers;
    for (;;) {
        double tiles = lay_out(job);
        double regions = (double)run->chooser->replica_count * job->regions[0] * job->regions[1] *
                         job->regions[2];
        bool is_too_large = tiles == INFINITY || job->scratch.end > bytes;
        // Smaller regions keep more workers busy, but are more wall.
        bool is_too_few = workers > 1 &&
                          regions < workers * (run->processor->shares_memory ? 4 : 1) &&
                          tiles > 200;
        int axis = longest_axis(job, tiles == INFINITY ? 2 : 4);
        if (axis < 0 || !(is_too_large || is_too_few))
            break;
        job->regions[axis] += 1 + job->regions[axis] / 32;
    }
    // A slot that sums payloads can take only so many events.
    job->most_attempts = job->plan.grid.payload_words ? 1 << 13 : 1 << 20;
    job->most_rounds = 256;
    job->patience = 4;
    run->plan.grid = job->plan.grid;
}

// The walls take two places along each axis, and every other pass moves them along all axes.
void place_walls(ThinningJob *job) {
    uint32_t pattern = job->pass / 2;
    bool is_first = true;
    for (int i = 0; i < 3; i++) {
        const Axis *axis = &job->plan.grid.axes[i];
        job->shifts[i] = axis->count % axis->cycle; // the void is the best wall
        if (job->regions[i] == 1 && (axis->cycle == 1 || axis->count < axis->cycle))
            continue;
        if ((job->pass + (is_first ? 0 : pattern)) % 2)
            job->shifts[i] += axis->cycle / job->regions[i] / 2;
        pattern /= is_first ? 1 : 2;
        is_first = false;
    }
}
