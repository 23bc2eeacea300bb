// Thinning, within one region of tiles.
//
// Each tile has a Poisson stream of attempts that does not depend on the state, and the trajectory
// is all attempts taken in order of (time, tile). An attempt near an edge waits until the tiles
// that it could conflict with have passed its time; the others commute with everything beyond the
// tile.
//
// A pass cuts the box into regions, with a wall of resting tiles between them, so regions never
// meet. The walls move from pass to pass.
#ifndef KMC_THINNING_REGION_H
#define KMC_THINNING_REGION_H

#include "physics/base/deadline.h"
#include "physics/rates/apply.h"
#include "physics/rates/evaluate.h"
#include "physics/tiles/window.h"

// Of one replica in one epoch. A stream starts afresh at each multiple of `slot`, with an attempt
// that does nothing, so a restart finds its place again by replaying less than one slot.
typedef struct {
    double bound;          // on the rate of any site
    double slot, per_slot; // a power of two, and its inverse
    double mean_waits[8];  // of a tile, by the axes along which it is wide
} Streams;

// A tile's next attempt.
typedef struct __attribute__((aligned(16))) {
    double next;              // the time of the one after it
    double target;            // uniform below the bound; infinite for an attempt that does nothing
    uint32_t tile;            // in the box
    uint16_t start[3], basis; // the tile's first cell in the frame; the site's
    uint8_t cell[3];          // the site's, within the tile
    uint8_t wide;             // bit i: the tile is wide along axis i
} Attempt;

// An attempt lists the tiles that it must wait for, by their places in the region's clocks: 3 and a
// spare, or 7 and a spare in three dimensions. Two more clocks follow the tiles'.
enum { CLOCK_OF_UNTIL, CLOCK_OF_REST, EXTRA_CLOCKS };

typedef struct __attribute__((aligned(8))) {
    uint16_t clocks[4];
} Waits;

typedef struct {
    TiledPlan plan;
    Sites lattices;
    double *clocks; // [replica][tile] of the next attempts; 0 stands for "not looked at yet"
    const Streams *streams; // [replica]
    // Without a look-up table: see Candidates.
    const Span *candidate_spans;
    const int32_t *candidates;
    const double *candidate_sums; // [replica][candidate]
    int32_t candidate_count;
    uint32_t *unfinished_pass; // the latest pass to leave attempts in a window
    uint32_t pass;
    int32_t regions[3], shifts[3]; // along each axis: how many, and where the first wall is
    int32_t patience; // a pass ends when this many times fewer tiles are ready than at its best
    int32_t most_attempts, most_rounds; // of one region in one pass
    struct {
        int32_t clocks, attempts, waits, ready, slots, species, payload, end;
    } scratch; // bytes from its start, where the counters are
} ThinningJob;

typedef struct {
    const ThinningJob *job;
    const Window *window;
    int64_t replica;
    Team team;
    int32_t first[3], tiles[3]; // of the walls and all between them
    int32_t tile_count;
    bool is_deep; // has two Waits a tile
    Frame frame;
    uint32_t *counters; // of ready tiles in even and odd rounds, then whether time is up
    double *clocks;
    Attempt *attempts;
    Waits *waits;
    uint16_t *ready;
    Wide *slots;
} Region;

