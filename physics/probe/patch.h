// A few sites of a probe's lattice, and the states that events among them can reach while the rest
// stands still.
#ifndef KMC_PROBE_PATCH_H
#define KMC_PROBE_PATCH_H

#include "physics/probe/cycles.h"
#include "physics/probe/probe.h"

enum { MOST_PATCH_SITES = 12 };

typedef struct {
    Probe *probe;
    SiteIndex sites[MOST_PATCH_SITES];
    int site_count;
    int64_t evaluations; // of the events at one site, so far
} Patch;

// The place of a site in the patch, or -1.
int patch_slot(const Patch *patch, SiteIndex site);
// Carries out an event. False, with nothing done, if it changes a site outside the patch or makes a
// new label. Tracers are left behind, as no rate depends on them.
bool patch_apply(Patch *patch, const Matches *match);

// The states nearest to the present one. With `counts_drive`, two states also differ by the gases
// made and the field's work on the way to them, so no cycle has any of those.
StateGraph patch_explore(Patch *patch, bool counts_drive, Arena *arena);

#endif
