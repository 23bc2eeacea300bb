// How the rate of a process comes about, for a few of its events.
#ifndef KMC_PROBE_EXPLAIN_H
#define KMC_PROBE_EXPLAIN_H

#include "physics/probe/probe.h"

typedef struct {
    SiteIndex site;       // one that the event changes, if any does
    int64_t count;        // of events with the same energy change, barrier and rate
    double before, after; // the energy of all clusters of the lattice
    double change;        // dE: that of clusters, gases and the field
    double barrier;       // NAN if the law has none
    double prefactor, rate;
} EventAccount;

enum { MOST_ACCOUNTS = 8 };

typedef struct {
    EventAccount items[MOST_ACCOUNTS];
    int count;
    int64_t others; // events that are like none of these
} EventAccounts;

// The events in the lattice as it is.
EventAccounts explain_present_events(const Probe *probe, int process);
// Each placement alone on an empty lattice, with equal labels or heights.
EventAccounts explain_bare_events(const Probe *probe, int process);

#endif
