// The rate evaluator: which moves match at a site, how fast they are, and what they do.
#ifndef KMC_RATES_EVALUATE_H
#define KMC_RATES_EVALUATE_H

#include "physics/model/model.h"
#include "physics/rates/law.h"
#include "physics/rates/tables.h"
#include "physics/state/ledger.h"

// One lattice at one sweep point, as it would be after the first `assumed` writes of a move.
typedef struct {
    const Tables *tables;
    const double *values;
    uint8_t *species;
    int assumed;
    const Write *assumed_writes;
    const SiteIndex *assumed_sites;
} View;

// `point` counts from the start of the batch.
PORTABLE View view_of(const Tables *tables, int point, uint8_t *species) {
    View view = {tables, tables->values + (size_t)point * tables->value_count, NULL, 0, NULL, NULL};
    view.species = species;
    return view;
}

// species_count past an open edge.
PORTABLE int species_at(const View *view, const Position *at, const Offset *offset) {
    SiteIndex site = site_at(&view->tables->geometry, at, offset);
    if (site == NO_SITE)
        return view->tables->species_count;
    int species = view->species[site];
    for (int i = 0; i < view->assumed; i++)
        species = view->assumed_sites[i] == site ? view->assumed_writes[i].species : species;
    return species;
}

PORTABLE MatchEdge match_start(const View *view, const MatchEdge *roots, const Position *at) {
    return roots[at->basis * view->tables->species_count +
                 view->species[at->cell_start + at->basis]];
}

// The next item that matches, or -1 when there are no more.
PORTABLE int32_t match_next(const View *view, const Position *at, MatchEdge *cursor) {
    const Tables *tables = view->tables;
    while (cursor->items.count == 0) {
        if (cursor->node < 0)
            return -1;
        const MatchNode *node = &tables->nodes[cursor->node];
        *cursor = tables->edges[node->first_edge + species_at(view, at, &node->site)];
    }
    cursor->items.count--;
    return tables->items[cursor->items.first++];
}

// What the neighbour counts add to the index of the term's value.
PORTABLE int32_t term_shift(const View *view, const Position *at, const Term *term) {
    const Tables *tables = view->tables;
    int32_t shift = 0;
    for (int i = 0; i < term->counts.count; i++) {
        Count count = tables->counts[term->counts.first + i];
        for (int k = 0; k < count.sites.count; k++) {
            int species = species_at(view, at, &tables->offsets[count.sites.first + k]);
            shift += count.stride * tables->members[count.first_member + species];
        }
    }
    return shift;
}

// The sites change one after another, each seeing the earlier ones changed, so a cluster that
// holds several of them counts right in any box.
PORTABLE double move_energy_change(const View *view, const Position *anchor, const Move *move) {
    const Tables *tables = view->tables;
    SiteIndex sites[MAX_PATTERN_SITES];
    View after = *view;
    after.assumed_writes = tables->writes + move->writes.first;
    after.assumed_sites = sites;
    double change = move->gas_energy < 0 ? 0 : view->values[move->gas_energy], size = fabs(change);
    for (; after.assumed < move->writes.count; after.assumed++) {
        const Write *write = &after.assumed_writes[after.assumed];
        sites[after.assumed] = site_at(&tables->geometry, anchor, &write->site);
        Position at = position_of(&tables->geometry, sites[after.assumed]);
        MatchEdge cursor = write->clusters;
        for (int32_t item; (item = match_next(&after, &at, &cursor)) >= 0;) {
            const ClusterChange *cluster = &tables->cluster_changes[item];
            double energy =
                view->values[cluster->energy.value + term_shift(&after, &at, &cluster->energy)];
            change += cluster->sign * energy;
            size += fabs(energy);
        }
    }
    // Energies that cancel on paper must cancel here, or T = 0 would turn rounding into a wall.
    return fabs(change) <= 0x1p-44 * size ? 0 : change;
}

PORTABLE bool move_is_in_range(const Tables *tables, const Position *anchor, const Move *move) {
    bool found = move->leads.count == 0;
    for (int i = 0; i < move->leads.count; i++) {
        const Lead *lead = &tables->leads[move->leads.first + i];
        bool inside = true;
        UNROLLED
        for (int axis = 0; axis < 3; axis++) {
            uint32_t cell = shifted_cell(&tables->geometry, anchor, &lead->site, axis);
            inside &= lead->low[axis] <= cell && cell <= lead->high[axis];
        }
        found |= inside;
    }
    return found;
}

// The next move that can happen at the anchor, or NULL.
PORTABLE const Move *move_next(const View *view, const Position *anchor, MatchEdge *cursor) {
    for (int32_t item; (item = match_next(view, anchor, cursor)) >= 0;)
        if (move_is_in_range(view->tables, anchor, &view->tables->moves[item]))
            return &view->tables->moves[item];
    return NULL;
}

PORTABLE double move_rate(const View *view, const Position *anchor, const Move *move) {
    double rate = view->values[move->rate.value + term_shift(view, anchor, &move->rate)];
    if (move->law == LAW_CONSTANT || rate == 0)
        return rate;
    return rate *
           law_factor(move->law, move_energy_change(view, anchor, move), view->values[VALUE_KT]);
}

typedef struct {
    double sum;
    const Move *move; // the one that took the sum past the target, if any did
} RateSum;

// Adds up the rates at an anchor until they pass the target. A move of rate zero never does.
PORTABLE RateSum site_rates_until(const View *view, const Position *anchor, double target) {
    RateSum rates = {0, NULL};
    MatchEdge cursor = match_start(view, view->tables->move_roots, anchor);
    while (rates.sum <= target && (rates.move = move_next(view, anchor, &cursor)))
        rates.sum += move_rate(view, anchor, rates.move);
    return rates;
}

PORTABLE double site_rate(const View *view, SiteIndex site) {
    Position anchor = position_of(&view->tables->geometry, site);
    return site_rates_until(view, &anchor, INFINITY).sum;
}

PORTABLE void tally_clusters(const View *view, const Position *at, MatchEdge cursor,
                             const Pending *pending) {
    for (int32_t item; (item = match_next(view, at, &cursor)) >= 0;) {
        const ClusterChange *cluster = &view->tables->cluster_changes[item];
        pending_add(pending, cluster->tally + term_shift(view, at, &cluster->energy),
                    cluster->sign);
    }
}

// Changes the lattice, and adds to one pending slot for each tally.
PORTABLE void move_apply(const View *view, const Position *anchor, const Move *move,
                         const Pending *pending) {
    const Tables *tables = view->tables;
    for (int i = 0; i < move->writes.count; i++) {
        const Write *write = &tables->writes[move->writes.first + i];
        SiteIndex site = site_at(&tables->geometry, anchor, &write->site);
        Position at = position_of(&tables->geometry, site);
        tally_clusters(view, &at, write->clusters, pending);
        view->species[site] = (uint8_t)write->species;
    }
    for (int i = 0; i < move->tally_changes.count; i++) {
        TallyChange change = tables->tally_changes[move->tally_changes.first + i];
        pending_add(pending, change.tally, change.amount);
    }
}

#endif
