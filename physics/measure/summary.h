// The time averages of each sweep point, and its status.
#ifndef KMC_MEASURE_SUMMARY_H
#define KMC_MEASURE_SUMMARY_H

#include "physics/measure/meter.h"
#include "physics/measure/results.h"

// Fills Results.summary and the arrays that follow it.
void summary_reduce(const Ensemble *ensemble, const Meter *meter, Results *results);

#endif
