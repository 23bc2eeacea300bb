#include "physics/model/initial_payload.h"

#include <math.h>

#include "physics/lattice/geometry.h"
#include "physics/model/initial.h"

Scope initial_payload_scope(const Model *model, Arena *arena) {
    static const char *const axes[] = {"position.x", "position.y", "position.z"};
    int count = model->parameter_count + model->lattice.dimensions;
    const char **names = ARENA_NEW(arena, const char *, count);
    for (int i = 0; i < count; i++)
        names[i] = i < model->parameter_count ? model->parameter_names[i]
                                              : axes[i - model->parameter_count];
    return (Scope){.names = names, .count = count, .units = model->units};
}

static bool fail_at_site(const Model *model, double value, const double *position, Error *error) {
    PayloadRange range = initial_payload_range(model->payload);
    error_set(error, ERROR_INPUT, &model->payload_start.origin, "\"%s\" is %.12g at (",
              model->payload_start.expression, value);
    for (int axis = 0; axis < model->lattice.dimensions; axis++)
        error_append(error, "%s%g", axis ? ", " : "", position[axis]);
    error_append(error, "), but must be a whole number from %.0f to %.0f; use floor() or round()",
                 range.least, range.most);
    return false;
}

static bool evaluate_sites(const Model *model, const Point *point, uint32_t *payload,
                           Error *error) {
    const PayloadStart *start = &model->payload_start;
    Arena arena = {};
    Scope scope = initial_payload_scope(model, &arena);
    double *variables = ARENA_NEW(&arena, double, model->parameter_count + 3);
    double *position = variables + model->parameter_count;
    for (int i = 0; i < model->parameter_count; i++)
        variables[i] = point->parameters[i];
    Expression *expression;
#pragma omp critical(muparser)
    expression = expression_create(start->expression, &scope, &start->origin, error);
    PayloadRange range = initial_payload_range(model->payload);
    bool done = expression != NULL;
    for (int64_t site = 0, end = box_site_count(&point->box); done && site < end; site++) {
        lattice_site_position(&model->lattice, box_site_at(&point->box, site), position);
        double value = expression_evaluate(expression, variables), whole = round(value);
        if (fabs(value - whole) <= 1e-6 && whole >= range.least && whole <= range.most)
            payload[site] = (uint32_t)(int64_t)whole;
        else
            done = fail_at_site(model, value, position, error);
    }
    expression_free(expression);
    arena_free(&arena);
    return done;
}

PayloadDraw initial_payload_rule(const Model *model, const Point *point, uint64_t key) {
    if (!model->payload_start.ranges)
        return (PayloadDraw){};
    const int64_t *range = model->payload_start.ranges + 2 * (point - model->points);
    return (PayloadDraw){key, (uint64_t)range[0], (uint64_t)(range[1] - range[0]) + 1};
}

bool initial_payload_draw(const Model *model, const Point *point, uint64_t key, uint32_t *payload,
                          Error *error) {
    if (model->payload_start.expression)
        return evaluate_sites(model, point, payload, error);
    PayloadDraw rule = initial_payload_rule(model, point, key);
    int words = payload_words(model->payload);
    for (int64_t site = 0, end = box_site_count(&point->box); words && site < end; site++)
        payload_start_site(&rule, site, payload + site * words, words);
    return true;
}
