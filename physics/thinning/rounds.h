// How a GPU block runs a region: each round looks at every place, and a thread takes each attempt
// that may go ahead.
#ifndef KMC_THINNING_ROUNDS_H
#define KMC_THINNING_ROUNDS_H

#include "physics/base/bits.h"
#include "physics/base/deadline.h"
#include "physics/thinning/places.h"

// A lane takes a few places, and its warp reserves room for all that are ready at once.
PORTABLE void list_ready(const Region *region, uint32_t *count) {
    enum { TOGETHER = 2 };
    const ThinningJob *job = region->job;
    int lane = region->team.lane % 32;
    int32_t last = job->first_own + job->own_count - 1;
    uint32_t lower = (1u << lane) - 1;
    NOT_UNROLLED
    for (int32_t first = job->first_own + (region->team.lane - lane) * TOGETHER; first <= last;
         first += TOGETHER * region->team.width) {
        bool is_ready[TOGETHER], is_tie[TOGETHER], has_tie = false;
        UNROLLED
        for (int i = 0; i < TOGETHER; i++) {
            int32_t place = first + lane + 32 * i;
            float time = place <= last ? region->rough_times[place] : NAN,
                  watched = watched_time(region, min(place, last));
            is_ready[i] = time < watched;
            has_tie |= is_tie[i] = time == watched;
        }
        if (__builtin_expect(has_tie, 0)) {
            UNROLLED
            for (int i = 0; i < TOGETHER; i++)
                is_ready[i] |= is_tie[i] && wins_tie(region, first + lane + 32 * i);
        }
        uint32_t ready[TOGETHER], total = 0;
        UNROLLED
        for (int i = 0; i < TOGETHER; i++)
            total += bit_count(ready[i] = __ballot_sync(~0u, is_ready[i]));
        uint32_t at = __shfl_sync(~0u, lane ? 0 : add_atomically(count, total), 0);
        UNROLLED
        for (int i = 0; i < TOGETHER; at += bit_count(ready[i++]))
            if (is_ready[i])
                region->ready[at + bit_count(ready[i] & lower)] = (uint16_t)(first + lane + 32 * i);
    }
}

PORTABLE void step_place(const Region *region, const Thinner *thinner, int32_t place) {
    Spot spot = read_whole(&region->job->spots[region->spots[place]]);
    RandomBlock block =
        block_at(region->window, region->seats[place].tile, region->times[place].next);
    Seat seat = region->seats[place];
    Times times = region->times[place];
    Attempt attempt = place_attempt(&region->job->plan, region->window, region->streams,
                                    region->streams->shapes[seat.shape], times.next, block.first,
                                    random_wait(block.second));
    Times later = {times.next, attempt.next};
    seat_attempt(region, place, later, rough_times_of(region, later), attempt.spot);
    echo_place(region, place, seat.echoes);
    make_attempt(thinner, &seat, spot, times.now, attempt.last_target);
}

PORTABLE void run_places(const Region *region, const Work *work) {
    const ThinningJob *job = region->job;
    const Thinner thinner =
        thinner_of(job, region->replica, region->window, work->source, region->slots);
    Team team = region->team;
    // Only the evaluator can make a few rounds take long.
    bool may_be_late = work->source != RATES_FROM_KEYS;
    NOT_UNROLLED
    for (int round = 0; round < job->rounds; round++) {
        uint32_t *count = &region->counters[round & 1];
        list_ready(region, count);
        if (may_be_late && team.lane == 0)
            region->counters[2] = round > 0 && wall_nanoseconds() > work->deadline;
        block_sync();
        int32_t ready = (int32_t)*count;
        if (!ready || (may_be_late && region->counters[2]))
            return;
        if (team.lane == 0)
            region->counters[~round & 1] = 0;
        // A few more than the block has threads would double the time of the round. They wait.
        if (team.lane < ready)
            step_place(region, &thinner, region->ready[team.lane]);
        block_sync();
    }
}

#endif
