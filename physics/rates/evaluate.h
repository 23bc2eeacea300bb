// The rate evaluator. Where values have formulas, it gives an upper bound on each rate over the
// view's time, and so lower bounds on energies; for an instant, both are exact.
#ifndef KMC_RATES_EVALUATE_H
#define KMC_RATES_EVALUATE_H

#include "physics/rates/law.h"
#include "physics/rates/match.h"

// One move at one anchor.
typedef struct {
    const View *view;
    const Position *anchor;
    const Move *move;
    Domain domain; // only if the view varies
} Candidate;

// The centre is wrapped into the box, so a step and its reverse agree on it across an edge.
PORTABLE Candidate candidate_of(const View *view, const Position *anchor, const Move *move) {
    Candidate candidate = {view, anchor, move, {view->time, {{0, 0}, {0, 0}, {0, 0}}}};
    for (int i = 0; view->varies && i < 3; i++) {
        double along = anchor->cell[i] + move->centre[i], wrap = view->tables->geometry.wrap[i];
        along = wrap > 0 ? along - wrap * floor(along / wrap) : along;
        for (int axis = 0; axis < 3; axis++)
            candidate.domain.position[axis] = interval_of_point(
                candidate.domain.position[axis].low + along * view->tables->cell[i][axis]);
    }
    return candidate;
}

PORTABLE bool uses_position(const Instruction *next) {
    while (next->operation != OP_END && next->operation != OP_POSITION)
        next++;
    return next->operation == OP_POSITION;
}

PORTABLE_CALL Interval kept_range(KeptRanges *kept, int32_t index, const Instruction *formula,
                                  const double *values, const Domain *domain) {
    if (kept->states[index] != RANGE_KEPT)
        kept->ranges[index] = formula_range(formula, values, domain);
    if (kept->states[index] == RANGE_UNKNOWN)
        kept->states[index] = uses_position(formula) ? RANGE_DEPENDS_ON_POSITION : RANGE_KEPT;
    return kept->ranges[index];
}

PORTABLE Interval value_range(const Candidate *candidate, int32_t index) {
    const View *view = candidate->view;
    if (!view->varies || view->formula_starts[index] < 0)
        return interval_of_point(view->values[index]);
    // A copy, or the call would force the candidate and all that it points to out of registers.
    Domain domain = candidate->domain;
    const Instruction *formula = view->tables->instructions + view->formula_starts[index];
    if (!IS_DEVICE_CODE && view->kept && index < KEPT_RANGES)
        return kept_range(view->kept, index, formula, view->values, &domain);
    return formula_range(formula, view->values, &domain);
}

PORTABLE void energy_add(EnergySum *energy, Interval term, double weight) {
    double least = weight * (weight < 0 ? term.high : term.low);
    energy->sum += least;
    energy->size += fabs(least);
}

PORTABLE void energy_add_values(EnergySum *energy, const Candidate *candidate, Span span,
                                double weight) {
    NOT_UNROLLED
    for (int i = span.first; i < span.first + span.count; i++) {
        WeightedValue term = candidate->view->tables->weighted_values[i];
        if (weight * term.weight != 0)
            energy_add(energy, value_range(candidate, term.value), weight * term.weight);
    }
}

// Two sums that take turns, which halves the chain of additions.
typedef struct {
    EnergySum next, last;
} TwoSums;

PORTABLE EnergySum energy_plus(EnergySum a, EnergySum b) {
    EnergySum both = {a.sum + b.sum, a.size + b.size};
    return both;
}

PORTABLE TwoSums add_in_turn(TwoSums sums, EnergySum term) {
    TwoSums added = {sums.last, energy_plus(sums.next, term)};
    return added;
}

PORTABLE EnergySum entry_energy(const Candidate *candidate, int32_t entry) {
    const View *view = candidate->view;
    if (!view->varies && view->pair_sums)
        return view->pair_sums[entry];
    PairEnergies pair = view->tables->pair_energies[entry];
    double made = value_range(candidate, pair.made).low;
    double broken = value_range(candidate, pair.broken).high;
    EnergySum term = {made - broken, fabs(made) + fabs(broken)};
    return term;
}

// Of the pairs and triples. Both ways give the same bits; the second is shorter to compile.
PORTABLE EnergySum tabulated_energy(const Candidate *candidate, const EnergyChange *change) {
    const View *view = candidate->view;
    const Position *at = candidate->anchor;
    TwoSums sums = {{0, 0}, {0, 0}};
    if (!IS_DEVICE_CODE && at->is_inner && !view->varies && view->pair_sums) {
        const Tables *tables = view->tables;
        for (int i = 0; i < change->pairs.count; i++)
            sums = add_in_turn(
                sums,
                view->pair_sums[pair_entry(view, at, &tables->pairs[change->pairs.first + i])]);
        for (int i = 0; i < change->triples.count; i++)
            sums = add_in_turn(sums, view->pair_sums[triple_entry(
                                         view, at, &tables->triples[change->triples.first + i])]);
    } else {
        NOT_UNROLLED
        for (int i = 0; i < change->pairs.count + change->triples.count; i++)
            sums = add_in_turn(sums, entry_energy(candidate, tabulated_entry(view, at, change, i)));
    }
    return energy_plus(sums.next, sums.last);
}

