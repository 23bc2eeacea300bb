// Thinning: each tile has a Poisson stream of attempts that does not depend on the state, and the
// trajectory is all attempts taken in order of (time, tile). An attempt picks a site and a number
// below a bound on its rate, and makes the move in whose rate that number falls, if there is one.
#ifndef KMC_THINNING_ATTEMPT_H
#define KMC_THINNING_ATTEMPT_H

#include "physics/rates/apply.h"
#include "physics/rates/evaluate.h"
#include "physics/tiles/window.h"

// Bit i of a tile's shape is set if it is wide along axis i. A set of sides has bit 2i for the
// lower end of axis i, and bit 2i + 1 for the upper.
enum { SHAPE_COUNT = 8 };

// One site of the tiles of one shape.
typedef struct __attribute__((aligned(16))) {
    int64_t offset;   // from the tile's first site
    int32_t basis;    // -1 for IDLE_SPOT
    uint32_t margins; // the sides past which its events can read
} Spot;

// Of an attempt that does nothing.
enum { IDLE_SPOT = 0 };

typedef struct __attribute__((aligned(16))) {
    double mean_wait;
    uint32_t first_spot, spot_count;
} ShapeStream;

// Of one replica in one epoch. A stream starts afresh at each multiple of `slot`, with an idle
// attempt, so a restart finds its place again by replaying less than one slot.
typedef struct __attribute__((aligned(16))) {
    double bound;          // on the rate of any site
    double slot, per_slot; // a power of two, and its inverse
    ShapeStream shapes[SHAPE_COUNT];
} Streams;

// Of the slot that a window starts in.
PORTABLE double first_slot_start(const Streams *streams, const Window *window) {
    return floor(window->from * streams->per_slot) * streams->slot;
}

// What stays the same about a tile.
typedef struct __attribute__((aligned(16))) {
    int64_t first_site;
    uint32_t tile;
    uint8_t shape;
    uint8_t edges;  // the sides at which it is near the edge of the box
    uint8_t echoes; // the sides at which its region wraps round; see echo_place
} Seat;

PORTABLE Seat seat_of_tile(const TiledPlan *plan, const int32_t tile[3]) {
    const Geometry *geometry = &plan->tables.geometry;
    uint32_t start[3];
    unsigned shape = 0, edges = 0;
    UNROLLED
    for (int i = 0; i < 3; i++) {
        const Axis *axis = &plan->grid.axes[i];
        start[i] = tile_start(axis, tile[i]);
        uint32_t end = start[i] + (uint32_t)tile_width(axis, tile[i]);
        shape |= (unsigned)(tile[i] < axis->wide) << i;
        edges |= (unsigned)(start[i] < geometry->margin[i]) << 2 * i |
                 (unsigned)(end > geometry->margin[i] + geometry->inner[i]) << (2 * i + 1);
    }
    Seat seat = {grid_site(&plan->grid, start, 0), (uint32_t)tile_index(&plan->grid, tile),
                 (uint8_t)shape, (uint8_t)edges, 0};
    return seat;
}

// Takes the high part of a product as a choice, and leaves the low part, which is uniform again.
PORTABLE uint32_t take_choice(uint64_t *bits, uint32_t count) {
    uint64_t low = (uint64_t)(uint32_t)*bits * count, high = (*bits >> 32) * count + (low >> 32);
    *bits = high << 32 | (uint32_t)low;
    return (uint32_t)(high >> 32);
}

typedef struct {
    double last_target; // uniform below the bound
    uint32_t spot;
    double next; // the time of the attempt after it
} Attempt;

// The block of an attempt's time gives its site, by its first half, and the wait after it. The
// first half also gives the target of the attempt before, so that no target is ever stored.
PORTABLE Attempt place_attempt(const TiledPlan *plan, const Window *window, const Streams *streams,
                               ShapeStream stream, double time, uint64_t bits, double wait) {
    double slots = time * streams->per_slot, whole_slots = floor(slots);
    bool is_idle = (slots == whole_slots) | (time < window->from);
    uint32_t spot = stream.first_spot + take_choice(&bits, stream.spot_count);
    double next = clock_after(plan, time, wait * stream.mean_wait),
           slot_end = fma(whole_slots, streams->slot, streams->slot);
    Attempt attempt = {random_uniform(bits) * streams->bound, is_idle ? (uint32_t)IDLE_SPOT : spot,
                       next < slot_end ? next : slot_end};
    return attempt;
}

// What a choice of the look-up table does. On a GPU every look-up in a chain takes as long as a
// read of the lattice, so this gathers them.
typedef struct __attribute__((aligned(16))) {
    int32_t offsets[2]; // of the sites that it writes, as Offset.linear; one site stands twice
    uint8_t species[2];
    uint16_t effect;  // 0 if it is no event
    int32_t has_more; // writes than these
} Stamp;

