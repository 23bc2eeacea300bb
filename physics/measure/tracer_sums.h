// Sums over the particles of one traced species, whose TRACER_TALLIES start at `first`.
#ifndef KMC_MEASURE_TRACER_SUMS_H
#define KMC_MEASURE_TRACER_SUMS_H

#include "physics/measure/span.h"

// Along a Cartesian axis, and since the span's start if it has one.
double tracer_shift(const Lattice *lattice, TimeSpan span, int first, int axis);
// Of the squared displacements along some Cartesian axes, a bit for each. Likewise since the start.
double tracer_squares(const Lattice *lattice, TimeSpan span, int first, unsigned axes);

// False if a process removes particles of the species, or makes one from another's. Such an event
// makes the sums jump, and their change is then no motion.
bool tracer_sums_are_motion(const Model *model, int species);

static inline unsigned all_axes(const Lattice *lattice) {
    return (1U << lattice->dimensions) - 1;
}

#endif
