// The factor by which a law scales a rate. None rises with dE or the barrier, so the least of those
// over a time gives a bound on the rate.
#ifndef KMC_RATES_LAW_H
#define KMC_RATES_LAW_H

#include "physics/rates/formula.h"
#include "physics/rates/law_names.h"

// The least energy / kT, with its limit at T = 0.
PORTABLE double thermal_ratio(double energy, Interval kt) {
    double divisor = energy > 0 ? kt.high : kt.low;
    return energy == 0 ? 0 : energy / (divisor > 0 ? divisor : 0);
}

// `barrier` is only for LAW_BARRIER.
PORTABLE double law_factor(Law law, double energy_change, double barrier, Interval kt) {
    double climb = law == LAW_BARRIER && barrier > energy_change ? barrier : energy_change;
    double ratio = thermal_ratio(climb, kt);
    if (ratio <= 0 && (law == LAW_METROPOLIS || law == LAW_BARRIER))
        return 1;
    double weight = portable_exp(law == LAW_GLAUBER ? ratio : -ratio);
    return law == LAW_GLAUBER ? 1 / (1 + weight) : weight;
}

#endif
