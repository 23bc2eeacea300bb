#include "validation/unit/two_state.h"

#include <stdlib.h>

enum { EMPTY_SITES, FULL_SITES, FILLINGS, EMPTYINGS, TALLY_COUNT };

static void init_points(Model *model, TwoStateSetup setup) {
    Arena *arena = &model->arena;
    int rows = setup.rows ? setup.rows : 2;
    double *times = ARENA_NEW(arena, double, rows);
    for (int row = 0; row < rows; row++)
        times[row] = setup.end * row / (rows - 1);
    model->values = ARENA_NEW(arena, double, model->point_count);
    model->points = ARENA_NEW(arena, Point, model->point_count);
    for (int i = 0; i < model->point_count; i++)
        model->points[i] =
            (Point){.box = {.size = {setup.sites, 1, 1}, .basis_count = 1},
                    .parameters = arena_copy(arena, &(double){i}, 1, sizeof(double)),
                    .swept_values = arena_copy(arena, &(double){i}, 1, sizeof(double)),
                    .values = model->values + i,
                    .end = setup.end,
                    .average_from = setup.average_from,
                    .row_times = times,
                    .row_count = rows};
}

void two_state_init(TwoState *run, TwoStateSetup setup) {
    static BasisSite site = {.name = "a"};
    static const char *types[] = {"a"}, *species[] = {"*", "A/B"};
    static const char *gases[] = {"G"}, *parameters[] = {"k"};
    static GasChange release = {.amount = 1};
    static Process processes[] = {{.name = "fill"},
                                  {.name = "empty", .gases = &release, .gas_count = 1}};
    static int swept;
    Model *model = &run->model;
    *model = (Model){
        .lattice = {1, {{1}}, &site, 1, types, 1},
        .species_names = species,
        .species_count = 2,
        .gas_names = gases,
        .gas_count = 1,
        .processes = processes,
        .process_count = 2,
        .observable_count = setup.observable != NULL,
        .parameter_names = parameters,
        .parameter_count = 1,
        .swept = &swept,
        .swept_count = 1,
        .value_count = 1,
        .stage_count = 1,
        .point_count = setup.points ? setup.points : 1,
        .replicas = setup.replicas,
    };
    model->observables = ARENA_NEW(&model->arena, Observable, 1);
    *model->observables = (Observable){"o", setup.observable, {"toy.cfg", 7, "observe.o"}};
    init_points(model, setup);
    ensemble_init(&run->ensemble, model, (uint64_t)setup.seed);
}

static void run_replica(Ensemble *ensemble, TwoStateSetup setup, int64_t replica, double stop,
                        unsigned short *random) {
    const Ledger *ledger = &ensemble->ledger;
    const Schedule *schedule = &ledger->schedules[replica / setup.replicas];
    Replica *state = &ledger->replicas[replica];
    int64_t *tallies = ledger->tallies + replica * TALLY_COUNT;
    Team team = {0, 1};
    state->period_end = state->epoch_end = INFINITY;
    for (int site = 0; site < setup.sites; site++)
        tallies[setup.starts_half_full && erand48(random) < 0.5 ? FULL_SITES : EMPTY_SITES]++;
    while (state->clock <= stop) {
        double filling = setup.fill_rate * (double)tallies[EMPTY_SITES];
        double total = filling + setup.empty_rate * (double)tallies[FULL_SITES];
        double next = total > 0 ? state->clock - log(1 - erand48(random)) / total : INFINITY;
        while (next >= ledger_next_stop(ledger, schedule, state) &&
               state->status == REPLICA_RUNNING && state->reached < next)
            ledger_hold(ledger, team, replica, schedule, state, next);
        if (state->status != REPLICA_RUNNING) {
            state->status = total > 0 ? REPLICA_FINISHED : REPLICA_ABSORBED;
            return;
        }
        state->clock = state->reached = next;
        int filled = erand48(random) * total < filling ? 1 : -1;
        Wide unit = pending_unit(era_ticks(state->era, next));
        ledger_enter(ledger, replica, FULL_SITES, pending_unpack(filled * unit));
        ledger_enter(ledger, replica, EMPTY_SITES, pending_unpack(-filled * unit));
        ledger_enter(ledger, replica, filled > 0 ? FILLINGS : EMPTYINGS, pending_unpack(unit));
    }
}

void two_state_run(TwoState *run, TwoStateSetup setup, double stop, double stagger) {
    unsigned short random[3] = {0x330e, (unsigned short)setup.seed, 0};
    for (int64_t replica = 0; replica < run->ensemble.replica_count; replica++)
        run_replica(&run->ensemble, setup, replica, stop + (double)replica * stagger, random);
}

void two_state_results(TwoState *run, TwoStateSetup setup, Results *results) {
    two_state_init(run, setup);
    two_state_run(run, setup, INFINITY, 0);
    Error error;
    if (!results_compute(&run->ensemble, results, &error))
        abort();
}

void two_state_free(TwoState *run) {
    ensemble_free(&run->ensemble);
    model_free(&run->model);
}

const Column *find_column(ColumnList list, const char *name) {
    for (int i = 0; i < list.count; i++)
        if (strcmp(list.columns[i].name, name) == 0)
            return &list.columns[i];
    return NULL;
}
