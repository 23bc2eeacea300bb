// `parameters`: numbers, or expressions of one another in any order.
#include <ctype.h>
#include <string.h>

#include "io/config/sections.h"

static bool declare(Reader *reader, const Setting *setting, int *index) {
    Model *model = reader->model;
    *index = names_find(model->parameter_names, model->parameter_count, setting->name);
    if (*index >= 0)
        return true;
    if (!isalpha((unsigned char)setting->name[0]) || !strcmp(setting->name, "kB"))
        return refuse(reader, setting,
                      "a parameter's name starts with a letter, and is not kB, which `units` sets");
    *index = model->parameter_count++;
    model->parameter_names[*index] = setting->name;
    return check_new_name(reader, setting, setting->name, (Choices){.noun = "parameter"});
}

static bool declare_all(Reader *reader) {
    const Setting *group = setting_member(reader->root, "parameters");
    const Setting *sweep = setting_member(reader->root, "sweep");
    if (!read_kind(reader, group, SETTING_GROUP) || !read_kind(reader, sweep, SETTING_GROUP))
        return false;
    Model *model = reader->model;
    int defined = group ? group->count : 0, swept = sweep ? sweep->count : 0, index;
    model->parameter_names = ARENA_NEW(&model->arena, const char *, defined + swept);
    reader->parameters = ARENA_NEW(&reader->scratch, Parameter, defined + swept);
    for (int i = 0; i < defined; i++) {
        if (!declare(reader, &group->items[i], &index))
            return false;
        reader->parameters[index].definition = &group->items[i];
    }
    for (int i = 0; i < swept; i++) {
        if (!declare(reader, &sweep->items[i], &index))
            return false;
        reader->parameters[index].sweep = &sweep->items[i];
        ARENA_APPEND(&model->arena, model->swept, model->swept_count, index);
    }
    return true;
}

static bool parse_definition(Reader *reader, Parameter *parameter) {
    const Setting *definition = parameter->definition;
    if (!definition || definition->kind != SETTING_STRING)
        return read_kind(reader, definition, SETTING_NUMBER);
    Scope scope = parameter_scope(reader);
    Expression *expression =
        expression_create(definition->text, &scope, &definition->origin, reader->error);
    if (!expression)
        return false;
    if (parameter->sweep) { // the sweep replaces the definition
        expression_free(expression);
        return true;
    }
    parameter->expression = expression;
    for (int i = 0; i < scope.count; i++)
        if (expression_uses(expression, i))
            ARENA_APPEND(&reader->scratch, parameter->inputs, parameter->input_count, i);
    return true;
}

typedef enum { UNSEEN, IN_PROGRESS, PLACED } Progress;

// Appends a parameter to the order of evaluation, after its inputs.
static bool place(Reader *reader, int index, Progress *progress, int *placed) {
    Parameter *parameter = &reader->parameters[index];
    if (progress[index] == PLACED)
        return true;
    progress[index] = IN_PROGRESS;
    parameter->varies = parameter->sweep != NULL;
    for (int i = 0; i < parameter->input_count; i++) {
        int input = parameter->inputs[i];
        if (progress[input] == IN_PROGRESS)
            return refuse(reader, parameter->definition,
                          "depends on itself through \"%s\"; give one parameter of the cycle a "
                          "number",
                          reader->model->parameter_names[input]);
        if (!place(reader, input, progress, placed))
            return false;
        parameter->varies |= reader->parameters[input].varies;
    }
    progress[index] = PLACED;
    reader->evaluation_order[(*placed)++] = index;
    return true;
}

bool evaluate_parameters(Reader *reader, double *values, bool varying) {
    for (int i = 0; i < reader->model->parameter_count; i++) {
        int index = reader->evaluation_order[i];
        const Parameter *parameter = &reader->parameters[index];
        if (parameter->sweep || parameter->varies != varying)
            continue;
        values[index] = parameter->expression ? expression_evaluate(parameter->expression, values)
                                              : parameter->definition->number;
        // An infinity can be of use, as 1/T is at T = 0, so it is judged where it is used.
        if (isnan(values[index]))
            return check_bounds(reader, parameter->definition, ANY_NUMBER, &values[index]);
    }
    return true;
}

const double *nudged_parameters(Reader *reader, Arena *arena) {
    int count = reader->model->parameter_count;
    double *values =
        arena_copy(arena, reader->model->points[0].parameters, (size_t)count, sizeof(double));
    for (int i = 0; i < count; i++) {
        int index = reader->evaluation_order[i];
        const Parameter *parameter = &reader->parameters[index];
        double nudge = 1e-3 * (1 + fmod((index + 1) * M_SQRT2, 1)); // no two are alike
        if (parameter->input_count)
            values[index] = expression_evaluate(parameter->expression, values);
        else
            values[index] = values[index] != 0 ? values[index] * (1 + nudge) : nudge;
    }
    return values;
}

bool read_parameters(Reader *reader) {
    if (!declare_all(reader))
        return false;
    int count = reader->model->parameter_count, placed = 0;
    for (int i = 0; i < count; i++)
        if (!parse_definition(reader, &reader->parameters[i]))
            return false;
    Progress *progress = ARENA_NEW(&reader->scratch, Progress, count);
    reader->evaluation_order = ARENA_NEW(&reader->scratch, int, count);
    for (int i = 0; i < count; i++)
        if (!place(reader, i, progress, &placed))
            return false;
    reader->unswept = ARENA_NEW(&reader->scratch, double, count);
    return evaluate_parameters(reader, reader->unswept, false);
}

bool check_parameters_used(Reader *reader) {
    const Model *model = reader->model;
    const char **used = NULL;
    int used_count = 0;
    for (int i = model->parameter_count - 1; i >= 0; i--) {
        int index = reader->evaluation_order[i];
        const Parameter *parameter = &reader->parameters[index];
        if (!parameter->is_used)
            continue;
        ARENA_APPEND(&reader->scratch, used, used_count, model->parameter_names[index]);
        for (int j = 0; j < parameter->input_count; j++)
            reader->parameters[parameter->inputs[j]].is_used = true;
    }
    for (int i = 0; i < model->parameter_count; i++) {
        const Parameter *parameter = &reader->parameters[i];
        const Setting *setting = parameter->sweep ? parameter->sweep : parameter->definition;
        bool is_overridden = setting->origin.line == 0;
        if (parameter->is_used || !(parameter->sweep || is_overridden))
            continue;
        error_set(reader->error, ERROR_INPUT, &setting->origin,
                  "nothing in the model uses the parameter \"%s\", so %s it would change nothing",
                  setting->name, parameter->sweep ? "sweeping" : "setting");
        names_suggest(used, used_count, setting->name, reader->error);
        return false;
    }
    return true;
}
