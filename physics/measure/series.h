// The time series.
#ifndef KMC_MEASURE_SERIES_H
#define KMC_MEASURE_SERIES_H

#include "physics/measure/meter.h"
#include "physics/measure/results.h"

SeriesExtent series_extent(const Ensemble *ensemble, int point);

// Fills the means and errors of the table.
void series_reduce(const Ensemble *ensemble, const Meter *meter, Results *results);

// Room for one quantity of some replicas that follow one another.
typedef struct {
    int64_t first_replica, replica_count;
    int64_t row_capacity;
    const SeriesExtent *extents; // [point]
    double *values;              // [replica_count][row_capacity]; NAN where a replica has no row
} SeriesBlock;

void series_fill(const Ensemble *ensemble, const Meter *meter, int quantity, SeriesBlock block);

#endif
