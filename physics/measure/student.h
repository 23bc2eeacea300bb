// Student's t distribution.
#ifndef KMC_MEASURE_STUDENT_H
#define KMC_MEASURE_STUDENT_H

#include "physics/measure/moments.h"

// From here on, the scatter between replicas is known well enough alone.
enum { MANY_REPLICAS = 8 };

// Both tails, by Wallace's approximation.
static inline double student_chance(double t_squared, double freedom) {
    double z = (8 * freedom + 1) / (8 * freedom + 3) * sqrt(freedom * log1p(t_squared / freedom));
    return erfc(z / sqrt(2));
}

// Times an estimated standard error, it gives one of which two make a 95% interval.
static inline double student_widening(int freedom) {
    static const double quantiles[] = {NAN, 12.706, 4.303, 3.182, 2.776, 2.571, 2.447};
    if (freedom < (int)(sizeof quantiles / sizeof *quantiles))
        return quantiles[freedom] / 2;
    return (1.96 + (2.372 + 3.2 / freedom) / freedom) / 2;
}

// The standard error, widened if they are few.
static inline double error_between_replicas(const Moments *moments) {
    int count = (int)moments->count;
    return moments_error(moments) * (count < MANY_REPLICAS ? student_widening(count - 1) : 1);
}

#endif
