// The error of a time average from a single replica.
#ifndef KMC_MEASURE_BATCH_MEANS_H
#define KMC_MEASURE_BATCH_MEANS_H

// `values[i]` is the average from `times[i]` to `times[i + 1]`. Gives the standard error of the
// average over them all, or NAN if the batches are too few, or too short to be nearly independent.
double batch_means_error(const double *times, const double *values, int count);

#endif
