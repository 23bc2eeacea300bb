// The factor by which a law scales a rate.
#ifndef KMC_RATES_LAW_H
#define KMC_RATES_LAW_H

#include "physics/base/maths.h"
#include "physics/rates/law_names.h"

// energy / kT, with its limit at T = 0.
PORTABLE double thermal_ratio(double energy, double kt) {
    return energy == 0 ? 0 : energy / kt;
}

PORTABLE double law_factor(Law law, double energy_change, double kt) {
    double ratio = thermal_ratio(energy_change, kt);
    if (law == LAW_GLAUBER)
        return 1 / (1 + portable_exp(ratio));
    return ratio > 0 ? portable_exp(-ratio) : 1;
}

#endif
