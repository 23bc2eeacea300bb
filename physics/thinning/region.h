// Thinning in parallel. An attempt near the edge of its tile waits until no neighbour has an
// earlier one that could conflict with it; all others commute with everything beyond their tile.
//
// A pass cuts the tiles into regions, each of which runs some rounds on its own, in place. Of the
// tiles around it, a region knows only the clocks that they had when the pass began, and those can
// only have grown. The cuts move from pass to pass, so that no tile is always held back by one.
#ifndef KMC_THINNING_REGION_H
#define KMC_THINNING_REGION_H

#include "physics/base/deadline.h"
#include "physics/thinning/attempt.h"

typedef struct {
    TiledPlan plan;
    Sites lattices;
    Attempt *attempts; // [replica][tile]
    double *clocks[2]; // likewise, their times; a pass reads clocks[pass % 2] and writes the other
    const Streams *streams; // [replica]
    const Span *candidate_spans;
    const int32_t *candidates;
    const double *candidate_sums; // [replica][candidate]
    int32_t candidate_count;
    uint32_t *unfinished_pass; // the latest pass to leave attempts in a window
    uint32_t pass;
    // Along each axis, with the tiles taken as a ring even if it is open.
    Divisor regions[3];
    int32_t tiles[3];  // of every region but the last
    int32_t shifts[3]; // the first tile of the first region
    Divisor places[3]; // a region's tiles, and one on each side if the axis has more than one
    int32_t place_count;
    int32_t rounds; // of a pass
    struct {
        int32_t window, streams, times, seats, aims, faces, waits, deep_waits, ready, slots, end;
    } scratch; // bytes from its start, where the counters are
} ThinningJob;

// The tile in one place of a region.
typedef struct __attribute__((aligned(16))) {
    uint32_t start[3]; // its first cell; the top bit of each is set if it is wide along that axis
    uint32_t tile;     // with FOREIGN set if it is not the region's own
} Seat;

#define FOREIGN 0x80000000u

// Every round looks at every place, so that uses rough times, which keep the order of the exact
// ones or tie. They count slots since the start of the window, to fit a float in any unit of time.
//
// A place has a face towards each neighbour along an axis, with the earliest time at which it could
// conflict there: that of its attempt if this is near the face, and else that of the next.
typedef struct __attribute__((aligned(16))) {
    float time;        // of the attempt; infinite if it is past the window or not the region's own
    uint32_t faces[3]; // that it must wait for: along x, along y, and both. Face 0 is infinite.
} Waits;

// The same one step along z, and then its own place.
typedef struct __attribute__((aligned(8))) {
    uint16_t faces[4];
} DeepWaits;

enum { FIRST_FACE = 4 };

typedef struct {
    const ThinningJob *job;
    int64_t replica;
    Team team;
    int32_t first[3], tiles[3]; // its own
    bool is_deep;               // has three dimensions, and so six faces a place in place of four
    uint32_t *counters;         // of ready tiles in even and odd rounds, then whether time is up
    Window *window;             // these two are copies, which are quicker to read
    Streams *streams;
    double *times; // [place][2] of its attempt and the next
    Seat *seats;
    Aim *aims;
    float *faces;
    Waits *waits;
    DeepWaits *deep_waits;
    uint16_t *ready;
    Wide *slots;
} Region;

PORTABLE Region region_of(const ThinningJob *job, const Work *work) {
    Region region;
    region.job = job;
    region.team = work->team;
    SiteIndex rest = (SiteIndex)work->item;
    UNROLLED
    for (int i = 0; i < 3; i++) {
        int32_t before = (int32_t)divide(&rest, job->regions[i]) * job->tiles[i],
                left = job->plan.grid.axes[i].count - before;
        region.first[i] = job->shifts[i] + before;
        region.tiles[i] = left < job->tiles[i] ? left : job->tiles[i];
    }
    region.replica = rest;
    region.is_deep = job->places[2].value > 1;
    region.counters = (uint32_t *)work->scratch;
    region.window = (Window *)(work->scratch + job->scratch.window);
    region.streams = (Streams *)(work->scratch + job->scratch.streams);
    region.times = (double *)(work->scratch + job->scratch.times);
    region.seats = (Seat *)(work->scratch + job->scratch.seats);
    region.aims = (Aim *)(work->scratch + job->scratch.aims);
    region.faces = (float *)(work->scratch + job->scratch.faces);
    region.deep_waits = (DeepWaits *)(work->scratch + job->scratch.deep_waits);
    region.waits = (Waits *)(work->scratch + job->scratch.waits);
    region.ready = (uint16_t *)(work->scratch + job->scratch.ready);
    region.slots = (Wide *)(work->scratch + job->scratch.slots);
    return region;
}

