// The first of the direct method's two steps: a bounded run of events on a working copy.
//
// On the GPU the time of an event is the sum of its instructions' latencies, and every branch adds
// to it. So with a look-up table, a lane with nothing to do does harmless work in place of a jump.
#ifndef KMC_DIRECT_SELECT_H
#define KMC_DIRECT_SELECT_H

#include "physics/base/deadline.h"
#include "physics/direct/padding.h"
#include "physics/direct/tree.h"
#include "physics/random/random.h"
#include "physics/rates/apply.h"
#include "physics/rates/evaluate.h"
#include "physics/rates/lookup.h"

// The random numbers of one event.
typedef struct __attribute__((aligned(16))) {
    double pick; // uniform
    double wait; // exponential, with mean 1
} Draw;

PORTABLE Draw draw_at(uint64_t key, uint64_t index) {
    RandomBlock block = random_block(key, 0, index);
    Draw draw = {random_uniform(block.first), -portable_log(random_uniform(block.second))};
    return draw;
}

// One team's run of events on one replica. The team's width, `has_keys`, `varies` and `draw_count`
// are constants wherever this is inlined, so each combination compiles to its own loop.
typedef struct {
    const DirectPlan *plan;
    char *workspace;
    Team team;
    int depth; // of the tree
    bool has_keys, varies;
    bool has_replica; // an idle team only keeps in step
    Draw *draws;      // the team's own
    int draw_count;
    uint64_t deadline; // of wall_nanoseconds
    KeptRanges *kept;  // with none known yet, or NULL
} Selection;

// Keeps the pending slots from overflowing.
enum { MOST_EVENTS_A_SELECTION = 1 << 13 };

// The replica as the events see it.
typedef struct {
    Tree tree;
    View view;
    const Four *cumulatives; // of its row
    Pending pending;
    const DirectPlan *plan;
    View padded; // if the plan has padding
} Working;

PORTABLE RateSum rates_at(const Working *work, Position anchor, double target) {
    if (!is_padded(work->plan))
        return site_rates_until(&work->view, &anchor, target);
    anchor = padded_position(work->plan, anchor);
    return site_rates_until(&work->padded, &anchor, target);
}

// With no touches, effect 0 and no move, it changes nothing.
typedef struct {
    SiteIndex site;
    Position anchor;
    Span touches;
    int32_t until_step;
    double target;    // uniform below the move's rate or bound
    int32_t effect;   // with a look-up table
    const Move *move; // without one
} Event;

PORTABLE void look_up_event(const Working *work, double target, Event *event) {
    const Lookup *lookup = &work->view.tables->lookup;
    int32_t index =
        choice_index(lookup, work->cumulatives, tree_keys(&work->tree)[event->site], target);
    Choice choice = lookup->choices[index];
    event->touches.first = choice.first_touch;
    event->touches.count = choice.touch_count;
    event->effect = choice.effect;
    event->until_step = choice.until_step;
}

PORTABLE Event find_event(const Working *work, double target, bool is_wanted) {
    Event event = {0};
    event.site = tree_pick(&work->tree, &target);
    event.anchor = position_of(&work->view.tables->geometry, event.site);
    if (work->tree.has_keys) {
        look_up_event(work, target, &event);
    } else if (is_wanted && event.site < work->tree.layout->site_count) {
        RateSum rates = rates_at(work, event.anchor, target);
        event.move = rates.move;
        event.target = target - rates.before;
    }
    if (event.move) {
        event.touches = event.move->touches;
        event.until_step = event.move->until_step;
    }
    return event;
}

// Returns whether the rate changed.
PORTABLE bool renew_site_rate(const Working *work, Position at) {
    double *stored = tree_site_rates(&work->tree) + at.cell_start + at.basis;
    double rate = rates_at(work, at, INFINITY).sum;
    bool changed = rate != *stored;
    *stored = rate;
    return changed;
}