PORTABLE void energy_add_clusters(EnergySum *energy, const Candidate *candidate,
                                  const EnergyChange *change) {
    *energy = energy_plus(*energy, tabulated_energy(candidate, change));
    for (int i = 0; i < change->bonds.count; i++) {
        const Bonds *bonds = &candidate->view->tables->bonds[change->bonds.first + i];
        int found = count_by_payload(candidate->view, candidate->anchor, &bonds->count);
        if (found)
            energy_add(energy, value_range(candidate, bonds->value), bonds->sign * found);
    }
    MatchEdge cursor = change->others;
    for (int32_t value, sign;
         (value = cluster_next(candidate->view, candidate->anchor, &cursor, &sign)) >= 0;)
        energy_add(energy, value_range(candidate, value), sign);
}

// Energies that cancel on paper must cancel here, or T = 0 would turn rounding into a wall.
PORTABLE double energy_total(EnergySum energy) {
    return fabs(energy.sum) <= 0x1p-44 * energy.size && energy.size < INFINITY ? 0 : energy.sum;
}

// Of clusters, gases and fields.
PORTABLE double energy_change(const Candidate *candidate) {
    EnergySum energy = {0, 0};
    energy_add_clusters(&energy, candidate, &candidate->move->clusters);
    energy_add_values(&energy, candidate, candidate->move->energy_shift, 1);
    return energy_total(energy);
}

PORTABLE EnergySum barrier_without_lift(const Candidate *candidate, Interval base, double change) {
    const Barrier *barrier = &candidate->view->tables->barriers[candidate->move->barrier];
    double proximity = candidate->view->values[barrier->proximity];
    proximity = barrier->is_reverse ? 1 - proximity : proximity;
    EnergySum height = {0, 0};
    energy_add(&height, base, 1);
    energy_add_values(&height, candidate, barrier->shift, 1);
    energy_add_values(&height, candidate, barrier->reference_energy, -proximity);
    if (proximity > 0)
        energy_add(&height, interval_of_point(change), proximity);
    return height;
}

// Ea of LAW_BARRIER, before it is raised to 0 or dE. `shift` is the term_shift of the move's rate.
PORTABLE double barrier_height(const Candidate *candidate, int32_t shift, double change) {
    const Barrier *barrier = &candidate->view->tables->barriers[candidate->move->barrier];
    EnergySum height =
        barrier_without_lift(candidate, value_range(candidate, barrier->base + shift), change);
    if (barrier->lifts)
        energy_add_clusters(&height, candidate, &barrier->lift);
    return energy_total(height);
}

PORTABLE double evaluate_move(const View *view, const Position *anchor, const Move *move) {
    int32_t shift = take_counts(view, anchor, &move->rate);
    if (shift < 0)
        return 0;
    Candidate candidate = candidate_of(view, anchor, move);
    double rate = value_range(&candidate, move->rate.value + shift).high;
    if (!(rate > 0))
        return 0;
    if (move->law != LAW_CONSTANT) {
        double change = energy_change(&candidate);
        double barrier = move->law == LAW_BARRIER ? barrier_height(&candidate, shift, change) : 0;
        rate *= law_factor(move->law, change, barrier, value_range(&candidate, VALUE_KT));
    }
    return rate < MAX_RATE ? rate : MAX_RATE;
}

// Most anchors are inner and most rates fixed. The CPU has a copy of the evaluator that knows both.
PORTABLE bool is_plain(const View *view, const Position *anchor) {
    return !IS_DEVICE_CODE && anchor->is_inner && !view->varies;
}

PORTABLE_LARGE double move_rate(const View *view, const Position *anchor, const Move *move) {
    if (!is_plain(view, anchor))
        return evaluate_move(view, anchor, move);
    View fixed = *view;
    Position inner = *anchor;
    fixed.varies = false;
    inner.is_inner = true;
    return evaluate_move(&fixed, &inner, move);
}

typedef struct {
    double before, sum; // without and with the last move
    const Move *move;   // the one that took the sum past the target, if any did
} RateSum;

PORTABLE RateSum sum_rates(const View *view, const Position *anchor, double target, bool plain) {
    RateSum rates = {0, 0, NULL};
    MatchEdge cursor = match_start(view, view->tables->move_roots, anchor);
    while (rates.sum <= target && (rates.move = move_next(view, anchor, &cursor))) {
        rates.before = rates.sum;
        rates.sum +=
            plain ? evaluate_move(view, anchor, rates.move) : move_rate(view, anchor, rates.move);
    }
    return rates;
}

// Adds up the rates at an anchor until they pass the target. A move of rate zero never does.
PORTABLE_LARGE RateSum site_rates_until(const View *view, const Position *anchor, double target) {
    if (!is_plain(view, anchor))
        return sum_rates(view, anchor, target, false);
    View fixed = *view;
    Position inner = *anchor;
    fixed.varies = false;
    inner.is_inner = true;
    return sum_rates(&fixed, &inner, target, true);
}

// Whether a move that was picked by its bound happens at `time`. `target` is uniform below the
// bound.
PORTABLE bool move_is_accepted(const View *view, const Position *anchor, const Move *move,
                               double time, double target) {
    View now = *view;
    now.time = interval_of_point(time);
    now.kept = NULL;
    return target < move_rate(&now, anchor, move);
}

PORTABLE double site_rate(const View *view, SiteIndex site) {
    Position anchor = position_of(&view->tables->geometry, site);
    return site_rates_until(view, &anchor, INFINITY).sum;
}

#endif
