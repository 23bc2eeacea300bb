#include "physics/measure/meter.h"

#include <omp.h>

#include "physics/model/expression.h"

// Values that take longer to work out than a team of threads takes to start.
static const double PARALLEL_WORK = 1e6;

// What one thread needs for the observables.
typedef struct Workspace {
    Expression **expressions; // [Model.observable_count]
    double *variables;        // the parameters, the time, then the measured quantities
} Workspace;

static int first_quantity_variable(const Model *model) {
    return model->parameter_count + 1;
}

static Scope make_scope(Meter *meter) {
    const Model *model = meter->model;
    int first = first_quantity_variable(model);
    const char **names = ARENA_NEW(&meter->arena, const char *, first + meter->quantities.count);
    for (int i = 0; i < model->parameter_count; i++)
        names[i] = model->parameter_names[i];
    names[model->parameter_count] = "time";
    for (int i = 0; i < meter->quantities.count; i++)
        names[first + i] =
            meter->quantities.items[i].is_parameter ? "" : meter->quantities.items[i].name;
    return (Scope){names, first + meter->quantities.count, model->units};
}

static bool check_unambiguous(const Model *model, const Scope *scope, int variable,
                              const Origin *origin, Error *error) {
    for (int other = 0; other < scope->count; other++)
        if ((other < model->parameter_count) != (variable < model->parameter_count) &&
            strcmp(scope->names[other], scope->names[variable]) == 0)
            return fail_at(error, origin,
                           "\"%s\" is both a parameter and a measured quantity. Rename the "
                           "parameter",
                           scope->names[variable]);
    return true;
}

// An observable appears where all that it uses appears.
static bool add_observable(Meter *meter, const Scope *scope, int index, Error *error) {
    const Model *model = meter->model;
    const Observable *observable = &model->observables[index];
    Quantity quantity = {.name = observable->name,
                         .units = "unknown",
                         .outputs = IN_BOTH,
                         .is_headline = true,
                         .subject = index};
    const char *limiting = NULL;
    for (int variable = 0; variable < scope->count; variable++) {
        if (!expression_uses(meter->workspaces[0].expressions[index], variable))
            continue;
        if (!check_unambiguous(model, scope, variable, &observable->origin, error))
            return false;
        if (variable < model->parameter_count)
            continue;
        int input = variable - first_quantity_variable(model);
        Outputs outputs = input < 0 ? IN_TABLE : meter->quantities.items[input].outputs;
        if (!(outputs & quantity.outputs))
            return fail_at(error, &observable->origin,
                           "\"%s\" and \"%s\" cannot be combined: one belongs to the time series "
                           "and the other to the averages. Use only one of the two kinds",
                           limiting, scope->names[variable]);
        if (outputs != IN_BOTH) {
            quantity.outputs = outputs;
            limiting = scope->names[variable];
        }
        quantity.is_final |= input >= 0 && meter->quantities.items[input].is_final;
        if (input >= 0)
            ARENA_APPEND(&meter->arena, quantity.inputs, quantity.input_count, input);
    }
    ARENA_APPEND(&meter->arena, meter->quantities.items, meter->quantities.count, quantity);
    return true;
}

bool meter_open(Meter *meter, const Model *model, double work, Error *error) {
    *meter = (Meter){.model = model, .threads = work < PARALLEL_WORK ? 1 : omp_get_max_threads()};
    meter->quantities = quantities_measured(model, &meter->arena);
    Scope scope = make_scope(meter);
    meter->workspaces = ARENA_NEW(&meter->arena, Workspace, meter->threads);
    for (int thread = 0; thread < meter->threads; thread++) {
        Workspace *workspace = &meter->workspaces[thread];
        workspace->variables = ARENA_NEW(&meter->arena, double, scope.count);
        workspace->expressions = ARENA_NEW(&meter->arena, Expression *, model->observable_count);
        for (int i = 0; i < model->observable_count; i++) {
            const Observable *observable = &model->observables[i];
            workspace->expressions[i] =
                expression_create(observable->expression, &scope, &observable->origin, error);
            if (!workspace->expressions[i])
                return false;
        }
    }
    for (int i = 0; i < model->observable_count; i++)
        if (!add_observable(meter, &scope, i, error))
            return false;
    return true;
}

void meter_close(Meter *meter) {
    for (int thread = 0; thread < meter->threads; thread++) {
        Expression **expressions = meter->workspaces[thread].expressions;
        for (int i = 0; expressions && i < meter->model->observable_count && expressions[i]; i++)
            expression_free(expressions[i]);
    }
    arena_free(&meter->arena);
    *meter = (Meter){0};
}

double meter_value(const Meter *meter, int index, const Reading *reading) {
    const Quantity *quantity = &meter->quantities.items[index];
    if (quantity->value)
        return quantity->value(quantity, reading);

    const Model *model = meter->model;
    const Workspace *workspace = &meter->workspaces[omp_get_thread_num()];
    for (int i = 0; i < model->parameter_count; i++)
        workspace->variables[i] = model->parameter_values && model->parameter_values[i] >= 0
                                      ? reading_value(reading, model->parameter_values[i])
                                      : reading->point->parameters[i];
    workspace->variables[model->parameter_count] = reading->span.to->time;
    for (int i = 0; i < quantity->input_count; i++) {
        const Quantity *input = &meter->quantities.items[quantity->inputs[i]];
        workspace->variables[first_quantity_variable(model) + quantity->inputs[i]] =
            input->value(input, reading);
    }
    return expression_evaluate(workspace->expressions[quantity->subject], workspace->variables);
}
