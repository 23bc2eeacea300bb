// How a CPU thread runs a region: day by day through its calendar, so that nearly every attempt may
// go ahead at the first look. Those that may do so commute, and go through each stage as a batch.
// Each stage is a short loop with no branch to guess.
#ifndef KMC_THINNING_DAYS_H
#define KMC_THINNING_DAYS_H

#include "physics/random/blocks.h"
#include "physics/thinning/calendar.h"
#include "physics/thinning/members.h"

// After which a cut is surely what holds a place back, until the next pass.
enum { MOST_DAYS_LATE = 6 };

typedef struct {
    int count;
    Members unusual, idle, near_edges, echoed; // the last three, and wide tiles, are unusual
    int32_t places[BATCH], bases[BATCH];
    SiteIndex sites[BATCH];
    double targets[BATCH];
    // The rest is of the attempts that follow these.
    uint64_t tiles[BATCH], time_bits[BATCH];
    double mean_waits[BATCH], next_times[BATCH];
    uint32_t first_spots[BATCH], spot_counts[BATCH], spots[BATCH];
    float rough_now[BATCH], rough_next[BATCH], rough_own[BATCH];
    int32_t days[BATCH];
} Attempts;

// Takes up to a batch of places from today's list, and returns those that may go ahead.
PORTABLE Members take_ready(Calendar *calendar, const Region *region, int32_t places[BATCH]) {
    int count = 0;
    int32_t place = calendar->firsts[calendar->today];
    double own[BATCH], watched[BATCH];
    for (; place != NO_PLACE && count < BATCH; place = region->links[place], count++) {
        places[count] = place;
        own[count] = region->rough_times[place];
        watched[count] = watched_time(region, place);
    }
    calendar->firsts[calendar->today] = (uint16_t)place;
    Members ready = members_below(own, watched, count);
    for (Members waiting = first_members(count) & ~ready; waiting;) {
        int i = take_member(&waiting);
        if (own[i] == watched[i] && wins_tie(region, places[i]))
            ready |= (Members)1 << i;
        else if (day_of_time(calendar, region->times[places[i]].now) + MOST_DAYS_LATE >
                 calendar->today)
            file_place(calendar, region, places[i], calendar->today + 1);
    }
    return ready;
}

PORTABLE void gather_attempts(const Region *region, const Thinner *thinner, const int32_t *places,
                              Members ready, Attempts *batch) {
    const Grid *grid = &region->job->plan.grid;
    const int64_t row = (int64_t)grid->axes[0].cells * grid->basis_count,
                  layer = row * grid->axes[1].cells;
    Members unusual = 0;
    int count = 0;
    for (; ready; count++) {
        int32_t place = batch->places[count] = places[take_member(&ready)];
        const Seat *seat = &region->seats[place];
        Spot spot = region->job->spots[region->spots[place]];
        SiteIndex site = batch->sites[count] = seat->first_site + spot.offset;
        batch->bases[count] = spot.basis;
        batch->tiles[count] = seat->tile;
        batch->time_bits[count] = bits_of_double(region->times[place].next);
        unusual |= (Members)((spot.basis < 0) | ((seat->shape | seat->edges | seat->echoes) != 0))
                   << count;
        const int64_t steps[] = {0, -row, row, -layer, layer};
        UNROLLED
        for (int i = 0; i < (region->is_deep ? 5 : 3); i++) {
            prefetch(thinner->view.species, site + steps[i]);
            if (thinner->source != RATES_FROM_KEYS && grid->payload_words == 1)
                prefetch(thinner->view.payload, (site + steps[i]) * (ptrdiff_t)sizeof(uint32_t));
        }
    }
    batch->count = count;
    batch->unusual = unusual;
}

PORTABLE void set_stream(Attempts *batch, int member, ShapeStream stream) {
    batch->mean_waits[member] = stream.mean_wait;
    batch->first_spots[member] = stream.first_spot;
    batch->spot_counts[member] = stream.spot_count;
}

PORTABLE void sort_out_attempts(const Region *region, const Thinner *thinner, Attempts *batch) {
    ShapeStream usual = region->streams->shapes[0];
    IN_VECTORS
    for (int i = 0; i < BATCH; i++)
        set_stream(batch, i, usual);
    Members idle = 0, near_edges = 0, echoed = 0;
    for (Members unusual = batch->unusual; unusual;) {
        int i = take_member(&unusual);
        const Seat *seat = &region->seats[batch->places[i]];
        Spot spot = region->job->spots[region->spots[batch->places[i]]];
        set_stream(batch, i, region->streams->shapes[seat->shape]);
        idle |= (Members)(spot.basis < 0) << i;
        near_edges |= (Members)is_near_edge(seat, spot) << i;
        echoed |= (Members)(seat->echoes != 0) << i;
    }
    batch->idle = idle;
    batch->near_edges = all_need_cells(thinner) ? first_members(batch->count) & ~idle : near_edges;
    batch->echoed = echoed;
}