// -1, 0 or 1 places along the axis.
PORTABLE int32_t side_step(unsigned sides, int axis) {
    return (int32_t)(sides >> (2 * axis + 1) & 1) - (int32_t)(sides >> 2 * axis & 1);
}

PORTABLE void seat_attempt(const Region *region, const Window *window, const Streams *streams,
                           int32_t place, double time, Attempt attempt, bool is_deep) {
    const Divisor *places = region->job->places;
    unsigned sides = attempt.aim.sides;
    int32_t face_count = is_deep ? 6 : 4, own = FIRST_FACE + place * face_count;
    float now = (float)((time - window->from) * streams->per_slot),
          next = (float)((attempt.next - window->from) * streams->per_slot);
    region->aims[place] = attempt.aim;
    region->times[2 * (size_t)place] = time;
    region->times[2 * place + 1] = attempt.next;
    float *faces = (float *)__builtin_assume_aligned(region->faces + own, 8);
    UNROLLED
    for (int face = 0; face < face_count; face++)
        faces[face] = sides >> face & 1 ? now : next;

    // A neighbour across a corner is judged by just one of its faces.
    int32_t x = side_step(sides, 0), y = side_step(sides, 1), z = side_step(sides, 2);
    int32_t along_x = x * face_count, along_y = y * face_count * (int32_t)places[0].value;
    int32_t x_face = own + along_x + (x < 0), y_face = own + along_y + 2 + (y < 0);
    Waits waits = {time < window->until ? now : INFINITY,
                   {(uint32_t)(x ? x_face : 0), (uint32_t)(y ? y_face : 0),
                    (uint32_t)(x && y ? x_face + along_y : 0)}};
    region->waits[place] = waits;
    if (!is_deep)
        return;
    int32_t along_z = z * face_count * (int32_t)(places[0].value * places[1].value);
    DeepWaits deep;
    UNROLLED
    for (int i = 0; i < 3; i++)
        deep.faces[i] = (uint16_t)(z && waits.faces[i] ? waits.faces[i] + along_z : 0);
    deep.faces[3] = (uint16_t)(z ? own + along_z + 4 + (z < 0) : 0);
    region->deep_waits[place] = deep;
}

PORTABLE void list_if(const Region *region, uint32_t *count, int32_t place, bool condition) {
    if (!IS_DEVICE_CODE) {
        region->ready[*count] = (uint16_t)place;
        *count += condition;
    } else if (condition) {
        region->ready[add_atomically(count, 1)] = (uint16_t)place;
    }
}

// Lists the tile if it is the region's own and has yet to draw its attempt.
PORTABLE void load_place(const Region *region, const Window *window, const Streams *streams,
                         int32_t place, uint32_t *undrawn) {
    const ThinningJob *job = region->job;
    const Grid *grid = &job->plan.grid;
    Seat seat;
    int32_t tile[3];
    bool is_own = true;
    SiteIndex rest = place;
    UNROLLED
    for (int i = 0; i < 3; i++) {
        const Axis *axis = &grid->axes[i];
        int32_t along = (int32_t)divide(&rest, job->places[i]) - (axis->count > 1);
        is_own &= (uint32_t)along < (uint32_t)region->tiles[i];
        tile[i] = region->first[i] + (along < region->tiles[i] ? along : region->tiles[i]);
        tile[i] += tile[i] < 0 ? axis->count : tile[i] < axis->count ? 0 : -axis->count;
        seat.start[i] = tile_start(axis, tile[i]) | (uint32_t)(tile[i] < axis->wide) << 31;
    }
    seat.tile = (uint32_t)tile_index(grid, tile);
    int64_t index = region->replica * grid->tile_count + seat.tile;
    double clock = job->clocks[job->pass % 2][index];
    Attempt attempt = {0, {0, 0, {0, 0, 0}, 0}};
    if (is_own)
        attempt = job->attempts[index];
    // A stream that has not started yet starts with its slot.
    clock = clock > 0 ? clock : floor(window->from * streams->per_slot) * streams->slot;
    // Of a place that is not the region's own, or not drawn, only the clock is known.
    bool is_undrawn = is_own && attempt.next == 0;
    attempt.next = attempt.next == 0 ? clock : attempt.next;
    seat.tile |= is_own ? 0 : FOREIGN;
    region->seats[place] = seat;
    seat_attempt(region, window, streams, place, clock, attempt, region->is_deep);
    if (!is_own)
        region->waits[place].time = INFINITY;
    list_if(region, undrawn, place, is_undrawn);
}

// The CPU draws for several tiles at once, in vectors.
enum { DRAW_BATCH = IS_DEVICE_CODE ? 1 : 16 };

