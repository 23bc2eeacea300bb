// When a site fires, and what it does then.
#ifndef KMC_RELAXATION_SITE_H
#define KMC_RELAXATION_SITE_H

#include "physics/rates/apply.h"
#include "physics/rates/evaluate.h"
#include "physics/tiles/window.h"

// One replica's lattice, or a frame of it, in one window.
typedef struct {
    const TiledPlan *plan;
    const Window *window;
    RateSource source;
    View view;
} Scenery;

PORTABLE double rate_at(const Scenery *scenery, const Position *at) {
    const Lookup *lookup = &scenery->plan->tables.lookup;
    if (scenery->source == RATES_FROM_KEYS)
        return lookup
            ->totals[scenery->window->row * lookup->key_count + key_at(&scenery->view, at)];
    return site_rates_until(&scenery->view, at, INFINITY).sum;
}

enum { SITE_BITS = 40 };

// The event of a site at a time has a block for each anchor that it touches, which gives that
// anchor's wait. The first also picks the move. An epoch starts as if each site had touched itself.
PORTABLE RandomBlock event_block(const Window *window, int64_t site, double time, int32_t touch) {
    return block_at(window, (uint64_t)touch << SITE_BITS | (uint64_t)site, time);
}

PORTABLE double block_wait(RandomBlock block) {
    return random_wait(block.first);
}

// Of an anchor that an event touches at `time`. It is infinite if the rate is 0.
PORTABLE double next_clock(const TiledPlan *plan, double time, double wait, double rate) {
    return rate == 0 ? INFINITY : clock_after(plan, time, wait / rate);
}

PORTABLE double draw_clock(const Scenery *scenery, const Position *at, int64_t event_site,
                           double time, int32_t touch) {
    double rate = rate_at(scenery, at);
    if (rate == 0)
        return INFINITY;
    return next_clock(scenery->plan, time,
                      block_wait(event_block(scenery->window, event_site, time, touch)), rate);
}

typedef struct {
    const Move *move;
    int32_t effect; // with a look-up table
} Firing;

// Of a site whose clock has come, by the second half of its event's first block. The target is
// below the rate even after rounding, so there is one.
PORTABLE Firing choose_move(const Scenery *scenery, const Position *at, uint64_t bits) {
    const Tables *tables = &scenery->plan->tables;
    const Lookup *lookup = &tables->lookup;
    double pick = random_uniform(bits);
    Firing firing = {NULL, 0};
    if (scenery->source != RATES_FROM_KEYS) {
        firing.move = site_rates_until(&scenery->view, at, pick * rate_at(scenery, at)).move;
        return firing;
    }
    int32_t key = key_at(&scenery->view, at), first_key = scenery->window->row * lookup->key_count;
    int32_t index = choice_index(lookup, lookup->cumulatives + (size_t)first_key * lookup->fours,
                                 key, pick * lookup->totals[first_key + key]);
    firing.move = &tables->moves[lookup->moves[index]];
    firing.effect = lookup->choices[index].effect;
    return firing;
}

PORTABLE void fire(const Scenery *scenery, const Position *at, Firing firing,
                   const Pending *pending) {
    if (scenery->source == RATES_FROM_KEYS) {
        move_write_species(&scenery->view, at, firing.move);
        pending_add(pending, firing.effect, 1);
    } else {
        move_apply(&scenery->view, at, firing.move, pending);
    }
}

#endif
