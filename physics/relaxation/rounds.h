// The tasks around the runs of tiles: drawing an epoch's clocks, listing the tiles that must run,
// publishing their events, and committing a window.
#ifndef KMC_RELAXATION_ROUNDS_H
#define KMC_RELAXATION_ROUNDS_H

#include "physics/relaxation/job.h"
#include "physics/relaxation/site.h"

PORTABLE int32_t draws_a_tile(const RelaxationJob *job) {
    return (job->clock_count + SITES_A_DRAW - 1) / SITES_A_DRAW;
}

PORTABLE void draw_clocks(const RelaxationJob *job, const Work *work) {
    const TiledPlan *plan = &job->plan;
    Tile tile =
        tile_at(job, job->fresh_replica * plan->grid.tile_count + work->item / draws_a_tile(job));
    TileHead *head = &job->heads[tile.index];
    char *block = tile_block(job, tile.index, head->current);
    Frame frame = tile_frame(job, &tile, block);
    const Window *window = &plan->windows[tile.replica];
    Scenery scenery = {plan, window, work->source, frame_view(plan, window, &frame, work->source)};
    int32_t first = (int32_t)(work->item % draws_a_tile(job)) * SITES_A_DRAW;
    for (int32_t clock = first + work->team.lane;
         clock < first + SITES_A_DRAW && clock < job->clock_count; clock += work->team.width) {
        int32_t cell[3];
        Position at;
        ((double *)block)[clock] =
            site_of_clock(job, &frame, clock, cell, &at) ? draw_clock(&scenery, &at, 0) : INFINITY;
    }
    // Its first run finds the true earliest.
    if (first == 0 && work->team.lane == 0)
        head->earliest[head->current] = 0;
}

PORTABLE void list_tile(const RelaxationJob *job, int64_t tile, uint32_t round) {
    if (raise_atomically(&job->heads[tile].listed_round, round) < round)
        job->lists[round % 2][add_atomically(&job->list_counts[round % 3], 1)] = (int32_t)tile;
}

PORTABLE void list_due_tiles(const RelaxationJob *job, const Work *work) {
    int64_t first = work->item * TILES_A_LISTING;
    for (int64_t tile = first + work->team.lane;
         tile < first + TILES_A_LISTING && tile < job->tile_count; tile += work->team.width) {
        const TileHead *head = &job->heads[tile];
        const Window *window =
            &job->plan.windows[(uint32_t)tile / (uint32_t)job->plan.grid.tile_count];
        if (window->from < window->until && head->earliest[head->current] < window->until)
            list_tile(job, tile, 1);
    }
}

// The next event from `index` on that matters in the direction, or `count`.
PORTABLE int next_reaching(const RelaxationJob *job, int64_t tile, bool is_proposed, int direction,
                           int index, int count) {
    while (index < count && !event_reaches(logged_event(job, tile, is_proposed, index), direction))
        index++;
    return index;
}

PORTABLE bool logs_differ(const RelaxationJob *job, int64_t tile, int direction) {
    int published = job->heads[tile].published, proposed = job->heads[tile].proposed;
    for (int old = 0, fresh = 0;; old++, fresh++) {
        old = next_reaching(job, tile, false, direction, old, published);
        fresh = next_reaching(job, tile, true, direction, fresh, proposed);
        if (old == published || fresh == proposed)
            return old != published || fresh != proposed;
        const char *a = (const char *)logged_event(job, tile, false, old),
                   *b = (const char *)logged_event(job, tile, true, fresh);
        for (int32_t at = 0; at < job->event_bytes; at += 8) {
            uint64_t words[2];
            memcpy(&words[0], __builtin_assume_aligned(a + at, 8), 8);
            memcpy(&words[1], __builtin_assume_aligned(b + at, 8), 8);
            if (words[0] != words[1])
                return true;
        }
    }
}

PORTABLE void publish_events(const RelaxationJob *job, const Work *work) {
    Team team = work->team;
    Tile tile = tile_at(job, job->lists[job->round % 2][work->item]), neighbour;
    TileHead *head = &job->heads[tile.index];
    if (work->item == 0 && team.lane == 0)
        job->list_counts[(job->round + 2) % 3] = 0;
    if (job->outcomes[tile.replica].has_overflowed || !(head->published | head->proposed))
        return;
    for (int direction = team.lane; direction < DIRECTIONS; direction += team.width)
        if (find_neighbour(job, &tile, direction, &neighbour) &&
            logs_differ(job, tile.index, direction))
            list_tile(job, neighbour.index, job->round + 1);
    team_sync();
    copy_bytes(team, logged_event(job, tile.index, false, 0),
               logged_event(job, tile.index, true, 0), head->proposed * job->event_bytes);
    if (team.lane == 0)
        head->published = head->proposed;
}

PORTABLE int64_t commits_a_replica(const RelaxationJob *job) {
    return (job->plan.grid.tile_count + TILES_A_COMMIT - 1) / TILES_A_COMMIT;
}

// Takes up the runs of the tiles that ran, unless the window was too long.
PORTABLE void commit_tiles(const RelaxationJob *job, const Work *work) {
    const TiledPlan *plan = &job->plan;
    Team team = work->team;
    int64_t replica = work->item / commits_a_replica(job),
            end = (replica + 1) * plan->grid.tile_count;
    int64_t first =
        replica * plan->grid.tile_count + work->item % commits_a_replica(job) * TILES_A_COMMIT;
    end = first + TILES_A_COMMIT < end ? first + TILES_A_COMMIT : end;
    bool is_kept = !job->outcomes[replica].has_overflowed;
    for (int tally = 0; tally < plan->tally_count && is_kept; tally++) {
        TallySum sum = {0, 0};
        for (int64_t tile = first + team.lane; tile < end; tile += team.width) {
            const TileHead *head = &job->heads[tile];
            if (!head->listed_round)
                continue;
            const char *block = tile_block(job, tile, 1 - head->current);
            TallySum own = pending_unpack(pending_of_tally(
                &plan->tables.lookup, (const Wide *)(block + job->layout.slots), tally));
            sum.count += own.count;
            sum.moment += own.moment;
        }
        sum.count = team_sum(sum.count);
        sum.moment = team_sum(sum.moment);
        if (team.lane == 0)
            sums_add(plan, replica, 0, tally, sum);
    }
    for (int64_t tile = first + team.lane; tile < end; tile += team.width) {
        TileHead *head = &job->heads[tile];
        head->current ^= head->listed_round && is_kept;
        head->listed_round = head->published = head->proposed = 0;
    }
}

#endif
