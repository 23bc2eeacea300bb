// Thinning: each tile has a Poisson stream of attempts that does not depend on the state, and the
// trajectory is all attempts taken in order of (time, tile). An attempt picks a site and a number
// below a bound on its rate, and makes the move in whose rate that number falls, if there is one.
#ifndef KMC_THINNING_ATTEMPT_H
#define KMC_THINNING_ATTEMPT_H

#include "physics/rates/apply.h"
#include "physics/rates/evaluate.h"
#include "physics/tiles/window.h"

// Of one replica in one epoch. A stream starts afresh at each multiple of `slot`, with an attempt
// that does nothing, so a restart finds its place again by replaying less than one slot.
typedef struct __attribute__((aligned(16))) {
    double bound;          // on the rate of any site
    double slot, per_slot; // a power of two, and its inverse
    double mean_waits[8];  // of a tile, by the axes along which it is wide
} Streams;

typedef struct {
    double target; // uniform below the bound; infinite for an attempt that does nothing
    uint16_t basis;
    uint8_t cell[3]; // within the tile
    // Bit 2i if it can conflict with the tile before along axis i, and bit 2i + 1 with the one
    // after.
    uint8_t sides;
} Aim;

// A tile's next attempt. All zeros stand for one that is not drawn yet.
typedef struct {
    double next; // the time of the one after it
    Aim aim;
} Attempt;

// Takes the high part of a product as a choice, and leaves the low part, which is uniform again.
PORTABLE uint32_t take_choice(uint64_t *bits, uint32_t count) {
    uint64_t low = (uint64_t)(uint32_t)*bits * count, high = (*bits >> 32) * count + (low >> 32);
    *bits = high << 32 | (uint32_t)low;
    return (uint32_t)(high >> 32);
}

typedef struct {
    uint64_t bits;
    double wait; // exponential, with mean 1
} AttemptDraw;

PORTABLE AttemptDraw draw_attempt(const Window *window, uint32_t tile, double time) {
    RandomBlock block = block_at(window, tile, time);
    AttemptDraw draw = {block.first, -portable_log(random_uniform(block.second))};
    return draw;
}

// Bit i of `wide` is set if the tile is wide along axis i.
PORTABLE Attempt place_attempt(const TiledPlan *plan, const Window *window, const Streams *streams,
                               unsigned wide, double time, AttemptDraw draw) {
    double slots = time * streams->per_slot, whole_slots = floor(slots);
    bool is_idle = (slots == whole_slots) | (time < window->from);
    Attempt attempt;
    unsigned sides = 0;
    UNROLLED
    for (int i = 0; i < 3; i++) {
        const Axis *axis = &plan->grid.axes[i];
        int32_t width = axis->width + (int32_t)(wide >> i & 1),
                cell = (int32_t)take_choice(&draw.bits, (uint32_t)width);
        attempt.aim.cell[i] = (uint8_t)cell;
        sides |= (unsigned)(cell < axis->conflict) << 2 * i |
                 (unsigned)(cell >= width - axis->conflict) << (2 * i + 1);
    }
    attempt.aim.sides = (uint8_t)(is_idle ? 0 : sides);
    attempt.aim.basis = (uint16_t)take_choice(&draw.bits, (uint32_t)plan->grid.basis_count);
    attempt.aim.target = is_idle ? INFINITY : random_uniform(draw.bits) * streams->bound;
    double next = clock_after(plan, time, draw.wait * streams->mean_waits[wide]),
           slot_end = (whole_slots + 1) * streams->slot;
    attempt.next = next < slot_end ? next : slot_end;
    return attempt;
}

// One replica in one window.
typedef struct {
    const TiledPlan *plan;
    const Window *window;
    RateSource source;
    View view;
    Wide *slots; // pending, a row for each bin
    // Without a look-up table: see Candidates.
    const Span *candidate_spans;
    const int32_t *candidates;
    const double *candidate_sums;
} Thinner;

// Each candidate has a share of the bound, so only one is ever evaluated.
PORTABLE bool attempt_by_evaluator(const Thinner *thinner, const Position *at, double time,
                                   double target) {
    const View *view = &thinner->view;
    const double *sums = thinner->candidate_sums;
    Span span = thinner->candidate_spans[at->basis * view->tables->species_count +
                                         view->species[at->cell_start + at->basis]];
    int32_t index = span.first + knots_before(sums + span.first, span.count, target);
    if (index == span.first + span.count)
        return false;
    const Move *move = &view->tables->moves[thinner->candidates[index]];
    target -= index > span.first ? sums[index - 1] : 0;
    if (!move_matches(view, at, move) ||
        !move_is_accepted(view, at, move, thinner->window->epoch_start + time, target))
        return false;
    Pending pending = pending_at(thinner->plan, thinner->window, thinner->slots, time, true);
    move_apply(view, at, move, &pending);
    return true;
}

PORTABLE bool attempt_by_key(const Thinner *thinner, const Position *at, double time,
                             double target) {
    const Tables *tables = &thinner->plan->tables;
    const Lookup *lookup = &tables->lookup;
    int32_t key = key_at(&thinner->view, at), first_key = thinner->window->row * lookup->key_count;
    if (!(target < lookup->totals[first_key + key]))
        return false;
    int32_t index =
        choice_index(lookup, lookup->cumulatives + (size_t)first_key * lookup->fours, key, target);
    move_write_species(&thinner->view, at, &tables->moves[lookup->moves[index]]);
    Pending pending = pending_at(thinner->plan, thinner->window, thinner->slots, time, true);
    pending_add(&pending, lookup->choices[index].effect, 1);
    return true;
}

// `start` is the tile's first cell. Returns whether it was an event.
PORTABLE bool make_attempt(const Thinner *thinner, const uint32_t start[3], const Aim *aim,
                           double time) {
    // An idle attempt has not waited its turn, so it must not even read.
    if (aim->target == INFINITY)
        return false;
    const Geometry *geometry = &thinner->plan->tables.geometry;
    Position at = {{0, 0, 0}, aim->basis, 0, true};
    UNROLLED
    for (int i = 0; i < 3; i++) {
        at.cell[i] = start[i] + aim->cell[i];
        at.is_inner &= at.cell[i] - geometry->margin[i] < geometry->inner[i];
    }
    at.cell_start = grid_site(&thinner->plan->grid, at.cell, 0);
    if (thinner->source != RATES_FROM_KEYS)
        return attempt_by_evaluator(thinner, &at, time, aim->target);
    // Twice, so that the usual case compiles with no edges in it.
    if (at.is_inner) // NOLINT(bugprone-branch-clone)
        return attempt_by_key(thinner, &at, time, aim->target);
    at.is_inner = false;
    return attempt_by_key(thinner, &at, time, aim->target);
}

#endif
