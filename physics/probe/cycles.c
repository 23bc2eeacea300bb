#include "physics/probe/cycles.h"

#include <math.h>

enum { UNREACHED = -2, ROOT = -1, MOST_ONE_WAY_TRIALS = 32 };
static const double LOG_RATIO_ROUNDING = 1e-8;

typedef struct {
    const StateGraph *graph;
    int first_arc[MOST_STATES + 1];
    int arrival[MOST_STATES];   // the arc by which the search reached each state
    double weight[MOST_STATES]; // the logarithm of the weight that would balance those arcs
} Search;

static bool is_two_way(const StateGraph *graph, const Arc *arc) {
    return arc->back >= 0 && !arc->is_inexact && !graph->arcs[arc->back].is_inexact;
}

static double log_ratio(const StateGraph *graph, const Arc *arc) {
    return log(arc->rate) - log(graph->arcs[arc->back].rate);
}

static void forget(Search *search) {
    for (int state = 0; state < MOST_STATES; state++)
        search->arrival[state] = UNREACHED;
}

// Breadth first, so that cycles come out short.
static void spread(Search *search, int root, bool two_way_only) {
    const StateGraph *graph = search->graph;
    int queue[MOST_STATES] = {root}, count = 1;
    search->arrival[root] = ROOT;
    search->weight[root] = 0;
    for (int next = 0; next < count; next++)
        for (int i = search->first_arc[queue[next]]; i < search->first_arc[queue[next] + 1]; i++) {
            const Arc *arc = &graph->arcs[i];
            if (search->arrival[arc->to] != UNREACHED ||
                (two_way_only ? !is_two_way(graph, arc) : arc->rate == 0))
                continue;
            search->arrival[arc->to] = i;
            if (two_way_only)
                search->weight[arc->to] = search->weight[arc->from] + log_ratio(graph, arc);
            queue[count++] = arc->to;
        }
}

// The arcs from the root to a state, the last one first. Returns their number.
static int trace_back(const Search *search, int state, int *arcs) {
    int count = 0;
    for (; search->arrival[state] >= 0; state = search->graph->arcs[search->arrival[state]].from)
        arcs[count++] = search->arrival[state];
    return count;
}

// The arc, and the way from its end to its start through the search's tree.
static void close_cycle(const Search *search, const Arc *arc, Cycle *cycle) {
    const Arc *arcs = search->graph->arcs;
    int up[MOST_STATES], down[MOST_STATES];
    int ups = trace_back(search, arc->to, up), downs = trace_back(search, arc->from, down);
    for (; ups && downs && up[ups - 1] == down[downs - 1]; downs--)
        ups--;
    cycle->steps[0] = *arc;
    cycle->length = 1;
    for (int i = 0; i < ups; i++)
        cycle->steps[cycle->length++] = arcs[arcs[up[i]].back];
    while (downs)
        cycle->steps[cycle->length++] = arcs[down[--downs]];
}

static bool find_two_way_cycle(Search *search, Cycle *cycle) {
    const StateGraph *graph = search->graph;
    forget(search);
    for (int state = 0; state < graph->state_count; state++)
        if (search->arrival[state] == UNREACHED)
            spread(search, state, true);
    for (const Arc *arc = graph->arcs; arc < graph->arcs + graph->arc_count; arc++) {
        if (!is_two_way(graph, arc))
            continue;
        cycle->log_ratio =
            search->weight[arc->from] + log_ratio(graph, arc) - search->weight[arc->to];
        if (cycle->log_ratio > LOG_RATIO_ROUNDING) {
            close_cycle(search, arc, cycle);
            return true;
        }
    }
    return false;
}

static bool find_one_way_cycle(Search *search, Cycle *cycle) {
    const StateGraph *graph = search->graph;
    for (int i = 0, trials = 0; i < graph->arc_count && trials < MOST_ONE_WAY_TRIALS; i++) {
        const Arc *arc = &graph->arcs[i];
        if (arc->back >= 0 || arc->rate == 0)
            continue;
        trials++;
        forget(search);
        spread(search, arc->to, false);
        if (search->arrival[arc->from] != UNREACHED) {
            close_cycle(search, arc, cycle);
            cycle->log_ratio = INFINITY;
            return true;
        }
    }
    return false;
}

bool graph_find_unbalanced_cycle(const StateGraph *graph, Cycle *cycle) {
    Search search = {.graph = graph};
    for (int i = 0; i < graph->arc_count; i++)
        search.first_arc[graph->arcs[i].from + 1]++;
    for (int state = 0; state < graph->state_count; state++)
        search.first_arc[state + 1] += search.first_arc[state];
    return find_two_way_cycle(&search, cycle) || find_one_way_cycle(&search, cycle);
}