PORTABLE Region region_of(const ThinningJob *job, const Work *work) {
    Region region;
    region.job = job;
    region.team = work->team;
    region.tile_count = 1;
    int64_t regions = (int64_t)job->regions[0] * job->regions[1] * job->regions[2];
    region.replica = work->item / regions;
    uint32_t rest = (uint32_t)(work->item % regions);
    UNROLLED
    for (int i = 0; i < 3; i++) {
        const Axis *axis = &job->plan.grid.axes[i];
        int32_t index = (int32_t)(rest % (uint32_t)job->regions[i]);
        int32_t each = axis->cycle / job->regions[i], longer = axis->cycle % job->regions[i];
        rest /= (uint32_t)job->regions[i];
        bool has_walls = axis->cycle > 1;
        region.first[i] =
            (job->shifts[i] + index * each + (index < longer ? index : longer)) % axis->cycle;
        region.tiles[i] = has_walls ? each + (index < longer) + 1 : 1;
        region.tile_count *= region.tiles[i];
        uint32_t start = tile_start(axis, region.first[i] + has_walls);
        region.frame.origin[i] = (int32_t)(start % (uint32_t)axis->length) - axis->before;
        region.frame.inside[i] =
            has_walls ? (int32_t)(tile_start(axis, region.first[i] + region.tiles[i] - 1) - start)
                      : axis->cells;
    }
    region.is_deep = region.tiles[2] > 1;
    region.window = &job->plan.windows[region.replica];
    region.counters = (uint32_t *)work->scratch;
    region.clocks = (double *)(work->scratch + job->scratch.clocks);
    region.attempts = (Attempt *)(work->scratch + job->scratch.attempts);
    region.waits = (Waits *)(work->scratch + job->scratch.waits);
    region.ready = (uint16_t *)(work->scratch + job->scratch.ready);
    region.slots = (Wide *)(work->scratch + job->scratch.slots);
    region.frame.sites.species = (uint8_t *)work->scratch + job->scratch.species;
    region.frame.sites.payload = (uint32_t *)(work->scratch + job->scratch.payload);
    return region;
}

PORTABLE double *stored_clock(const Region *region, int32_t index) {
    return &region->job->clocks[region->replica * region->job->plan.grid.tile_count +
                                region->attempts[index].tile];
}

PORTABLE bool tile_rests(const Region *region, int32_t index) {
    return region->waits[index].clocks[0] == region->tile_count + CLOCK_OF_REST;
}

PORTABLE void load_tile(const Region *region, int32_t index) {
    const Grid *grid = &region->job->plan.grid;
    Attempt attempt = {0};
    bool is_void = false, rests = false;
    int32_t tile[3], rest = index;
    UNROLLED
    for (int i = 0; i < 3; i++) {
        const Axis *axis = &grid->axes[i];
        int32_t along = rest % region->tiles[i], unwrapped = region->first[i] + along;
        rest /= region->tiles[i];
        tile[i] = unwrapped - (unwrapped < axis->cycle ? 0 : axis->cycle);
        is_void |= tile[i] == axis->count;
        rests |= axis->cycle > 1 && (along == 0 || along == region->tiles[i] - 1);
        attempt.start[i] = (uint16_t)(tile_start(axis, unwrapped) -
                                      tile_start(axis, region->first[i] + (axis->cycle > 1)) +
                                      (uint32_t)axis->before);
        attempt.wide |= (uint8_t)((tile[i] < axis->wide) << i);
    }
    attempt.tile = (uint32_t)tile_index(grid, tile);
    region->attempts[index] = attempt;
    uint16_t clock =
        (uint16_t)(region->tile_count + (rests || is_void ? CLOCK_OF_REST : CLOCK_OF_UNTIL));
    Waits waits = {{clock, clock, clock, clock}};
    region->waits[index] = waits;
    if (region->is_deep)
        region->waits[region->tile_count + index] = waits;
    const Streams *streams = &region->job->streams[region->replica];
    double slot_start = floor(region->window->from * streams->per_slot) * streams->slot;
    region->clocks[index] = is_void ? INFINITY : fmax(*stored_clock(region, index), slot_start);
}

// Takes the high part of a product as a choice, and leaves the low part, which is uniform again.
PORTABLE uint32_t take_choice(uint64_t *bits, uint32_t count) {
    Wide product = (Wide)*bits * count;
    *bits = (uint64_t)product;
    return (uint32_t)(product >> 64);
}

PORTABLE int32_t attempt_width(const Grid *grid, const Attempt *attempt, int axis) {
    return grid->axes[axis].width + (attempt->wide >> axis & 1);
}

