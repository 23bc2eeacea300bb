// The answer of a run: the time series and the averages, as means and errors over the replicas.
#ifndef KMC_MEASURE_RESULTS_H
#define KMC_MEASURE_RESULTS_H

#include "physics/state/ensemble.h"

typedef struct {
    Arena arena; // owns everything below
} Results;

// Refuses an `observe` entry that names no quantity. Costs nothing that grows with the run.
bool results_check_model(const Model *model, Error *error);
// Bytes that computing and writing the results need beside the ensemble.
double results_bytes(const Model *model);

// The caller frees the results, also after a failure.
bool results_compute(const Ensemble *ensemble, Results *results, Error *error);
void results_free(Results *results);

#endif
