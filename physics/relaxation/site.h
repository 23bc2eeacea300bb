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

PORTABLE RandomBlock site_block(const Scenery *scenery, const Position *at, double time) {
    return block_at(scenery->window, (uint64_t)grid_site(&scenery->plan->grid, at->cell, at->basis),
                    time);
}

// Of a site that an event touches at `time`.
PORTABLE double draw_clock(const Scenery *scenery, const Position *at, double time) {
    double rate = rate_at(scenery, at);
    if (rate == 0)
        return INFINITY;
    return clock_after(scenery->plan, time,
                       -portable_log(random_uniform(site_block(scenery, at, time).first)) / rate);
}

typedef struct {
    const Move *move;
    int32_t effect; // with a look-up table
} Firing;

// Of a site whose clock has come. The target is below the rate even after rounding, so there is
// one.
PORTABLE Firing choose_move(const Scenery *scenery, const Position *at, double time) {
    const Tables *tables = &scenery->plan->tables;
    const Lookup *lookup = &tables->lookup;
    double pick = random_uniform(site_block(scenery, at, time).second);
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

PORTABLE void fire(const Scenery *scenery, const Position *at, Firing firing, Wide *slots,
                   double time) {
    Pending pending = pending_at(scenery->plan, scenery->window, slots, time, false);
    if (scenery->source == RATES_FROM_KEYS) {
        move_write_species(&scenery->view, at, firing.move);
        pending_add(&pending, firing.effect, 1);
    } else {
        move_apply(&scenery->view, at, firing.move, &pending);
    }
}

#endif