// Fills in the attempt at `time`, given the first word of its block and a wait of mean 1.
PORTABLE void place_attempt(const TiledPlan *plan, const Window *window, const Streams *streams,
                            Attempt *attempt, double time, uint64_t bits, double wait) {
    double slots = time * streams->per_slot, whole_slots = floor(slots);
    bool is_idle = slots == whole_slots || time < window->from;
    UNROLLED
    for (int i = 0; i < 3; i++) {
        attempt->cell[i] =
            (uint8_t)take_choice(&bits, (uint32_t)attempt_width(&plan->grid, attempt, i));
    }
    attempt->basis = (uint16_t)take_choice(&bits, (uint32_t)plan->grid.basis_count);
    attempt->target = is_idle ? INFINITY : random_uniform(bits) * streams->bound;
    double next = clock_after(plan, time, wait * streams->mean_waits[attempt->wide]);
    double slot_end = (whole_slots + 1) * streams->slot;
    attempt->next = next < slot_end ? next : slot_end;
}

PORTABLE void list_waits(const Region *region, int32_t index, const Attempt *attempt) {
    const Grid *grid = &region->job->plan.grid;
    int32_t steps[3], stride = attempt->target != INFINITY; // an idle attempt waits for nobody
    UNROLLED
    for (int i = 0; i < 3; i++) {
        steps[i] =
            stride * tile_side(&grid->axes[i], attempt->cell[i], attempt_width(grid, attempt, i));
        stride *= region->tiles[i];
    }
    UNROLLED
    for (int layer = 0; layer < 2; layer++) {
        if (layer && !region->is_deep)
            break;
        Waits waits;
        UNROLLED
        for (int i = 0; i < 4; i++) {
            int32_t step = (i & 1 ? steps[0] : 0) + (i & 2 ? steps[1] : 0) + (layer ? steps[2] : 0);
            waits.clocks[i] = (uint16_t)(step ? index + step : region->tile_count + CLOCK_OF_UNTIL);
        }
        region->waits[layer * region->tile_count + index] = waits;
    }
}

// The CPU draws for several tiles at once, in vectors.
enum { DRAW_BATCH = IS_DEVICE_CODE ? 1 : 16 };

PORTABLE void draw_attempts(const Region *region, int32_t count) {
    const ThinningJob *job = region->job;
    for (int32_t first = region->team.lane * DRAW_BATCH; first < count;
         first += region->team.width * DRAW_BATCH) {
        uint64_t bits[DRAW_BATCH];
        double times[DRAW_BATCH], waits[DRAW_BATCH];
        int32_t size = count - first < DRAW_BATCH ? count - first : DRAW_BATCH;
        for (int i = 0; i < DRAW_BATCH; i++) {
            int32_t index = region->ready[first + (i < size ? i : 0)];
            bits[i] = region->attempts[index].tile;
            times[i] = region->clocks[index];
        }
        for (int i = 0; i < DRAW_BATCH; i++) {
            RandomBlock block = block_at(region->window, bits[i], times[i]);
            bits[i] = block.first;
            waits[i] = -portable_log(random_uniform(block.second));
        }
        for (int i = 0; i < DRAW_BATCH && i < size; i++) {
            int32_t index = region->ready[first + i];
            Attempt attempt = region->attempts[index];
            place_attempt(&job->plan, region->window, &job->streams[region->replica], &attempt,
                          times[i], bits[i], waits[i]);
            region->attempts[index] = attempt;
            list_waits(region, index, &attempt);
        }
    }
}

PORTABLE int64_t earliest_awaited(const Region *region, Waits waits) {
    int64_t least = INT64_MAX; // clocks order as their bits do
    UNROLLED
    for (int i = 0; i < 4; i++) {
        int64_t clock = (int64_t)bits_of_double(region->clocks[waits.clocks[i]]);
        least = clock < least ? clock : least;
    }
    return least;
}

PORTABLE bool wins_tie(const Region *region, int32_t index) {
    bool wins = true;
    int count = region->is_deep ? 8 : 4;
    NOT_UNROLLED
    for (int i = 0; i < count; i++) {
        int32_t other = region->waits[i / 4 * region->tile_count + index].clocks[i % 4];
        wins &= region->clocks[other] != region->clocks[index] ||
                (other < region->tile_count &&
                 region->attempts[index].tile < region->attempts[other].tile);
    }
    return wins;
}