PORTABLE void draw_attempts(const Region *region, int32_t count, bool is_deep) {
    for (int32_t first = region->team.lane * DRAW_BATCH; first < count;
         first += region->team.width * DRAW_BATCH) {
        uint32_t tiles[DRAW_BATCH];
        uint64_t bits[DRAW_BATCH];
        double times[DRAW_BATCH], waits[DRAW_BATCH];
        int32_t size = count - first < DRAW_BATCH ? count - first : DRAW_BATCH;
        for (int i = 0; i < DRAW_BATCH; i++) {
            size_t place = region->ready[first + (i < size ? i : 0)];
            tiles[i] = region->seats[place].tile;
            times[i] = region->times[2 * place];
        }
        for (int i = 0; i < DRAW_BATCH; i++) {
            AttemptDraw draw = draw_attempt(region->window, tiles[i], times[i]);
            bits[i] = draw.bits;
            waits[i] = draw.wait;
        }
        NOT_UNROLLED
        for (int i = 0; i < size; i++) {
            int32_t place = region->ready[first + i];
            const uint32_t *start = region->seats[place].start;
            unsigned wide = start[0] >> 31 | start[1] >> 31 << 1 | start[2] >> 31 << 2;
            AttemptDraw draw = {bits[i % DRAW_BATCH], waits[i % DRAW_BATCH]};
            double time = times[i % DRAW_BATCH];
            seat_attempt(region, region->window, region->streams, place, time,
                         place_attempt(&region->job->plan, region->window, region->streams, wide,
                                       time, draw),
                         is_deep);
        }
    }
}

// The same test as by the rough times, for when they tie.
PORTABLE_CALL bool is_exactly_first(const double *times, const Seat *seats, const Aim *aims,
                                    int32_t place, int32_t row, int32_t layer) {
    bool is_first = true;
    for (unsigned axes = 1; axes < 8; axes++) {
        const int32_t strides[3] = {1, row, layer};
        int32_t other = place;
        bool is_there = true;
        UNROLLED
        for (int axis = 0; axis < 3; axis++) {
            int32_t step = axes >> axis & 1 ? side_step(aims[place].sides, axis) : 0;
            is_there &= step || !(axes >> axis & 1);
            other += step * strides[axis];
        }
        double time = times[2 * (size_t)place], its_time = times[2 * (size_t)other];
        is_first &= !is_there || time < its_time ||
                    (time == its_time && seats[place].tile < (seats[other].tile & ~FOREIGN));
    }
    return is_first;
}

PORTABLE bool is_ready(const Region *region, int32_t place, bool is_deep) {
    Waits waits = region->waits[place];
    float least = INFINITY;
    UNROLLED
    for (int i = 0; i < 7; i++) {
        if (i == 3 && !is_deep)
            break;
        float face = region->faces[i < 3 ? waits.faces[i] : region->deep_waits[place].faces[i - 3]];
        least = face < least ? face : least;
    }
    if (__builtin_expect((waits.time == least) & (least != INFINITY), 0)) {
        const Divisor *places = region->job->places;
        return is_exactly_first(region->times, region->seats, region->aims, place,
                                (int32_t)places[0].value,
                                (int32_t)(places[0].value * places[1].value));
    }
    return waits.time < least;
}

PORTABLE void list_ready(const Region *region, uint32_t *count, bool is_deep) {
    Team team = region->team;
    int32_t end = region->job->place_count;
#ifdef __CUDACC__
    // A lane takes a few places, and its warp reserves room for all that are ready at once.
    enum { TOGETHER = 3 };
    NOT_UNROLLED
    for (int32_t first = team.lane; first - team.lane % 32 < end; first += TOGETHER * team.width) {
        uint32_t ready[TOGETHER], total = 0, own = 1u << team.lane % 32;
        UNROLLED
        for (int i = 0; i < TOGETHER; i++) {
            int32_t place = first + i * team.width;
            ready[i] = __ballot_sync(~0u, is_ready(region, place < end ? place : 0, is_deep) &
                                              (place < end));
            total += __popc(ready[i]);
        }
        uint32_t at = __shfl_sync(~0u, own == 1 ? add_atomically(count, total) : 0, 0);
        UNROLLED
        for (int i = 0; i < TOGETHER; at += __popc(ready[i++]))
            if (ready[i] & own)
                region->ready[at + __popc(ready[i] & (own - 1))] =
                    (uint16_t)(first + i * team.width);
    }
#else
    for (int32_t place = team.lane; place < end; place++)
        list_if(region, count, place, is_ready(region, place, is_deep));
#endif
}

