#include "physics/model/spacing.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

Step step_of(double interval) {
    enum { EXACT_POWERS_OF_TEN = 22 };
    double denominator = 1;
    for (int digits = 0; digits <= EXACT_POWERS_OF_TEN; digits++) {
        double numerator = round(interval * denominator);
        if (numerator < 1e9 && numerator / denominator == interval)
            return (Step){numerator, denominator};
        denominator *= 10;
    }
    return (Step){interval, 1};
}

// The short decimal that `value` misses by rounding alone, if there is one.
static double tidy(double value, double rounding) {
    char text[32];
    snprintf(text, sizeof text, "%.11g", fabs(value) <= rounding ? 0 : value);
    double decimal = strtod(text, NULL);
    return fabs(decimal - value) <= rounding ? decimal : value;
}

double decimal_sum(double a, double b) {
    return a == 0 ? b : tidy(a + b, 2 * DBL_EPSILON * (a + b));
}

double decade_value(double from, int per_decade, int64_t index) {
    double value = (double)(from * powl(10, (long double)index / per_decade));
    return tidy(value, 4 * DBL_EPSILON * value);
}

double range_value(const Range *range, int index) {
    if (index == 0 || index == range->count - 1)
        return index ? range->to : range->from;
    long double share = (long double)index / (range->count - 1);
    if (range->is_logarithmic) {
        double value = (double)(range->from * powl((long double)range->to / range->from, share));
        return tidy(value, 4 * DBL_EPSILON * fabs(value));
    }
    return tidy((double)(range->from * (1 - share) + range->to * share),
                2 * DBL_EPSILON * fmax(fabs(range->from), fabs(range->to)));
}