// Whether the attempt is in the window, and no tile that it can conflict with has an earlier one.
PORTABLE bool is_ready(const Region *region, int32_t index) {
    int64_t time = (int64_t)bits_of_double(region->clocks[index]),
            least = earliest_awaited(region, region->waits[index]);
    if (region->is_deep) {
        int64_t deeper = earliest_awaited(region, region->waits[region->tile_count + index]);
        least = deeper < least ? deeper : least;
    }
    return __builtin_expect(time == least, 0) ? wins_tie(region, index) : time < least;
}

PORTABLE void list_if(const Region *region, uint32_t *count, int32_t index, bool condition) {
    if (!IS_DEVICE_CODE) {
        region->ready[*count] = (uint16_t)index;
        *count += condition;
    } else if (condition) {
        region->ready[add_atomically(count, 1)] = (uint16_t)index;
    }
}

// The move that an attempt makes at a site, or NULL. Each candidate has a share of the bound, so
// only one is ever evaluated. `sums` are the replica's.
PORTABLE const Move *try_candidates(const ThinningJob *job, const double *sums, const View *view,
                                    const Position *at, double time, double target) {
    Span span = job->candidate_spans[at->basis * view->tables->species_count +
                                     view->species[at->cell_start + at->basis]];
    int32_t index = span.first + knots_before(sums + span.first, span.count, target);
    if (index == span.first + span.count)
        return NULL;
    const Move *move = &view->tables->moves[job->candidates[index]];
    target -= index > span.first ? sums[index - 1] : 0;
    return move_matches(view, at, move) && move_is_accepted(view, at, move, time, target) ? move
                                                                                          : NULL;
}

// Returns the move that it made, if any.
PORTABLE const Move *make_attempt(const ThinningJob *job, int64_t replica, RateSource source,
                                  const View *view, const Position *at, Wide *slots, double time,
                                  double target) {
    const TiledPlan *plan = &job->plan;
    const Window *window = &plan->windows[replica];
    const Lookup *lookup = &plan->tables.lookup;
    if (source != RATES_FROM_KEYS) {
        const Move *move = try_candidates(job, job->candidate_sums + replica * job->candidate_count,
                                          view, at, window->epoch_start + time, target);
        if (move) {
            Pending pending = pending_at(plan, window, slots, time, true);
            move_apply(view, at, move, &pending);
        }
        return move;
    }
    int32_t key = key_at(view, at), first_key = window->row * lookup->key_count;
    if (!(target < lookup->totals[first_key + key]))
        return NULL;
    int32_t index =
        choice_index(lookup, lookup->cumulatives + (size_t)first_key * lookup->fours, key, target);
    const Move *move = &plan->tables.moves[lookup->moves[index]];
    move_write_species(view, at, move);
    Pending pending = pending_at(plan, window, slots, time, true);
    pending_add(&pending, lookup->choices[index].effect, 1);
    return move;
}

PORTABLE void run_attempts(const Region *region, RateSource source, int32_t count) {
    const TiledPlan *plan = &region->job->plan;
    View view = frame_view(plan, region->window, &region->frame, source);
    for (int32_t i = region->team.lane; i < count; i += region->team.width) {
        int32_t index = region->ready[i], cell[3];
        Attempt attempt = region->attempts[index];
        UNROLLED
        for (int axis = 0; axis < 3; axis++)
            cell[axis] = attempt.start[axis] + attempt.cell[axis];
        Position at = frame_position(&plan->grid, &region->frame, cell, attempt.basis);
        // An idle attempt has not waited its turn, so it must not even read.
        const Move *move = attempt.target == INFINITY
                               ? NULL
                               : make_attempt(region->job, region->replica, source, &view, &at,
                                              region->slots, region->clocks[index], attempt.target);
        if (move)
            frame_mirror(&plan->grid, &plan->tables, region->frame.sites, cell, move);
        region->clocks[index] = attempt.next;
    }
}

