// The two steps of the direct method, which the CPU and the GPU both alternate: `select` runs
// events on a working copy, and `commit` enters them in the ledger and takes the samples.
#ifndef KMC_DIRECT_STEP_H
#define KMC_DIRECT_STEP_H

#include "physics/base/deadline.h"
#include "physics/direct/tree.h"
#include "physics/random/random.h"
#include "physics/rates/evaluate.h"

// The random numbers of one event.
typedef struct __attribute__((aligned(16))) {
    double pick; // uniform
    double wait; // exponential, with mean 1
} Draw;

// One team's run of events on one replica. `has_keys`, the team's width and `draw_count` are
// constants wherever this is inlined, so each combination compiles to its own loop.
typedef struct {
    const DirectPlan *plan;
    char *workspace;
    Team team;
    bool has_keys;
    bool has_replica; // an idle team only keeps in step
    Draw *draws;      // the team's own
    int draw_count;
    uint64_t deadline; // of wall_nanoseconds
} Selection;

enum { MOST_EVENTS_A_SELECTION = 1 << 20 };

typedef struct {
    Position anchor;
    Choice choice;
    const Move *move; // only without a look-up table
} Event;

PORTABLE bool find_event(const Selection *run, const Tree *tree, const View *view, int point,
                         double target, Event *event) {
    const Tables *tables = &run->plan->tables;
    SiteIndex site = tree_pick(tree, &target);
    event->anchor = position_of(&tables->geometry, site);
    if (!run->has_keys) {
        if (site >= tree->layout->site_count)
            return false;
        event->move = site_rates_until(view, &event->anchor, target).move;
        if (event->move) {
            event->choice.touches = event->move->touches;
            event->choice.tally_changes = event->move->tally_changes;
        }
        return event->move;
    }
    const Lookup *lookup = &tables->lookup;
    int32_t row = ((const Key *)(run->workspace + tree->layout->lattice))[site] * lookup->width;
    const double *cumulatives =
        lookup->cumulatives + (point * lookup->key_count * lookup->width + row);
    int index = 0;
    for (int i = 0; i < lookup->width; i++)
        index += cumulatives[i] <= target;
    if (index == lookup->width)
        return false;
    event->choice = lookup->choices[row + index];
    return true;
}

// Returns whether the site's rate may have changed.
PORTABLE bool touch_site(const Selection *run, const View *view, SiteIndex site,
                         int32_t key_change) {
    const WorkspaceLayout *layout = &run->plan->layout;
    if (run->has_keys) {
        ((Key *)(run->workspace + layout->lattice))[site] += (Key)key_change;
        return true;
    }
    double *stored = (double *)(run->workspace + layout->site_rates) + site;
    double rate = site_rate(view, site);
    bool changed = rate != *stored;
    *stored = rate;
    return changed;
}

// An event with nothing in it changes nothing, and keeps its team in step.
PORTABLE void execute_event(const Selection *run, const Tree *tree, const View *view,
                            const Event *event, const Pending *pending) {
    const Tables *tables = &run->plan->tables;
    Team team = run->team;
    team_sync();
    if (!run->has_keys) {
        if (event->move && team.lane == 0)
            move_apply(view, &event->anchor, event->move, pending);
        team_sync();
    }
    Span touches = event->choice.touches, changes = event->choice.tally_changes;
    int next = team.lane;
    do {
        SiteIndex nodes[LANE_SHARE];
        int count = 0;
        for (int i = 0; i < LANE_SHARE && next < touches.count; i++, next += team.width) {
            Touch touch = tables->touches[touches.first + next];
            SiteIndex site = site_at(&tables->geometry, &event->anchor, &touch.anchor);
            if (site != NO_SITE && touch_site(run, view, site, touch.key_change))
                nodes[count++ % LANE_SHARE] = site >> 2;
        }
        tree_refresh(tree, nodes, count);
    } while (teams_any(next < touches.count));
    for (int i = team.lane; i < changes.count; i += team.width) {
        TallyChange change = tables->tally_changes[changes.first + i];
        pending_add(pending, change.tally, change.amount);
    }
}

// Goes on with the tree from where it was left. Returns whether there is time for events.
PORTABLE bool build_tree(const Selection *run, const Tree *tree, const View *view,
                         WorkspaceHead *head) {
    SiteIndex end = run->has_replica ? (SiteIndex)tree->layout->levels[0].last + 1 : 0;
    for (int round = 1; teams_any(head->built < end); round++) {
        SiteIndex nodes[LANE_SHARE];
        int count = 0;
        for (int i = 0; i < LANE_SHARE; i++, head->built += run->team.width) {
            if (head->built + run->team.lane >= end)
                continue;
            SiteIndex node = nodes[count++ % LANE_SHARE] = (SiteIndex)head->built + run->team.lane;
            for (SiteIndex site = 4 * node; !run->has_keys && site < 4 * node + 4; site++)
                if (site < tree->layout->site_count)
                    touch_site(run, view, site, 0);
        }
        tree_refresh(tree, nodes, count);
        if (teams_any(wall_nanoseconds() > run->deadline))
            return false;
    }
    return true;
}

