// The last step of the evaluator: from sums of energies to a rate.
#ifndef KMC_RATES_RATE_TERMS_H
#define KMC_RATES_RATE_TERMS_H

#include "physics/base/limits.h"
#include "physics/rates/law.h"

// A sum, and the sum of its terms' sizes.
typedef struct __attribute__((aligned(16))) {
    double sum, size;
} EnergySum;

// Energies that cancel on paper must cancel here, or T = 0 would turn rounding into a wall.
PORTABLE double energy_total(EnergySum energy) {
    return (fabs(energy.sum) <= 0x1p-44 * energy.size) & (energy.size < INFINITY) ? 0 : energy.sum;
}

// All that a rate is made from. What is left to do has no branches, so a CPU does several at once.
typedef struct {
    double prefactor;
    int64_t law;      // a Law, as wide as the rest
    EnergySum change; // dE
    EnergySum height; // Ea, without proximity * dE
    double proximity;
    Interval kt;
} RateTerms;

// Ea, before it is raised to 0 or dE.
PORTABLE double barrier_of_terms(RateTerms terms) {
    double share = terms.proximity > 0 ? terms.proximity * energy_total(terms.change) : 0;
    EnergySum height = {terms.height.sum + share, terms.height.size + fabs(share)};
    return energy_total(height);
}

PORTABLE double capped_rate(double rate) {
    return rate < MAX_RATE ? rate : MAX_RATE;
}

PORTABLE double rate_of_terms(RateTerms terms) {
    double factor = terms.law == LAW_CONSTANT ? 1
                                              : law_factor(terms.law, energy_total(terms.change),
                                                           barrier_of_terms(terms), terms.kt);
    return capped_rate(terms.prefactor * factor);
}

#endif