PORTABLE Thinner thinner_of(const ThinningJob *job, int64_t replica, const Window *window,
                            RateSource source, Wide *slots) {
    Sites lattice = sites_of_replica(&job->plan.grid, job->lattices, replica);
    Thinner thinner = {&job->plan,
                       window,
                       source,
                       sites_view(&job->plan, window, lattice, source),
                       NULL,
                       job->candidate_spans,
                       job->candidates,
                       job->candidate_sums + replica * job->candidate_count};
    thinner.slots = slots;
    return thinner;
}

PORTABLE void run_attempts(const Region *region, RateSource source, int32_t count) {
    const Thinner thinner =
        thinner_of(region->job, region->replica, region->window, source, region->slots);
    NOT_UNROLLED
    for (int32_t i = region->team.lane; i < count; i += region->team.width) {
        size_t place = region->ready[i];
        Seat seat = region->seats[place];
        Aim aim = region->aims[place];
        const uint32_t start[3] = {seat.start[0] & INT32_MAX, seat.start[1] & INT32_MAX,
                                   seat.start[2] & INT32_MAX};
        make_attempt(&thinner, start, &aim, region->times[2 * place]);
        region->times[2 * place] = region->times[2 * place + 1];
    }
}

// Round 0 only draws for the tiles that are listed already.
PORTABLE void run_rounds(const Region *region, const Work *work, int32_t ready, bool is_deep) {
    const ThinningJob *job = region->job;
    Team team = region->team;
    for (int round = 1;; round++) {
        draw_attempts(region, ready, is_deep);
        block_sync();
        if (round > job->rounds)
            return;
        uint32_t own_count = 0, *count = IS_DEVICE_CODE ? &region->counters[round % 2] : &own_count;
        list_ready(region, count, is_deep);
        // Only the evaluator can make a few rounds take long.
        bool may_be_late = IS_DEVICE_CODE && work->source != RATES_FROM_KEYS;
        if (team.lane == 0) {
            region->counters[1 - round % 2] = 0;
            region->counters[2] = may_be_late && round > 1 && wall_nanoseconds() > work->deadline;
        }
        block_sync();
        ready = (int32_t)*count;
        // A few more than a GPU block has threads would double the time of the round. They can
        // wait.
        ready = IS_DEVICE_CODE && ready > team.width ? team.width : ready;
        if (!ready || (may_be_late && region->counters[2]))
            return;
        run_attempts(region, work->source, ready);
    }
}

// Returns whether one of this lane's tiles has attempts left in the window.
PORTABLE bool store_region(const Region *region) {
    const ThinningJob *job = region->job;
    const TiledPlan *plan = &job->plan;
    Team team = region->team;
    for (int32_t i = team.lane; i < region->window->bin_count * plan->tally_count;
         i += team.width) {
        int bin = i / plan->tally_count, tally = i % plan->tally_count;
        Wide packed = pending_of_tally(&plan->tables.lookup,
                                       region->slots + (size_t)bin * plan->slot_count, tally);
        if (packed)
            sums_add(plan, region->replica, bin, tally, pending_unpack(packed));
    }
    bool is_unfinished = false;
    for (int32_t place = team.lane; place < job->place_count; place += team.width) {
        if (region->seats[place].tile & FOREIGN)
            continue;
        int64_t index = region->replica * plan->grid.tile_count + region->seats[place].tile;
        double clock = job->clocks[1 - job->pass % 2][index] = region->times[2 * (size_t)place];
        Attempt attempt = {region->times[2 * place + 1], region->aims[place]};
        job->attempts[index] = attempt;
        is_unfinished |= clock < region->window->until;
    }
    return is_unfinished;
}

PORTABLE void thin_region(const ThinningJob *job, const Work *work) {
    const Region region = region_of(job, work);
    const Window *window = &job->plan.windows[region.replica];
    const Streams *streams = &job->streams[region.replica];
    Team team = work->team;
    if (window->from == window->until)
        return;
    if (team.lane == 0) {
        region.counters[0] = region.counters[1] = 0;
        region.faces[0] = INFINITY;
    }
    block_sync();
    load_block(team, region.window, window, sizeof *window);
    load_block(team, region.streams, streams, sizeof *streams);
    for (int32_t i = team.lane; i < window->bin_count * job->plan.slot_count; i += team.width)
        region.slots[i] = 0;
    for (int32_t place = team.lane; place < job->place_count; place += team.width)
        load_place(&region, window, streams, place, &region.counters[0]);
    block_sync();
    // The quickest attempts gain from a loop of their own for two dimensions.
    if (work->source == RATES_FROM_KEYS && !region.is_deep)
        run_rounds(&region, work, (int32_t)region.counters[0], false);
    else
        run_rounds(&region, work, (int32_t)region.counters[0], region.is_deep);
    if (block_any(store_region(&region)) && team.lane == 0 &&
        load_atomically(job->unfinished_pass) != job->pass)
        raise_atomically(job->unfinished_pass, job->pass);
}

#endif