PORTABLE void fill_draws(const Selection *run, const WorkspaceHead *head) {
    team_sync();
    for (int i = run->team.lane; i < run->draw_count; i += run->team.width) {
        RandomBlock block = random_block(head->key, 0, head->draws + (uint64_t)i);
        run->draws[i].pick = random_uniform(block.first);
        run->draws[i].wait = -portable_log(random_uniform(block.second));
    }
    team_sync();
}

// Runs events until the deadline, or until the next one would pass the stop. That one keeps its
// draw, so where a selection ends has no effect on the trajectory.
PORTABLE void direct_select(const Selection *run) {
    const DirectPlan *plan = run->plan;
    WorkspaceHead head = *(const WorkspaceHead *)run->workspace;
    const Tree tree = {&plan->layout, run->workspace, run->has_keys,
                       plan->tables.lookup.totals +
                           (run->has_keys ? head.point * plan->tables.lookup.key_count : 0)};
    const View view =
        view_of(&plan->tables, head.point, (uint8_t *)run->workspace + plan->layout.lattice);
    Pending pending = workspace_pending(plan, run->workspace);

    bool is_running = build_tree(run, &tree, &view, &head) && run->has_replica;
    for (int done = 0; done < MOST_EVENTS_A_SELECTION && teams_any(is_running);
         done += run->draw_count) {
        fill_draws(run, &head);
        for (int i = 0; i < run->draw_count && teams_any(is_running); i++) {
            Event event = {0};
            if (is_running) {
                double total = tree_total(&tree), time = head.clock + run->draws[i].wait / total;
                bool found =
                    find_event(run, &tree, &view, head.point, run->draws[i].pick * total, &event);
                if (time < head.stop) {
                    head.clock = time;
                    head.draws++;
                    head.events += found;
                    pending.ticks = era_ticks(head.era, time);
                } else {
                    head.waiting = time;
                    head.is_absorbed = total == 0;
                    is_running = false;
                    event.move = NULL;
                    event.choice.touches.count = event.choice.tally_changes.count = 0;
                }
            }
            execute_event(run, &tree, &view, &event, &pending);
            if (!run->has_keys && teams_any(wall_nanoseconds() > run->deadline))
                is_running = false;
        }
        if (teams_any(wall_nanoseconds() > run->deadline))
            break;
    }
    team_sync();
    if (run->has_replica && run->team.lane == 0)
        *(WorkspaceHead *)run->workspace = head;
}

// What one commit added.
typedef struct {
    uint32_t events;
    double time, share; // simulated, and its share of the whole run
    bool has_finished;
} Committed;

PORTABLE void head_follow_ledger(WorkspaceHead *head, const Ledger *ledger, const Replica *state) {
    head->stop = ledger_next_stop(ledger, &ledger->schedules[head->point], state);
    head->era = state->era;
    head->waiting = -1;
    head->events = 0;
}

// Every lane of the warp calls this; those with no replica pass a NULL workspace.
PORTABLE Committed direct_commit(const DirectPlan *plan, const Ledger *ledger, Team team,
                                 int64_t replica, char *workspace) {
    Committed committed = {0, 0, 0, false};
    WorkspaceHead head = {0};
    Replica state = {0};
    if (workspace) {
        head = *(const WorkspaceHead *)workspace;
        state = ledger->replicas[replica];
        double before = state.reached;
        Pending pending = workspace_pending(plan, workspace);
        ledger_enter(ledger, team, replica, &pending);
        state.clock = head.clock;
        state.draws = head.draws;
        state.reached = fmax(state.reached, head.clock);
        if (head.waiting >= 0)
            ledger_hold(ledger, team, replica, &ledger->schedules[head.point], &state,
                        head.waiting);
        if (state.status == REPLICA_FINISHED && head.is_absorbed)
            state.status = REPLICA_ABSORBED;
        committed.events = head.events;
        committed.time = state.reached - before;
        committed.share = committed.time / ledger->schedules[head.point].end;
        committed.has_finished = state.status != REPLICA_RUNNING;
        head_follow_ledger(&head, ledger, &state);
    }
    team_sync();
    if (workspace && team.lane == 0) {
        *(WorkspaceHead *)workspace = head;
        ledger->replicas[replica] = state;
    }
    return committed;
}

#endif
