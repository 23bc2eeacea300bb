// The error of a time average over a few replicas, from how it fluctuates within the window.
#ifndef KMC_MEASURE_TIME_ERROR_H
#define KMC_MEASURE_TIME_ERROR_H

#include "physics/base/arena.h"

enum { LEAST_BATCHES = 6 };

// What all quantities of one window share.
typedef struct Fluctuations Fluctuations;

// The window is cut at `times` into `batches`, at least LEAST_BATCHES. The arena owns the result.
const Fluctuations *fluctuations_create(const double *times, int batches, int replicas,
                                        Arena *arena);

typedef struct {
    double error;       // two of them make a 95% interval; NAN if a value is not finite
    double relaxations; // about how many relaxation times the window lasts
} TimeError;

// `values` is [replica][batch].
TimeError time_error(const Fluctuations *all, const double *values);

#endif
