// The second of the direct method's two steps: enters a selection's events in the ledger, and takes
// the samples that are due.
#ifndef KMC_DIRECT_COMMIT_H
#define KMC_DIRECT_COMMIT_H

#include "physics/direct/select.h"

// What one commit added.
typedef struct {
    uint64_t events;    // this lane's share
    double time, share; // simulated, and its share of the whole run
    bool has_finished;
} Committed;

PORTABLE void head_follow_ledger(WorkspaceHead *head, const Ledger *ledger, const Replica *state) {
    head->stop = ledger_next_stop(ledger, &ledger->schedules[head->point], state);
    head->era = state->era;
}

PORTABLE Wide pending_of_tally(const Lookup *lookup, const Wide *slots, int tally) {
    if (!lookup->key_count)
        return slots[tally];
    Wide packed = 0;
    Span span = lookup->shares_of_tally[tally];
    for (int i = span.first; i < span.first + span.count; i++)
        packed += (Wide)lookup->shares[i].amount * slots[lookup->shares[i].effect];
    return packed;
}

// Returns this lane's share of the events.
PORTABLE uint64_t enter_pending(const Lookup *lookup, const Ledger *ledger, Team team,
                                int64_t replica, const Wide *slots) {
    uint64_t events = 0;
    for (int tally = team.lane; tally < ledger->layout.count; tally += team.width) {
        Wide packed = pending_of_tally(lookup, slots, tally);
        ledger_enter(ledger, replica, tally, packed);
        events +=
            tally < ledger->layout.level_count ? 0 : (uint64_t)(packed >> PENDING_COUNT_SHIFT);
    }
    return events;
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
        const Schedule *schedule = &ledger->schedules[head.point];
        double before = state.reached;
        committed.events = enter_pending(&plan->tables.lookup, ledger, team, replica,
                                         (const Wide *)(workspace + plan->layout.pending));
        state.clock = head.clock;
        state.draws = head.draws;
        state.reached = fmax(state.reached, head.clock);
        if (head.has_stopped)
            ledger_hold(ledger, team, replica, schedule, &state,
                        head.clock + draw_at(head.key, head.draws).wait / head.total);
        if (state.status == REPLICA_FINISHED && head.total == 0)
            state.status = REPLICA_ABSORBED;
        committed.time = state.reached - before;
        committed.share = committed.time / schedule->end;
        committed.has_finished = state.status != REPLICA_RUNNING;
        head_follow_ledger(&head, ledger, &state);
    }
    team_sync();
    for (int i = team.lane; workspace && i < plan->layout.pending_count; i += team.width)
        ((Wide *)(workspace + plan->layout.pending))[i] = 0;
    if (workspace && team.lane == 0) {
        *(WorkspaceHead *)workspace = head;
        ledger->replicas[replica] = state;
    }
    return committed;
}

#endif
