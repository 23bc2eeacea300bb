// The direct method on CPU threads. Replicas take turns, so they advance together and the threads
// stay busy to the end.
#include <omp.h>

#include "physics/direct/batch.h"
#include "physics/direct/commit.h"
#include "physics/direct/direct.h"

typedef struct CpuEngine CpuEngine;
// Returns the events executed.
typedef uint64_t RunReplica(const CpuEngine *self, int32_t replica, uint64_t deadline);

struct CpuEngine {
    Engine engine;
    DirectBatch batch;
    Arena arena;
    char *workspaces;
    size_t pitch;
    int32_t *running;
    int64_t turn; // index in `running` of the replica to go next
    uint64_t slice_nanoseconds;
    RunReplica *run_replica;
};

// Threads wait for one another after each slice, and no watchdog needs it short.
enum { SLICE_FACTOR = 10, DRAW_COUNT = 32, CACHE_LINES = 128 };

PORTABLE uint64_t run_replica(const CpuEngine *self, int32_t replica, uint64_t deadline,
                              bool has_keys, bool varies) {
    // A local copy, which the compiler knows that no store changes.
    const DirectPlan plan = self->batch.plan;
    Draw draws[DRAW_COUNT];
    const Selection run = {&plan,      self->workspaces + replica * self->pitch,
                           {0, 1},     plan.layout.depth,
                           has_keys,   varies,
                           true,       draws,
                           DRAW_COUNT, deadline};
    uint64_t events = 0;
    Committed committed;
    do {
        direct_select(&run);
        committed = direct_commit(&plan, &self->batch.ledger, run.team, replica, run.workspace);
        events += committed.events;
    } while (!committed.has_finished && wall_nanoseconds() <= deadline);
    return events;
}

PORTABLE uint64_t run_either_way(const CpuEngine *self, int32_t replica, uint64_t deadline) {
    const Tables *tables = &self->batch.plan.tables;
    if (tables->lookup.key_count)
        return run_replica(self, replica, deadline, true, false);
    return tables->formula_starts ? run_replica(self, replica, deadline, false, true)
                                  : run_replica(self, replica, deadline, false, false);
}

static uint64_t run_baseline(const CpuEngine *self, int32_t replica, uint64_t deadline) {
    return run_either_way(self, replica, deadline);
}

#ifdef __x86_64__
__attribute__((target("avx2,fma,bmi,bmi2"))) static uint64_t
run_avx2(const CpuEngine *self, int32_t replica, uint64_t deadline) {
    return run_either_way(self, replica, deadline);
}
#endif

static RunReplica *fastest_run(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi2"))
        return run_avx2;
#endif
    return run_baseline;
}

static void update_progress(CpuEngine *self) {
    const DirectBatch *batch = &self->batch;
    progress_from_ledger(&self->engine.progress, &batch->ledger, batch->replica_count,
                         batch->ensemble->model->replicas);
    direct_batch_running(batch, self->running);
}

static bool advance(Engine *engine, Error *error) {
    (void)error;
    CpuEngine *self = (CpuEngine *)engine;
    int64_t count = engine->progress.running, taken = 0, first_round = 0;
    if (!count)
        return true;
    uint64_t deadline = wall_nanoseconds() + self->slice_nanoseconds, events = 0;
#pragma omp parallel num_threads(count < self->batch.threads ? (int)count : self->batch.threads)   \
    reduction(+ : events)
    {
        // Each thread's first replica is fixed, so few replicas keep to their cores' caches.
        // There is no barrier at the start: on a busy machine the slice would end in it.
        int team_size = omp_get_num_threads();
#pragma omp master
        first_round = team_size;
        for (int64_t next = omp_get_thread_num(); next < count;) {
            events += self->run_replica(self, self->running[(self->turn + next) % count], deadline);
            if (wall_nanoseconds() > deadline)
                break;
#pragma omp atomic capture
            next = taken++;
            next += team_size;
        }
    }
    taken += first_round;
    engine->progress.events += events;
    update_progress(self);
    int64_t finished = count - engine->progress.running;
    self->turn = taken < count ? (self->turn + taken - finished) % (count - finished) : 0;
    return true;
}

static bool save(Engine *engine, Error *error) {
    (void)error;
    CpuEngine *self = (CpuEngine *)engine;
    direct_batch_save(&self->batch, self->workspaces, self->pitch);
    return true;
}

static void close_engine(Engine *engine) {
    CpuEngine *self = (CpuEngine *)engine;
    direct_batch_free(&self->batch);
    Arena arena = self->arena;
    arena_free(&arena);
}

Engine *direct_open_cpu(Ensemble *ensemble, Batch batch, const EngineOptions *options,
                        Error *error) {
    Arena arena = {0};
    CpuEngine *self = ARENA_NEW(&arena, CpuEngine, 1);
    *self =
        (CpuEngine){.engine = {.advance = advance, .save = save, .close = close_engine},
                    .arena = arena,
                    .slice_nanoseconds = (uint64_t)(options->slice_seconds * 1e9 * SLICE_FACTOR),
                    .run_replica = fastest_run()};
    if (!direct_batch_init(&self->batch, ensemble, batch, options, error)) {
        close_engine(&self->engine);
        return NULL;
    }
    // No two replicas share a pair of cache lines.
    size_t count = (size_t)self->batch.replica_count;
    self->pitch =
        ((size_t)self->batch.plan.layout.end + CACHE_LINES - 1) / CACHE_LINES * CACHE_LINES;
    self->workspaces = arena_allocate(&self->arena, count * self->pitch + CACHE_LINES, 1);
    self->workspaces += -(uintptr_t)self->workspaces % CACHE_LINES;
    self->running = ARENA_NEW(&self->arena, int32_t, count);
    direct_batch_load(&self->batch, self->workspaces, self->pitch);
    update_progress(self);
    return &self->engine;
}
