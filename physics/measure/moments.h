// The mean and spread of independent values, taken one at a time.
#ifndef KMC_MEASURE_MOMENTS_H
#define KMC_MEASURE_MOMENTS_H

#include <math.h>

// The sums are of differences from the first value, so equal values give exactly that mean and no
// spread, and a large mean does not drown a small spread.
typedef struct {
    double count, first, sum, squares;
} Moments;

static inline void moments_add(Moments *moments, double value) {
    if (moments->count == 0 && isfinite(value))
        moments->first = value;
    double difference = value - moments->first;
    moments->count++;
    moments->sum += difference;
    moments->squares += difference * difference;
}

static inline double moments_mean(const Moments *moments) {
    return moments->first + moments->sum / moments->count;
}

// Of one value. NAN if there are fewer than two, or one is not finite.
static inline double moments_variance(const Moments *moments) {
    if (moments->count < 2)
        return NAN;
    double squares = moments->squares - moments->sum * moments->sum / moments->count;
    return squares < 0 ? 0 : squares / (moments->count - 1);
}

// The standard error of the mean.
static inline double moments_error(const Moments *moments) {
    return sqrt(moments_variance(moments) / moments->count);
}

#endif
