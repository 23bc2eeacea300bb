// The laws by which the energy change of an event, dE, and its barrier, Ea, scale its rate.
//
// No factor may rise with dE or Ea, since the least of those over a time must bound the rate. A law
// is chosen by selects and not by branches, so that a CPU evaluates several events at once.
#ifndef KMC_RATES_LAW_H
#define KMC_RATES_LAW_H

#include "physics/base/interval.h"
#include "physics/base/maths.h"

typedef enum {
    LAW_CONSTANT,       // 1, whatever the functions below give
    LAW_METROPOLIS,     // exp(-max(0, dE) / kT)
    LAW_GLAUBER,        // 1 / (1 + exp(dE / kT))
    LAW_BARRIER,        // exp(-max(0, dE, Ea) / kT)
    LAW_BALANCE,        // exp(-dE / kT): the reverse of a step whose rate is constant
    LAW_LINEAR_BARRIER, // exp(-Ea / kT)
} Law;

// Ea is the sum of BarrierRule.base, Placement.barrier_shift, proximity * (dE -
// Placement.reference_energy), and the energy of lifting, if there is any.
PORTABLE bool law_has_barrier(Law law) {
    return law == LAW_BARRIER || law == LAW_LINEAR_BARRIER;
}

// The energy that the law sets against kT. `law` is a Law, as wide as the rest for vectors.
PORTABLE double law_climb(int64_t law, double change, double barrier) {
    double climb = (law == LAW_LINEAR_BARRIER) | ((law == LAW_BARRIER) & (barrier > change))
                       ? barrier
                       : change;
    return ((law == LAW_METROPOLIS) | (law == LAW_BARRIER)) & (climb < 0) ? 0 : climb;
}

// The least energy / kT, with its limit at T = 0.
PORTABLE double thermal_ratio(double energy, Interval kt) {
    double divisor = energy > 0 ? kt.high : kt.low;
    return energy == 0 ? 0 : energy / (divisor > 0 ? divisor : 0);
}

PORTABLE double law_factor(int64_t law, double change, double barrier, Interval kt) {
    double ratio = thermal_ratio(law_climb(law, change, barrier), kt);
    double weight = ratio == 0 ? 1 : portable_exp(law == LAW_GLAUBER ? ratio : -ratio);
    return law == LAW_GLAUBER ? 1 / (1 + weight) : weight;
}

#endif
