// One lattice on which the rate evaluator is tried out, with no run.
#ifndef KMC_PROBE_PROBE_H
#define KMC_PROBE_PROBE_H

#include "physics/compile/compile.h"
#include "physics/rates/evaluate.h"

enum { MAX_PROBED_SITES = 1 << 21 };

typedef struct {
    Compiled compiled;
    View view; // the first sweep point at time 0
    int64_t site_count;
} Probe;

// The lattice starts as the first replica does. Fails for a box of more than MAX_PROBED_SITES. The
// probe must stay where it is, and the caller frees it, also after a failure.
bool probe_open(Probe *probe, const Model *model, uint64_t seed, Error *error);
void probe_free(Probe *probe);

// The moves whose patterns match at one site. Their rates may be 0.
typedef struct {
    Position anchor;
    MatchEdge cursor;
    const Move *move;
} Matches;

static inline Matches matches_at(const View *view, SiteIndex site) {
    Matches matches = {.anchor = position_of(&view->tables->geometry, site)};
    matches.cursor = match_start(view, view->tables->move_roots, &matches.anchor);
    return matches;
}

static inline bool matches_next(const View *view, Matches *matches) {
    matches->move = move_next(view, &matches->anchor, &matches->cursor);
    return matches->move != NULL;
}

static inline SiteIndex written_site(const View *view, const Matches *match, int write) {
    const Tables *tables = view->tables;
    return site_at(&tables->geometry, &match->anchor,
                   &tables->writes[match->move->writes.first + write].site);
}

// The rate before the law scales it.
double match_prefactor(const View *view, const Matches *match);

#endif
