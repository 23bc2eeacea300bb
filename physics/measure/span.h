// The tallies of one replica at an instant, or averaged between two marks.
#ifndef KMC_MEASURE_SPAN_H
#define KMC_MEASURE_SPAN_H

#include <float.h>

#include "physics/state/ensemble.h"

typedef struct {
    const Mark *from; // NULL for an instant, which needs no integrals
    const Mark *to;
} TimeSpan;

// Tallies first, first + stride, ...
typedef struct {
    int first, count, stride;
} TallyRange;

static inline double span_duration(TimeSpan span) {
    return span.to->time - span.from->time;
}

// The sum of some levels. An average that only rounding keeps from a constant is that constant.
static inline double span_levels(TimeSpan span, TallyRange range) {
    int last = range.first + (range.count - 1) * range.stride;
    int64_t after = 0;
    for (int i = range.first; i <= last; i += range.stride)
        after += span.to->tallies[i];
    if (!span.from)
        return (double)after;

    int64_t before = 0;
    double integral = 0, magnitude = (double)after * span.to->time;
    for (int i = range.first; i <= last; i += range.stride) {
        before += span.from->tallies[i];
        integral += span.to->integrals[i] - span.from->integrals[i];
        magnitude += span.to->integrals[i];
    }
    double duration = span_duration(span);
    double excess = integral - (double)after * duration;
    if (before == after && fabs(excess) <= 8 * DBL_EPSILON * magnitude)
        return (double)after;
    return integral / duration;
}

static inline double span_level(TimeSpan span, int tally) {
    return span_levels(span, (TallyRange){tally, 1, 1});
}

// Events between the marks, or up to the instant.
static inline double span_events(TimeSpan span, int tally) {
    return (double)(span.to->tallies[tally] - (span.from ? span.from->tallies[tally] : 0));
}

#endif
