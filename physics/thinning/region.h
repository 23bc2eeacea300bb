// Runs one region of tiles through one pass.
#ifndef KMC_THINNING_REGION_H
#define KMC_THINNING_REGION_H

// Each has a `run_places`, which finds the attempts that may go ahead in its own way.
#ifdef __CUDACC__
#include "physics/thinning/rounds.h"
#else
#include "physics/thinning/days.h"
#endif

PORTABLE void load_place(const Region *region, int32_t place) {
    const ThinningJob *job = region->job;
    const Grid *grid = &job->plan.grid;
    int32_t tile[3] = {0, 0, 0};
    bool is_own = true;
    unsigned echoes = 0;
    uint32_t rest = (uint32_t)place;
    UNROLLED
    for (int i = 0; i < 3; i++) {
        if (i == 2 && !region->is_deep)
            break;
        const Axis *axis = &grid->axes[i];
        int32_t along = (int32_t)divide_small(&rest, job->places[i]) - (axis->count > 1);
        is_own &= (uint32_t)along < (uint32_t)region->tiles[i];
        if (job->turns[i])
            echoes |= (unsigned)((along == 0) | (along == axis->count - 1) << 1) << 2 * i;
        tile[i] = region->first[i] + (along < region->tiles[i] ? along : region->tiles[i]);
        tile[i] += tile[i] < 0 ? axis->count : tile[i] < axis->count ? 0 : -axis->count;
    }
    Seat seat = seat_of_tile(&job->plan, tile);
    int64_t index = region->replica * grid->tile_count + seat.tile;
    Times times;
    uint32_t spot = IDLE_SPOT;
    // A new stream starts with its slot. Of a foreign one, only the clock is known.
    if (job->pass == 1 && region->window->is_fresh) {
        times.now = times.next = first_slot_start(region->streams, region->window);
    } else if (is_own) {
        times.now = job->clocks[job->pass % 2][index];
        times.next = job->next_clocks[index];
        spot = job->next_spots[index];
    } else {
        times.now = times.next = job->clocks[job->pass % 2][index];
    }
    seat.tile |= is_own ? 0 : FOREIGN;
    seat.echoes = (uint8_t)echoes;
    region->seats[place] = seat;
    seat_attempt(region, place, times, rough_times_of(region, times), spot);
    if (!is_own)
        region->rough_times[place] = NAN;
}

// Returns whether one of this lane's tiles has attempts left in the window.
PORTABLE bool store_places(const Region *region) {
    const ThinningJob *job = region->job;
    bool is_unfinished = false;
    for (int32_t place = job->first_own + region->team.lane;
         place < job->first_own + job->own_count; place += region->team.width) {
        uint32_t tile = region->seats[place].tile;
        if (tile & FOREIGN)
            continue;
        int64_t index = region->replica * job->plan.grid.tile_count + tile;
        Times times = region->times[place];
        job->clocks[1 - job->pass % 2][index] = times.now;
        job->next_clocks[index] = times.next;
        job->next_spots[index] = region->spots[place];
        is_unfinished |= times.now < region->window->until;
    }
    return is_unfinished;
}

PORTABLE void thin_region_of_depth(const ThinningJob *job, const Work *work, bool is_deep) {
    const Region region = region_of(job, work, is_deep);
    const Window *window = &job->plan.windows[region.replica];
    Team team = work->team;
    if (window->from == window->until)
        return;
    if (team.lane == 0)
        region.counters[0] = 0;
    load_block(team, region.window, window, sizeof *window);
    load_block(team, region.streams, &job->streams[region.replica], sizeof(Streams));
    clear_slots(&region, window->bin_count);
    block_sync();
    NOT_UNROLLED
    for (int32_t place = team.lane; place < job->place_count; place += team.width)
        load_place(&region, place);
    block_sync();
    run_places(&region, work);
    if (work->source == RATES_FROM_KEYS)
        settle_effects(team, region.slots, region.window->bin_count * job->plan.slot_count);
    sums_add_slots(&job->plan, team, region.replica, region.window->bin_count, region.slots);
    if (block_any(store_places(&region)) && team.lane == 0 &&
        load_atomically(job->unfinished_pass) != job->pass)
        raise_atomically(job->unfinished_pass, job->pass);
}

PORTABLE void thin_region(const ThinningJob *job, const Work *work) {
    // The quickest attempts gain from a loop of their own for two dimensions.
    if (work->source != RATES_FROM_KEYS)
        thin_region_of_depth(job, work, job_is_deep(job));
    else if (job_is_deep(job))
        thin_region_of_depth(job, work, true);
    else
        thin_region_of_depth(job, work, false);
}

#endif
