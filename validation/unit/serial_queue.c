#include "validation/unit/serial_queue.h"

#include "physics/control/engine.h"
#include "physics/direct/direct.h"
#include "physics/relaxation/site.h"
#include "physics/thinning/thinning.h"

int64_t serial_queue_ties;

// Of those that tie, the first.
static int64_t earliest(const double *clocks, int64_t count) {
    int64_t best = 0;
    double least = clocks[0];
    for (int64_t i = 1; i < count; i++)
        if (__builtin_expect(clocks[i] < least, 0))
            least = clocks[best = i];
    return best;
}

static View whole_lattice(const TiledRun *run, int64_t replica) {
    return sites_view(&run->plan, &run->windows[replica],
                      sites_of_replica(&run->plan.grid, run->lattices, replica), run->plan.source);
}

static void enter_slots(const TiledRun *run, int64_t replica, Wide *slots) {
    const TiledPlan *plan = &run->plan;
    sums_add_slots(plan, one_lane(), replica, plan->bin_capacity, slots);
    memset(slots, 0, sizeof *slots * plan->bin_capacity * plan->slot_count);
}

// Draws the attempt and the one after it from nothing but the clock, and takes every site as near
// an edge. Returns whether it was an event.
static bool attempt_once(const ThinningRun *self, int64_t replica, int64_t tile, double *clock,
                         Wide *slots) {
    const TiledPlan *plan = &self->run.plan;
    const Window *window = &self->run.windows[replica];
    int32_t place[3];
    for (int64_t i = 0, rest = tile; i < 3; rest /= plan->grid.axes[i++].count)
        place[i] = (int32_t)(rest % plan->grid.axes[i].count);
    Seat seat = seat_of_tile(plan, place);
    double times[3] = {*clock};
    Attempt attempts[2];
    for (int i = 0; i < 2; i++) {
        RandomBlock block = block_at(window, seat.tile, times[i]);
        attempts[i] = place_attempt(plan, window, &self->streams[replica],
                                    self->streams[replica].shapes[seat.shape], times[i],
                                    block.first, random_wait(block.second));
        times[i + 1] = attempts[i].next;
    }
    *clock = times[1];
    Spot spot = self->spots.spots[attempts[0].spot];
    spot.margins = seat.edges = 1;
    Thinner thinner = thinner_of(&self->job, replica, window, plan->source, slots);
    return make_attempt(&thinner, &seat, spot, times[0], attempts[1].last_target);
}

static bool thin_in_order(TiledRun *run, Error *) {
    const ThinningRun *self = (ThinningRun *)run;
    Arena arena = {};
    Wide *slots = ARENA_NEW(&arena, Wide, ((size_t)run->plan.bin_capacity * run->plan.slot_count));
    int64_t tiles = run->plan.grid.tile_count;
    for (int64_t replica = 0; replica < run->chooser->replica_count; replica++) {
        const Window *window = &run->windows[replica];
        double *clocks = self->job.clocks[1] + replica * tiles, last = -1;
        if (window->is_fresh)
            memset(clocks, 0, (size_t)tiles * sizeof *clocks);
        for (int64_t tile; window->from < window->until &&
                           clocks[tile = earliest(clocks, tiles)] < window->until;) {
            double time = clocks[tile];
            if (!attempt_once(self, replica, tile, &clocks[tile], slots))
                continue;
            serial_queue_ties += time == last;
            last = time;
            enter_slots(run, replica, slots);
        }
    }
    arena_free(&arena);
    return true;
}

static Scenery scenery_of(const TiledRun *run, int64_t replica) {
    return (Scenery){&run->plan, &run->windows[replica], run->plan.source,
                     whole_lattice(run, replica)};
}

static double *site_clocks(const TiledRun *run, int64_t replica) {
    const Ensemble *ensemble = run->chooser->ensemble;
    return ensemble->clocks + (whole_lattice(run, replica).species - ensemble->species);
}

static bool add_clocks(TiledRun *run, Error *) {
    ensemble_add_clocks(run->chooser->ensemble);
    return true;
}

static void draw_every_clock(TiledRun *run, int64_t replica) {
    Scenery scenery = scenery_of(run, replica);
    run->window_lengths[replica] = INFINITY;
    for (int64_t site = 0; site < run->plan.grid.site_count && scenery.window->from == 0; site++) {
        Position at = position_of(&run->plan.tables.geometry, site);
        site_clocks(run, replica)[site] = draw_clock(&scenery, &at, site, 0, 0);
    }
}

static void fire_site(const Scenery *scenery, int64_t site, double *clocks, Wide *slots) {
    const Tables *tables = &scenery->plan->tables;
    double time = clocks[site];
    Position at = position_of(&tables->geometry, site);
    Firing firing = choose_move(scenery, &at, event_block(scenery->window, site, time, 0).second);
    Pending pending = pending_at(scenery->plan, scenery->window, slots, time, false);
    fire(scenery, &at, firing, &pending);
    for (int i = 0; i < firing.move->touches.count; i++) {
        SiteIndex touched = site_at(&tables->geometry, &at,
                                    &tables->touches[firing.move->touches.first + i].anchor);
        if (touched == NO_SITE)
            continue;
        Position there = position_of(&tables->geometry, touched);
        clocks[touched] = draw_clock(scenery, &there, site, time, i);
    }
}

static bool fire_in_order(TiledRun *run, Error *) {
    Arena arena = {};
    Wide *slots = ARENA_NEW(&arena, Wide, ((size_t)run->plan.bin_capacity * run->plan.slot_count));
    for (int64_t replica = 0; replica < run->chooser->replica_count; replica++) {
        Scenery scenery = scenery_of(run, replica);
        const Window *window = scenery.window;
        double *clocks = site_clocks(run, replica), last = -1;
        for (int64_t site;
             window->from < window->until &&
             clocks[site = earliest(clocks, run->plan.grid.site_count)] < window->until;) {
            serial_queue_ties += clocks[site] == last;
            last = clocks[site];
            fire_site(&scenery, site, clocks, slots);
            enter_slots(run, replica, slots);
        }
    }
    arena_free(&arena);
    return true;
}

Engine *serial_queue_open(Ensemble *ensemble, Batch batch, const EngineOptions *options,
                          Error *error) {
    static TiledMethod thinning, relaxation;
    static const TiledMethod *const methods[METHOD_COUNT] = {[METHOD_THINNING] = &thinning,
                                                             [METHOD_RELAXATION] = &relaxation};
    static const Backend serial = {direct_open_cpu, processor_open_cpu, methods};
    thinning = thinning_method;
    thinning.run_windows = thin_in_order;
    relaxation = relaxation_method;
    relaxation.load = relaxation.save = add_clocks;
    relaxation.enter_epoch = draw_every_clock;
    relaxation.run_windows = fire_in_order;
    return engine_open(&serial, ensemble, batch, options, error);
}
