// Runs one tile through the window, from the state in which the window began.
#ifndef KMC_RELAXATION_RUN_TILE_H
#define KMC_RELAXATION_RUN_TILE_H

#include "physics/base/deadline.h"
#include "physics/relaxation/job.h"
#include "physics/relaxation/site.h"

// A neighbour's event.
typedef struct {
    const LoggedEvent *event;
    int16_t cell[3]; // of its anchor, in this tile's frame
} Letter;

// Times are compared as integers, which orders them alike.
typedef struct {
    const RelaxationJob *job;
    Team team;
    Tile tile;
    Frame frame;
    Scenery scenery;
    uint64_t *clocks;
    uint64_t *earliest; // of each group of clocks, then the time of each letter not yet read
    Letter *inbox;
    int32_t group_count, letter_count;
    int32_t logged;
} TileRun;

#define NEVER_BITS UINT64_C(0x7ff0000000000000)

PORTABLE void copy_block(Team team, char *to, const char *from, int32_t bytes) {
#ifdef __CUDACC__
#pragma unroll 4
    for (int32_t i = team.lane; i < bytes / 16; i += team.width)
        ((uint4 *)to)[i] = ((const uint4 *)from)[i];
#else
    copy_bytes(team, to, from, bytes);
#endif
}

PORTABLE void renew_group(const TileRun *run, int32_t group) {
    const uint64_t *clocks =
        (const uint64_t *)__builtin_assume_aligned(run->clocks + (size_t)group * CLOCK_GROUP, 16);
    uint64_t least = clocks[0];
    UNROLLED
    for (int i = 1; i < CLOCK_GROUP; i++)
        least = clocks[i] < least ? clocks[i] : least;
    run->earliest[group] = least;
}

// Returns how many letters there are, which may be more than the inbox holds.
PORTABLE int32_t collect_letters(const TileRun *run, uint32_t *counter) {
    const RelaxationJob *job = run->job;
    if (run->team.lane == 0)
        *counter = 0;
    team_sync();
    for (int direction = run->team.lane; direction < DIRECTIONS && job->round > 1;
         direction += run->team.width) {
        Tile sender;
        int count = find_neighbour(job, &run->tile, direction, &sender)
                        ? job->heads[sender.index].published
                        : 0;
        for (int i = 0; i < count; i++) {
            Letter letter = {logged_event(job, sender.index, false, i), {0, 0, 0}};
            if (!event_reaches(letter.event, DIRECTIONS - 1 - direction))
                continue;
            UNROLLED
            for (int axis = 0; axis < 3; axis++) {
                int step = direction_step(direction, axis);
                letter.cell[axis] =
                    (int16_t)(letter.event->cell[axis] + job->plan.grid.axes[axis].before +
                              (step < 0 ? -sender.widths[axis] : step * run->tile.widths[axis]));
            }
            uint32_t place = IS_DEVICE_CODE ? add_atomically(counter, 1) : (*counter)++;
            if (place < INBOX_CAPACITY) {
                run->inbox[place] = letter;
                run->earliest[run->group_count + place] = bits_of_double(letter.event->time);
            }
        }
    }
    team_sync();
    return (int32_t)*counter;
}

PORTABLE uint64_t earliest_of(const TileRun *run, int32_t count) {
    int64_t least = NEVER_BITS; // signed, which vector units compare
    for (int32_t i = run->team.lane; i < count; i += run->team.width)
        least = (int64_t)run->earliest[i] < least ? (int64_t)run->earliest[i] : least;
    return team_least((uint64_t)least);
}

// The first of the tile's own clocks that shows the time, or -1.
PORTABLE int32_t find_clock(const TileRun *run, uint64_t time) {
    int32_t group = run->team.lane;
    while (group < run->group_count && run->earliest[group] != time)
        group += run->team.width;
    group = (int32_t)team_least((uint64_t)group);
    if (group >= run->group_count)
        return -1;
    int32_t found = 0;
    UNROLLED
    for (int i = CLOCK_GROUP - 1; i >= 0; i--)
        found = run->clocks[group * CLOCK_GROUP + i] == time ? i : found;
    return group * CLOCK_GROUP + found;
}