// Rounds go on while they are worth it: the walls hold back ever more of the region.
PORTABLE void run_rounds(const Region *region, const Work *work) {
    const ThinningJob *job = region->job;
    Team team = region->team;
    int32_t most_ready = 0, attempts = 0;
    for (int round = 0; round < job->most_rounds && attempts < job->most_attempts; round++) {
        uint32_t own_count = 0, *count = IS_DEVICE_CODE ? &region->counters[round % 2] : &own_count;
        for (int32_t i = team.lane; i < region->tile_count; i += team.width)
            list_if(region, count, i, is_ready(region, i));
        if (team.lane == 0) {
            region->counters[1 - round % 2] = 0;
            region->counters[2] =
                IS_DEVICE_CODE && round > 0 && wall_nanoseconds() > work->deadline;
        }
        block_sync();
        int32_t ready = (int32_t)*count;
        most_ready = ready > most_ready ? ready : most_ready;
        attempts += ready;
        if (ready * job->patience <= most_ready || region->counters[2])
            break;
        run_attempts(region, work->source, ready);
        draw_attempts(region, ready);
        block_sync();
    }
}

// Lists the tiles that have attempts left in the window. Returns whether a resting one does.
PORTABLE bool load_tiles(const Region *region) {
    Team team = region->team;
    if (team.lane == 0) {
        region->counters[0] = region->counters[1] = 0;
        region->clocks[region->tile_count + CLOCK_OF_UNTIL] = region->window->until;
        region->clocks[region->tile_count + CLOCK_OF_REST] = -1;
    }
    block_sync();
    bool waits = false;
    for (int32_t i = team.lane; i < region->tile_count; i += team.width) {
        load_tile(region, i);
        bool is_due = region->clocks[i] < region->window->until;
        list_if(region, &region->counters[1], i, is_due && !tile_rests(region, i));
        waits |= is_due && tile_rests(region, i);
    }
    return block_any(waits);
}

// Returns whether one of this lane's tiles has attempts left in the window.
PORTABLE bool store_region(const Region *region, Sites lattice) {
    const TiledPlan *plan = &region->job->plan;
    Team team = region->team;
    frame_transfer(&plan->grid, team, &region->frame, lattice, FRAME_STORE_WRITTEN, 0);
    for (int32_t i = team.lane; i < region->window->bin_count * plan->tally_count;
         i += team.width) {
        int bin = i / plan->tally_count, tally = i % plan->tally_count;
        Wide packed = pending_of_tally(&plan->tables.lookup,
                                       region->slots + (size_t)bin * plan->slot_count, tally);
        if (packed)
            sums_add(plan, region->replica, bin, tally, pending_unpack(packed));
    }
    bool is_unfinished = false;
    for (int32_t i = team.lane; i < region->tile_count; i += team.width)
        if (!tile_rests(region, i)) {
            *stored_clock(region, i) = region->clocks[i];
            is_unfinished |= region->clocks[i] < region->window->until;
        }
    return is_unfinished;
}

PORTABLE void thin_region(const ThinningJob *job, const Work *work) {
    const TiledPlan *plan = &job->plan;
    const Region region = region_of(job, work);
    Team team = work->team;
    if (region.window->from == region.window->until)
        return;
    bool is_unfinished = load_tiles(&region);
    int32_t due = (int32_t)region.counters[1];
    if (due) {
        Sites lattice = sites_of_replica(&plan->grid, job->lattices, region.replica);
        frame_transfer(&plan->grid, team, &region.frame, lattice, FRAME_LOAD_ALL,
                       (uint8_t)plan->tables.species_count);
        for (int32_t i = team.lane; i < region.window->bin_count * plan->slot_count;
             i += team.width)
            region.slots[i] = 0;
        draw_attempts(&region, due);
        block_sync();
        run_rounds(&region, work);
        is_unfinished |= store_region(&region, lattice);
    }
    if (block_any(is_unfinished) && team.lane == 0)
        raise_atomically(job->unfinished_pass, job->pass);
}

#endif