// It works in whole vectors, on whatever earlier batches left past the last member.
PORTABLE void draw_attempts(const Calendar *calendar, const Region *region, Attempts *batch) {
    uint64_t firsts[BATCH], seconds[BATCH];
    int padded = (batch->count + BLOCKS_TOGETHER - 1) & -BLOCKS_TOGETHER;
    for (int i = 0; i < padded; i += BLOCKS_TOGETHER) {
        RandomBlocks blocks;
        random_blocks(region->window->key, batch->time_bits + i, batch->tiles + i,
                      &blocks); // as block_at
        memcpy(firsts + i, blocks.first, sizeof blocks.first);
        memcpy(seconds + i, blocks.second, sizeof blocks.second);
    }
    // The logarithm is a long chain, of which a CPU overlaps more in a loop of its own.
    double waits[BATCH];
    IN_VECTORS
    for (int i = 0; i < padded; i++)
        waits[i] = random_wait(seconds[i]);
    IN_VECTORS
    for (int i = 0; i < padded; i++) {
        double time = double_of_bits(batch->time_bits[i]);
        Attempt attempt = place_attempt(
            &region->job->plan, region->window, region->streams,
            (ShapeStream){batch->mean_waits[i], batch->first_spots[i], batch->spot_counts[i]}, time,
            firsts[i], waits[i]);
        batch->targets[i] = attempt.last_target;
        batch->next_times[i] = attempt.next;
        batch->spots[i] = attempt.spot;
    }
    IN_VECTORS
    for (int i = 0; i < padded; i++) {
        double time = double_of_bits(batch->time_bits[i]);
        RoughTimes rough = rough_times_of(region, (Times){time, batch->next_times[i]});
        batch->rough_now[i] = rough.now;
        batch->rough_next[i] = rough.next;
        batch->rough_own[i] = rough.own;
        batch->days[i] = day_from_tomorrow(calendar, time);
    }
}

PORTABLE void find_keys(const Thinner *thinner, const Attempts *batch, Members members,
                        bool needs_cell, int32_t keys[BATCH]) {
    while (members) {
        int i = take_member(&members);
        Aim aim = aim_at(batch->sites[i], batch->bases[i], needs_cell);
        keys[i] = aim_key(thinner, &aim);
    }
}

// Events come nearly in order of time, so `*last_bin` is nearly always that of the next.
PORTABLE void make_by_keys(const Region *region, const Thinner *thinner, const Attempts *batch,
                           Members members, uint32_t *last_bin) {
    const Lookup *lookup = &thinner->plan->tables.lookup;
    const double *totals = lookup->totals + (size_t)thinner->window->row * lookup->key_count;
    int32_t keys[BATCH] = {}, choices[BATCH]; // an idle member keeps key 0
    find_keys(thinner, batch, members & ~batch->near_edges, false, keys);
    find_keys(thinner, batch, batch->near_edges, true, keys);
    double limits[BATCH];
    for (int i = 0; i < batch->count; i++)
        limits[i] = totals[keys[i]];
    members &= members_below(batch->targets, limits, batch->count);
    for (Members events = members; events;) {
        int i = take_member(&events);
        choices[i] = choice_of_key(thinner, keys[i], batch->targets[i]);
    }
    const Bin *bins = thinner->window->bins;
    uint32_t bin = *last_bin;
    while (members) {
        int i = take_member(&members);
        Aim aim = aim_at(batch->sites[i], batch->bases[i], batch->near_edges >> i & 1);
        int32_t effect = write_choice(thinner, &aim, choices[i]);
        double time = region->times[batch->places[i]].now;
        if (__builtin_expect(time >= bins[bin].until || (bin && time < bins[bin - 1].until), 0))
            bin = bin_of_time(thinner->window, time);
        Pending pending = pending_in_bin(thinner->plan, thinner->window, thinner->slots, bin, time);
        pending_add(&pending, effect, 1);
    }
    *last_bin = bin;
}

PORTABLE void make_attempts(const Region *region, const Thinner *thinner, const Attempts *batch,
                            uint32_t *bin) {
    Members members = first_members(batch->count) & ~batch->idle;
    if (thinner->source == RATES_FROM_KEYS) {
        make_by_keys(region, thinner, batch, members, bin);
        return;
    }
    while (members) {
        int i = take_member(&members);
        Aim aim = aim_at(batch->sites[i], batch->bases[i], batch->near_edges >> i & 1);
        attempt_by_evaluator(thinner, &aim, region->times[batch->places[i]].now, batch->targets[i]);
    }
}

PORTABLE void seat_next_attempts(Calendar *calendar, const Region *region, const Attempts *batch) {
    for (int i = 0; i < batch->count; i++)
        seat_attempt(region, batch->places[i],
                     (Times){double_of_bits(batch->time_bits[i]), batch->next_times[i]},
                     (RoughTimes){batch->rough_now[i], batch->rough_next[i], batch->rough_own[i]},
                     batch->spots[i]);
    for (int i = 0; i < batch->count; i++)
        file_place(calendar, region, batch->places[i], batch->days[i]);
    for (Members echoed = batch->echoed; echoed;) {
        int32_t place = batch->places[take_member(&echoed)];
        echo_place(region, place, region->seats[place].echoes);
    }
}

PORTABLE void run_places(const Region *region, const Work *work) {
    const ThinningJob *job = region->job;
    const Thinner thinner =
        thinner_of(job, region->replica, region->window, work->source, region->slots);
    Calendar calendar;
    open_calendar(&calendar, region);
    Attempts batch = {};
    int32_t pending_count = 0;
    uint32_t bin = 0;
    while (calendar.today <= calendar.last_day) {
        if (calendar.firsts[calendar.today] == NO_PLACE) {
            calendar.today++;
            continue;
        }
        int32_t places[BATCH];
        gather_attempts(region, &thinner, places, take_ready(&calendar, region, places), &batch);
        sort_out_attempts(region, &thinner, &batch);
        draw_attempts(&calendar, region, &batch);
        make_attempts(region, &thinner, &batch, &bin);
        seat_next_attempts(&calendar, region, &batch);
        pending_count += job->plan.grid.payload_words ? batch.count : 0;
        if (pending_count + BATCH > MOST_PENDING_EVENTS) {
            sums_add_slots(&job->plan, region->team, region->replica, region->window->bin_count,
                           region->slots);
            clear_slots(region, region->window->bin_count);
            pending_count = 0;
        }
    }
}

#endif