// The letter of that time that comes first, if it comes before the site; else -1.
PORTABLE int32_t find_letter(const TileRun *run, uint64_t time, int64_t site) {
    uint64_t first = (uint64_t)site << 8;
    for (int32_t i = run->team.lane; i < run->letter_count; i += run->team.width)
        if (run->earliest[run->group_count + i] == time) {
            uint64_t rank = (uint64_t)run->inbox[i].event->site << 8 | (uint64_t)(i + 1);
            first = rank < first ? rank : first;
        }
    return run->letter_count ? (int32_t)(team_least(first) & 255) - 1 : -1;
}

// Draws again for the tile's own sites among those that an event touches.
PORTABLE void redraw_touched(const TileRun *run, const int32_t anchor[3], Span touches,
                             double time) {
    const RelaxationJob *job = run->job;
    const Grid *grid = &job->plan.grid;
    for (int32_t next = run->team.lane; teams_any(next < touches.count); next += run->team.width) {
        const Offset *offset =
            &job->plan.tables.touches[touches.first + (next < touches.count ? next : 0)].anchor;
        bool is_own = next < touches.count;
        int32_t cell[3], clock = 0;
        UNROLLED
        for (int i = 2; i >= 0; i--) {
            const Axis *axis = &grid->axes[i];
            int32_t along =
                anchor[i] - axis->before + offset_along(&job->plan.tables.geometry, offset, i);
            along = grid->has_images && axis->has_images ? ring_cell(axis, along) : along;
            is_own &= (uint32_t)along < (uint32_t)run->tile.widths[i];
            cell[i] = along + axis->before;
            clock = clock * (int32_t)job->core.size[i].value + along;
        }
        clock = clock * grid->basis_count + offset->basis;
        if (is_own) {
            Position at = frame_position(grid, &run->frame, cell, offset->basis);
            uint64_t drawn = bits_of_double(draw_clock(&run->scenery, &at, time));
            is_own = drawn != run->clocks[clock];
            run->clocks[clock] = drawn;
        }
        team_sync();
        if (is_own)
            renew_group(run, clock / CLOCK_GROUP);
        team_sync();
    }
}

PORTABLE void log_event(const TileRun *run, const Position *at, const Move *move,
                        LoggedEvent event) {
    const RelaxationJob *job = run->job;
    LoggedEvent *entry = logged_event(job, run->tile.index, true, run->logged);
    *entry = event;
    uint32_t *words = (uint32_t *)(entry + 1);
    int per_site = job->plan.grid.payload_words;
    for (int i = 0; per_site && i < (job->event_bytes - (int)sizeof *entry) / 4; i++) {
        bool is_used = i < move->writes.count * per_site;
        const Write *write =
            &job->plan.tables.writes[move->writes.first + (is_used ? i / per_site : 0)];
        words[i] =
            is_used ? run->frame.sites
                          .payload[(at->cell_start + write->site.linear) * per_site + i % per_site]
                    : 0;
    }
}

// Returns NULL if the log is full.
PORTABLE const Move *run_own_event(TileRun *run, const Position *at, const int32_t cell[3],
                                   double time, Wide *slots) {
    const TiledPlan *plan = &run->job->plan;
    enum { NO_SIDES = 1 | 1 << 2 | 1 << 4 };
    Firing firing = choose_move(&run->scenery, at, time);
    LoggedEvent event = {time,
                         grid_site(&plan->grid, at->cell, at->basis),
                         (int32_t)(firing.move - plan->tables.moves),
                         {0, 0, 0},
                         0};
    UNROLLED
    for (int i = 0; i < 3; i++) {
        const Axis *axis = &plan->grid.axes[i];
        event.cell[i] = (uint8_t)(cell[i] - axis->before);
        event.sides |=
            (uint8_t)((tile_side(axis, event.cell[i], run->tile.widths[i]) + 1) << 2 * i);
    }
    if (event.sides != NO_SIDES && run->logged == LOG_CAPACITY)
        return NULL;
    team_sync();
    if (run->team.lane == 0) {
        fire(&run->scenery, at, firing, slots, time);
        frame_mirror(&plan->grid, &plan->tables, run->frame.sites, cell, firing.move);
        if (event.sides != NO_SIDES)
            log_event(run, at, firing.move, event);
    }
    run->logged += event.sides != NO_SIDES;
    return firing.move;
}