// Brings this lane's share of the touched sites up to date, from touch `first` on.
PORTABLE void follow_touches(const Working *work, Team team, const Event *event, int first) {
    const Tables *tables = work->view.tables;
    SiteIndex nodes[LANE_SHARE] = {event->site >> 2};
    int count = 0;
    if (IS_DEVICE_CODE && work->tree.has_keys) {
        bool has_touch = first < event->touches.count;
        Touch touch = tables->touches[event->touches.first + (has_touch ? first : 0)];
        SiteIndex site = site_at(&tables->geometry, &event->anchor, &touch.anchor);
        has_touch &= site != NO_SITE;
        if (has_touch)
            tree_keys(&work->tree)[site] += (Key)touch.key_change;
        nodes[0] = (has_touch ? site : event->site) >> 2;
        tree_refresh(&work->tree, nodes, 1);
        return;
    }
    int end = first + LANE_SHARE * team.width;
    end = end < event->touches.count ? end : event->touches.count;
    NOT_UNROLLED
    for (int i = first; i < end; i += team.width) {
        const Touch *touch = &tables->touches[event->touches.first + i];
        SiteIndex site = site_at(&tables->geometry, &event->anchor, &touch->anchor);
        if (site == NO_SITE)
            continue;
        if (work->tree.has_keys)
            tree_keys(&work->tree)[site] += (Key)touch->key_change;
        if (work->tree.has_keys ||
            renew_site_rate(
                work, is_padded(work->plan)
                          ? position_at(&tables->geometry, &event->anchor, &touch->anchor, site)
                          : position_of(&tables->geometry, site)))
            nodes[count++ % LANE_SHARE] = site >> 2;
    }
    tree_refresh(&work->tree, nodes, IS_DEVICE_CODE ? count > 0 : count);
}

PORTABLE void pad_writes(const Working *work, const Event *event) {
    const Tables *tables = work->view.tables;
    for (int i = 0; i < event->move->writes.count; i++) {
        const Offset *offset = &tables->writes[event->move->writes.first + i].site;
        SiteIndex site = site_at(&tables->geometry, &event->anchor, offset);
        padding_follow(work->plan, &work->view, &work->padded,
                       position_at(&tables->geometry, &event->anchor, offset, site));
    }
}

PORTABLE void execute_event(const Working *work, Team team, const Event *event) {
    team_sync();
    if (work->tree.has_keys) {
        if (team.lane == 0)
            pending_add(&work->pending, event->effect, 1);
    } else {
        if (team.lane == 0 && event->move)
            move_apply(&work->view, &event->anchor, event->move, &work->pending);
        if (is_padded(work->plan) && event->move)
            pad_writes(work, event);
        team_sync();
    }
    int done = 0;
    NOT_UNROLLED
    do {
        follow_touches(work, team, event, done + team.lane);
        done += LANE_SHARE * team.width;
    } while (teams_any(done < event->touches.count));
}

PORTABLE bool is_late(const Selection *run) {
    return teams_any(wall_nanoseconds() > run->deadline);
}

// Goes on with the tree from where it was left. Returns whether there is time for events.
PORTABLE bool build_tree(const Selection *run, const Working *work, WorkspaceHead *head) {
    const WorkspaceLayout *layout = work->tree.layout;
    int64_t end = layout->levels[0].last + 1;
    while (teams_any(head->built < end)) {
        SiteIndex nodes[LANE_SHARE];
        int count = 0;
        for (int i = 0; i < LANE_SHARE; i++, head->built += run->team.width) {
            if (head->built + run->team.lane >= end)
                continue;
            SiteIndex node = nodes[count++ % LANE_SHARE] = (SiteIndex)head->built + run->team.lane;
            for (SiteIndex site = 4 * node; !run->has_keys && site < 4 * node + 4; site++)
                if (site < layout->site_count)
                    renew_site_rate(work, position_of(&work->view.tables->geometry, site));
        }
        tree_refresh(&work->tree, nodes, IS_DEVICE_CODE ? count > 0 : count);
        if (is_late(run))
            return false;
    }
    return true;
}