// One replica in one window.
typedef struct {
    const TiledPlan *plan;
    const Window *window;
    RateSource source;
    View view;
    Wide *slots;         // pending, a row for each bin
    const Stamp *stamps; // as Lookup.choices
    // Without a look-up table: see Candidates.
    const Span *candidate_spans;
    const int32_t *candidates;
    const double *candidate_sums;
} Thinner;

PORTABLE bool is_near_edge(const Seat *seat, Spot spot) {
    return spot.margins & seat->edges;
}

PORTABLE bool all_need_cells(const Thinner *thinner) {
    return thinner->source == RATES_FROM_KEYS && keys_have_zones(&thinner->plan->tables.keys);
}

// Where an attempt falls.
typedef struct {
    Position inner; // has no coordinates, which are worked out only if the site needs them
    bool needs_cell;
} Aim;

PORTABLE Aim aim_at(SiteIndex site, int32_t basis, bool needs_cell) {
    Aim aim = {{{0, 0, 0}, basis, site - basis, true}, needs_cell};
    return aim;
}

PORTABLE Position aim_position(const Thinner *thinner, const Aim *aim) {
    Position at =
        position_of(&thinner->plan->tables.geometry, aim->inner.cell_start + aim->inner.basis);
    at.is_inner = !aim->needs_cell;
    return at;
}

// Each candidate has a share of the bound, so only one is ever evaluated.
PORTABLE bool attempt_by_evaluator(const Thinner *thinner, const Aim *aim, double time,
                                   double target) {
    const Position position = aim_position(thinner, aim), *at = &position;
    const View *view = &thinner->view;
    const double *sums = thinner->candidate_sums;
    Span span = thinner->candidate_spans[at->basis * view->tables->species_count +
                                         view->species[at->cell_start + at->basis]];
    int32_t index = span.first + knots_before(sums + span.first, span.count, target);
    if (index == span.first + span.count)
        return false;
    const Move *move = &view->tables->moves[thinner->candidates[index]];
    target -= index > span.first ? sums[index - 1] : 0;
    if (!move_happens(view, at, move, thinner->window->epoch_start + time, target))
        return false;
    Pending pending = pending_at(thinner->plan, thinner->window, thinner->slots, time, true);
    move_apply(view, at, move, &pending);
    return true;
}

PORTABLE int32_t aim_key(const Thinner *thinner, const Aim *aim) {
    if (!aim->needs_cell)
        return key_at(&thinner->view, &aim->inner);
    Position at = aim_position(thinner, aim);
    return key_at(&thinner->view, &at);
}

// Index into Lookup.choices.
PORTABLE int32_t choice_of_key(const Thinner *thinner, int32_t key, double target) {
    const Lookup *lookup = &thinner->plan->tables.lookup;
    int32_t first_key = thinner->window->row * lookup->key_count;
    return choice_index(lookup, lookup->cumulatives + (size_t)first_key * lookup->fours, key,
                        target);
}

// Returns its effect, which is left to count.
PORTABLE int32_t write_choice(const Thinner *thinner, const Aim *aim, int32_t index) {
    const Tables *tables = &thinner->plan->tables;
    Stamp stamp = read_whole(&thinner->stamps[index]);
    if (!stamp.effect)
        return 0;
    if (aim->needs_cell || stamp.has_more) {
        Position at = aim_position(thinner, aim);
        at.is_inner = false;
        move_write_species(&thinner->view, &at, &tables->moves[tables->lookup.moves[index]]);
    } else {
        thinner->view.species[aim->inner.cell_start + stamp.offsets[0]] = stamp.species[0];
        thinner->view.species[aim->inner.cell_start + stamp.offsets[1]] = stamp.species[1];
    }
    return stamp.effect;
}

// Returns whether it was an event.
PORTABLE bool make_attempt(const Thinner *thinner, const Seat *seat, Spot spot, double time,
                           double target) {
    // An idle attempt has not waited its turn, so it must not even read.
    if (spot.basis < 0)
        return false;
    Aim aim = aim_at((SiteIndex)(seat->first_site + spot.offset), spot.basis,
                     is_near_edge(seat, spot) || all_need_cells(thinner));
    if (thinner->source != RATES_FROM_KEYS)
        return attempt_by_evaluator(thinner, &aim, time, target);
    int32_t effect =
        write_choice(thinner, &aim, choice_of_key(thinner, aim_key(thinner, &aim), target));
    if (effect)
        count_effect(thinner->plan, thinner->window, thinner->slots, effect, time);
    return effect;
}

#endif