PORTABLE const Move *read_letter(const TileRun *run, int32_t index, int32_t cell[3]) {
    const TiledPlan *plan = &run->job->plan;
    Letter letter = run->inbox[index];
    const Move *move = &plan->tables.moves[letter.event->move];
    UNROLLED
    for (int i = 0; i < 3; i++)
        cell[i] = letter.cell[i];
    team_sync();
    for (int i = run->team.lane; i < move->writes.count; i += run->team.width)
        frame_replay_write(&plan->grid, &plan->tables, run->frame.sites, cell,
                           &plan->tables.writes[move->writes.first + i],
                           (const uint32_t *)(letter.event + 1) +
                               (size_t)i * plan->grid.payload_words);
    if (run->team.lane == 0)
        run->earliest[run->group_count + index] = NEVER_BITS;
    return move;
}

// Returns the steps taken, or -1 if the window is too long.
PORTABLE int32_t run_events(TileRun *run, Wide *slots, uint64_t deadline) {
    const RelaxationJob *job = run->job;
    uint64_t until = bits_of_double(run->scenery.window->until), first_time = 0;
    for (int32_t step = 0; step < STEP_CAPACITY; step++) {
        uint64_t time = earliest_of(run, run->group_count + run->letter_count);
        if (time >= until)
            return step;
        first_time = step ? first_time : time;
        // A shorter window helps only if it can leave an event out.
        if (IS_DEVICE_CODE && (run->scenery.source != RATES_FROM_KEYS || step % 16 == 15) &&
            time != first_time && teams_any(wall_nanoseconds() > deadline))
            break;
        int32_t cell[3], clock = find_clock(run, time);
        Position at;
        site_of_clock(job, &run->frame, clock < 0 ? 0 : clock, cell, &at);
        int32_t letter = find_letter(
            run, time, clock < 0 ? INT64_MAX >> 8 : grid_site(&job->plan.grid, at.cell, at.basis));
        const Move *move = letter < 0 ? run_own_event(run, &at, cell, double_of_bits(time), slots)
                                      : read_letter(run, letter, cell);
        if (!move)
            break;
        team_sync();
        redraw_touched(run, cell, move->touches, double_of_bits(time));
    }
    return -1;
}

PORTABLE void relax_tile(const RelaxationJob *job, const Work *work) {
    Team team = work->team;
    TileRun run;
    run.job = job;
    run.team = team;
    run.tile = tile_at(job, job->lists[job->round % 2][work->item]);
    run.frame = tile_frame(job, &run.tile, work->scratch);
    const Window *window = &job->plan.windows[run.tile.replica];
    Scenery scenery = {&job->plan, window, work->source,
                       frame_view(&job->plan, window, &run.frame, work->source)};
    run.scenery = scenery;
    run.clocks = (uint64_t *)work->scratch;
    run.earliest = (uint64_t *)(work->scratch + job->layout.earliest);
    run.inbox = (Letter *)(work->scratch + job->layout.inbox);
    run.group_count = job->clock_count / CLOCK_GROUP;
    run.logged = 0;

    TileHead *head = &job->heads[run.tile.index];
    int current = head->current;
    Wide *slots = (Wide *)(work->scratch + job->layout.slots);
    copy_block(team, work->scratch, tile_block(job, run.tile.index, current), job->layout.slots);
    for (int32_t i = team.lane; i < job->plan.slot_count; i += team.width)
        slots[i] = 0;
    run.letter_count = collect_letters(&run, (uint32_t *)(work->scratch + job->layout.counter));
    for (int32_t group = team.lane; group < run.group_count; group += team.width)
        renew_group(&run, group);
    team_sync();

    int32_t steps =
        run.letter_count <= INBOX_CAPACITY ? run_events(&run, slots, work->deadline) : -1;
    team_sync();
    uint64_t earliest = earliest_of(&run, run.group_count);
    copy_block(team, tile_block(job, run.tile.index, 1 - current), work->scratch,
               job->layout.block_end);
    if (team.lane != 0)
        return;
    head->earliest[1 - current] = double_of_bits(earliest);
    head->proposed = (uint16_t)run.logged;
    WindowOutcome *outcome = &job->outcomes[run.tile.replica];
    raise_atomically(steps < 0 ? &outcome->has_overflowed : &outcome->most_steps,
                     steps < 0 ? 1 : (uint32_t)steps);
}

#endif
