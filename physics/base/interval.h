// A closed range of numbers. rates/formula.h has its arithmetic.
#ifndef KMC_BASE_INTERVAL_H
#define KMC_BASE_INTERVAL_H

// Rounding can leave a bound short by a few units in the last place, which caps a rate by as much.
typedef struct {
    double low, high;
} Interval;

#endif
