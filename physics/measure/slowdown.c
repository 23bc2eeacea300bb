// What an accelerated run did to the rates, and the error that it made.
#include "physics/measure/derived.h"
#include "physics/state/scaling.h"

// The geometric mean over the replicas.
static double last_slowdown(const Ensemble *ensemble, int point, int process) {
    int replicas = ensemble->model->replicas;
    double doublings = 0;
    for (int64_t i = (int64_t)point * replicas; i < (int64_t)(point + 1) * replicas; i++)
        doublings -= log2(scaling_of(&ensemble->ledger, i).scales[process]);
    return exp2(doublings / replicas);
}

static void add_slowdowns(const Ensemble *ensemble, Results *results) {
    const Model *model = ensemble->model;
    const StepMember *members = model->acceleration.members;
    for (int i = 0; i < model->process_count; i++) {
        if (!members[i].may_slow || (i > 0 && !members[i - 1].ends_step))
            continue;
        const char *step = model->processes[members[i].process].name;
        Column column =
            derived_detail(results, arena_format(&results->arena, SLOWDOWN_PREFIX "%s", step), "1");
        for (int point = 0; point < model_sweep_points(model); point++)
            column.mean[point] = last_slowdown(ensemble, point, members[i].process);
    }
}

// The error is taken to fall as 1 / separation. The two runs are independent.
static void add_error_of(const Model *model, Column column, Results *results) {
    const char *name = arena_format(&results->arena, ACCELERATION_ERROR_PREFIX "%s", column.name);
    Column error = derived_detail(results, name, column.units);
    for (int point = 0; point < model_sweep_points(model); point++) {
        int other = comparison_point(model, point);
        error.mean[point] = (column.mean[other] - column.mean[point]) / (COMPARISON_RATIO - 1);
        error.error[point] =
            hypot(column.error[other], column.error[point]) / (COMPARISON_RATIO - 1);
    }
}

// The frequency of a step that may be slowed is no estimate of its true one.
static bool counts_slowed_step(const Model *model, const char *name) {
    for (int i = 0; i < model->process_count && starts_with(name, "rate."); i++) {
        StepMember member = model->acceleration.members[i];
        if (member.may_slow &&
            !strcmp(name + strlen("rate."), model->processes[member.process].name))
            return true;
    }
    return false;
}

// Slopes are not worked out for the second run.
static bool is_of_one_point(Column column) {
    return column.replicas || starts_with(column.name, "peak_temperature.");
}

void add_acceleration(const Derivation *derivation) {
    const Model *model = derivation->ensemble->model;
    Results *results = derivation->results;
    results->approximation = model_approximation(model);
    if (!model_is_accelerated(model))
        return;
    for (int i = 0, count = results->summary.count; i < count; i++) {
        Column column = results->summary.columns[i];
        if (model->acceleration.estimates_error && column.is_headline && is_of_one_point(column) &&
            !counts_slowed_step(model, column.name))
            add_error_of(model, column, results);
    }
    add_slowdowns(derivation->ensemble, results);
}
