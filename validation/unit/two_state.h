// Independent sites that fill and empty, run straight on a ledger. It gives the tests of results
// and files an ensemble with known statistics, without a model file or an engine.
#ifndef KMC_UNIT_TWO_STATE_H
#define KMC_UNIT_TWO_STATE_H

#include "physics/measure/results.h"

typedef struct {
    int sites, replicas, points;
    double fill_rate, empty_rate;
    double end, average_from;
    int rows;              // 2 if not given
    bool starts_half_full; // each site at random, which is the steady state for equal rates
    const char *observable;
    int seed;
} TwoStateSetup;

// Species "*" and "A/B"; processes "fill" and "empty", which makes the gas "G"; a swept parameter
// "k" that counts the points and changes nothing; and the observable "o".
typedef struct {
    Model model;
    Ensemble ensemble;
} TwoState;

void two_state_init(TwoState *run, TwoStateSetup setup);
// Runs replica r until its first event after `stop + r * stagger`, or to the end.
void two_state_run(TwoState *run, TwoStateSetup setup, double stop, double stagger);
// Sets up, runs to the end and computes the results.
void two_state_results(TwoState *run, TwoStateSetup setup, Results *results);
void two_state_free(TwoState *run);

// NULL if there is none.
const Column *find_column(ColumnList list, const char *name);

#endif