PORTABLE void fill_draws(const Selection *run, const WorkspaceHead *head) {
    team_sync();
    for (int i = 0; i < run->draw_count / run->team.width; i++) {
        int index = i * run->team.width + run->team.lane;
        run->draws[index] = draw_at(head->key, head->draws + (uint64_t)index);
    }
    team_sync();
}

PORTABLE bool may_go_on(const WorkspaceHead *head) {
    return (head->events_left > 0) & (head->until_left > 0) & (head->rejections_left > 0);
}

// Returns whether the replica can go on. An event that would pass the stop keeps its draw, so
// where a selection ends has no effect on the trajectory.
PORTABLE bool step(Working *work, Team team, WorkspaceHead *head, Draw draw, bool is_running) {
    double total = tree_total(&work->tree);
    Event event = find_event(work, draw.pick * total, is_running);
    double time = head->clock + draw.wait / total;
    bool is_due = is_running & (time < head->stop);
    if (!IS_DEVICE_CODE && !is_due)
        return false;
    head->clock = is_due ? time : head->clock;
    head->draws += is_due;
    bool happens = is_due & (work->tree.has_keys ? event.effect != 0 : event.move != NULL);
    if (work->view.varies && happens) {
        happens = move_is_accepted(&work->view, &event.anchor, event.move, time, event.target);
        head->rejections_left -= !happens;
    }
    head->events_left -= happens;
    head->until_left -= happens ? event.until_step : 0;
    work->pending.unit = pending_unit(bits_of_double(time) - bits_of_double(head->era));
    event.touches.count = happens ? event.touches.count : 0;
    event.effect = happens ? event.effect : 0;
    event.move = happens ? event.move : NULL;
    execute_event(work, team, &event);
    return is_due & may_go_on(head);
}

PORTABLE Working working_of(const Selection *run, const WorkspaceHead *head) {
    const DirectPlan *plan = run->plan;
    const Lookup *lookup = &plan->tables.lookup;
    View view = lattice_view(plan, run->workspace, head->row);
    view.varies = run->varies;
    view.time = head->period;
    view.kept = run->kept;
    Working work = {{&plan->layout, run->workspace, run->depth, run->has_keys, NULL},
                    view,
                    NULL,
                    {(Wide *)(run->workspace + plan->layout.pending), 0, false},
                    plan,
                    padded_view(plan, run->workspace, view)};
    if (run->has_keys) {
        work.tree.totals = lookup->totals + (size_t)head->row * lookup->key_count;
        work.cumulatives =
            lookup->cumulatives + (size_t)head->row * lookup->key_count * lookup->fours;
#ifdef __CUDACC__
        // Or the compiler adds the row's offset again at every load.
        asm("" : "+l"(work.tree.totals), "+l"(work.cumulatives));
        __builtin_assume(__isGlobal(work.tree.totals) && __isGlobal(work.cumulatives));
#endif
    }
    return work;
}

// Runs events until the deadline, or until the next one would pass the stop.
PORTABLE void direct_select(const Selection *run) {
    WorkspaceHead head = *(const WorkspaceHead *)run->workspace;
    Working work = working_of(run, &head);
    bool is_built = build_tree(run, &work, &head),
         is_running = is_built && run->has_replica && may_go_on(&head);
    bool has_time = true;
    for (int done = 0; done < MOST_EVENTS_A_SELECTION && has_time && teams_any(is_running);
         done += run->draw_count) {
        fill_draws(run, &head);
        NOT_UNROLLED
        for (int i = 0; i < run->draw_count; i++) {
            is_running = step(&work, run->team, &head, run->draws[i], is_running);
            // On the GPU, one evaluated event can take long.
            if (IS_DEVICE_CODE ? !run->has_keys && (!teams_any(is_running) || is_late(run))
                               : !is_running)
                break;
        }
        has_time = !is_late(run);
    }
    head.has_stopped = is_built && !is_running;
    head.total = tree_total(&work.tree);
    team_sync();
    if (run->has_replica && run->team.lane == 0)
        *(WorkspaceHead *)run->workspace = head;
}

#endif
