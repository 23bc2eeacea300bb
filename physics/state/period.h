// Cuts a replica's time into periods, over each of which its rates, or the bounds on them, hold.
// A period ends with its stage or epoch. Where rates have formulas, periods are also kept so short
// that few events are rejected. Their lengths follow from the replica's past alone, and not from
// the end of the run. Waits are memoryless, so a new period simply discards the pending draw.
#ifndef KMC_STATE_PERIOD_H
#define KMC_STATE_PERIOD_H

#include "physics/state/ledger.h"

// Of the stage; infinite for the last one.
PORTABLE double stage_end(const Ledger *ledger, const Schedule *schedule, uint64_t stage) {
    return stage + 1 < (uint64_t)ledger->stage_count
               ? ledger->row_times[schedule->first_stage_end + stage]
               : INFINITY;
}

// From the replica's clock.
PORTABLE void period_open(const Ledger *ledger, const Schedule *schedule, Replica *state,
                          double length) {
    while (stage_end(ledger, schedule, state->stage) <= state->clock)
        state->stage++;
    double next_time = double_of_bits(bits_of_double(state->clock) + 1);
    state->period_start = state->clock;
    state->period_end = fmin(fmax(state->clock + length, next_time),
                             fmin(stage_end(ledger, schedule, state->stage), state->epoch_end));
    state->rejections = 0;
}

// Bounds leave out the period's end, so that one of a single instant is exact, even at a jump.
PORTABLE double period_last_instant(const Replica *state) {
    return double_of_bits(bits_of_double(state->period_end) - 1);
}

// That many rejections cost about as much as new bounds for the whole lattice.
PORTABLE int64_t period_rejection_limit(int64_t sites) {
    return sites / 2 + 32;
}

// After the limit of rejections. A failed try at the whole rest of the stage says nothing about the
// usual length; if it did, the periods before a sudden pulse would shrink and never reach it.
PORTABLE void period_shorten(const Ledger *ledger, const Schedule *schedule, Replica *state) {
    double next_time = double_of_bits(bits_of_double(state->period_start) + 1);
    if (state->period_end <= fmax(state->period_start + state->period_length, next_time))
        state->period_length =
            fmin(state->period_length, state->period_end - state->period_start) / 4;
    period_open(ledger, schedule, state, state->period_length);
}

// At the end of a period. Rejections grow with the square of its length. After one in which nothing
// could happen, a bound over the rest of the stage may show that nothing ever will.
PORTABLE void period_follow(const Ledger *ledger, const Schedule *schedule, Replica *state,
                            int64_t sites, bool was_dead) {
    state->clock = state->period_end;
    state->draws++;
    if ((int64_t)state->rejections < period_rejection_limit(sites) / 4)
        state->period_length = 2 * fmax(state->period_length, 0x1p-53 * state->clock);
    period_open(ledger, schedule, state, was_dead ? INFINITY : state->period_length);
}

#endif
