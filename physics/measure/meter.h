// Evaluates any quantity of a model, observables included, on any of the OpenMP threads.
#ifndef KMC_MEASURE_METER_H
#define KMC_MEASURE_METER_H

#include "physics/measure/quantities.h"

typedef struct {
    Arena arena;
    const Model *model;
    QuantityList quantities; // the measured ones, then the observables
    int threads;             // the most that may call meter_value at once
    struct Workspace *workspaces;
} Meter;

// `work` is about how many values will be asked for; little work gets one thread. The caller
// closes the meter, also after a failure.
bool meter_open(Meter *meter, const Model *model, double work, Error *error);
void meter_close(Meter *meter);

// `index` counts within Meter.quantities.
double meter_value(const Meter *meter, int index, const Reading *reading);
// An observable in a part of a span, to first order about the whole. These values average to that
// of the whole, and are finite also where the part alone would give 0/0.
double meter_linearised(const Meter *meter, int index, const Reading *whole, const Reading *part);

#endif
