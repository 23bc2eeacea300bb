// Upper bounds on rates that hold in every state of the lattice.
#ifndef KMC_COMPILE_BOUNDS_H
#define KMC_COMPILE_BOUNDS_H

#include "physics/compile/compile.h"
#include "physics/rates/formula.h"

// The moves that each species at each basis site might make, whatever surrounds it.
typedef struct {
    Span *of_root; // [basis][species]
    int32_t *moves;
    int32_t root_count, count;
} Candidates;

Candidates list_candidates(const Compiled *compiled, Arena *arena);

// Bounds the rate of any site at one row, over the time and the whole box. `sums` gets, for each
// candidate, the bounds of its root's moves up to and including its own.
double bound_site_rates(const Compiled *compiled, const Candidates *candidates, int row,
                        Interval time, double *sums);

#endif
