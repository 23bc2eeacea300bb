// `parameters`: numbers, or expressions of one another in any order.
#include <ctype.h>
#include <string.h>

#include "io/config/sections.h"
#include "physics/model/timeline.h"

// Another program's value of kB, so that its rates come out to the last digit.
static bool is_edition_of_boltzmann(const Reader *reader, const Setting *setting) {
    return setting->kind == SETTING_NUMBER && reader->model->units == UNITS_PHYSICAL &&
           fabs(setting->number / boltzmann_constant(UNITS_PHYSICAL) - 1) < 1e-4;
}

static bool declare(Reader *reader, const Setting *setting, int *index) {
    Model *model = reader->model;
    if (!strcmp(setting->name, "kB") && !is_edition_of_boltzmann(reader, setting))
        return refuse(reader, setting,
                      "`units` sets kB; remove this. Only physical units allow another value, "
                      "within 0.01%% of 8.617333e-5");
    *index = names_find(model->parameter_names, model->parameter_count, setting->name);
    if (*index >= 0)
        return true;
    if (!isalpha((unsigned char)setting->name[0]))
        return refuse(reader, setting, "a parameter's name starts with a letter");
    *index = model->parameter_count++;
    // That of a column of a sweep's file is in the scratch arena.
    model->parameter_names[*index] = arena_format(&model->arena, "%s", setting->name);
    return check_new_name(reader, setting, setting->name, (Choices){.noun = "parameter"});
}

static bool declare_all(Reader *reader) {
    const Setting *group = setting_member(reader->root, "parameters");
    Setting sweep = {};
    if (!read_kind(reader, group, SETTING_GROUP) || !list_swept(reader, &sweep))
        return false;
    Model *model = reader->model;
    int defined = group ? group->count : 0, swept = sweep.count, index;
    model->parameter_names = ARENA_NEW(&model->arena, const char *, defined + swept);
    reader->parameters = ARENA_NEW(&reader->scratch, Parameter, defined + swept);
    for (int i = 0; i < defined; i++) {
        if (!declare(reader, &group->items[i], &index))
            return false;
        reader->parameters[index].definition = &group->items[i];
    }
    for (int i = 0; i < swept; i++) {
        const Setting *axis = &sweep.items[i];
        if (!declare(reader, axis, &index))
            return false;
        Parameter *parameter = &reader->parameters[index];
        if (parameter->sweep)
            return refuse(reader, axis, "\"%s\" is swept twice; remove one of the two", axis->name);
        parameter->sweep = axis;
        parameter->joins_axis = i > 0 && axis->origin.setting == axis[-1].origin.setting;
        ARENA_APPEND(&model->arena, model->swept, model->swept_count, index);
    }
    return true;
}

static bool parse_definitions(Reader *reader, int index) {
    const Model *model = reader->model;
    Parameter *parameter = &reader->parameters[index];
    parameter->in_stage = ARENA_NEW(&reader->scratch, Definition, model->stage_count);
    Definition usual = {};
    bool done = !parameter->definition || definition_parse(reader, parameter->definition, &usual);
    if (!done || parameter->sweep) { // the sweep replaces the definition
        definition_free(&usual);
        usual = (Definition){.setting = parameter->sweep};
    }
    bool is_usual_used = false;
    for (int stage = 0; done && stage < model->stage_count; stage++) {
        const Setting *own =
            setting_member(stage_member(reader, stage, "set"), model->parameter_names[index]);
        Definition *definition = &parameter->in_stage[stage];
        *definition = own ? (Definition){.is_set_by_stage = true} : usual;
        done = !own || definition_parse(reader, own, definition);
        if (own || !is_usual_used)
            definition_list_inputs(reader, definition, parameter);
        is_usual_used |= !own;
    }
    if (!is_usual_used)
        definition_free(&usual);
    bool is_chosen = usual.setting && (parameter->sweep || !usual.setting->origin.line);
    return done && (is_usual_used || !is_chosen ||
                    refuse(reader, usual.setting,
                           "every stage sets this parameter, so this would change nothing; use "
                           "another parameter in a stage's `set`"));
}

static bool check_stages_set_parameters(Reader *reader) {
    const Model *model = reader->model;
    Choices parameters = {"parameter", model->parameter_names, model->parameter_count};
    for (int stage = 0, index; stage < model->stage_count; stage++) {
        const Setting *set = stage_member(reader, stage, "set");
        for (int i = 0; set && i < set->count; i++)
            if (!find_choice(reader, &set->items[i], set->items[i].name, parameters, &index)) {
                error_append(reader->error, " (a stage sets only what `parameters` has)");
                return false;
            }
    }
    return true;
}

static bool find_dependence(Reader *reader, Parameter *parameter) {
    for (int stage = 0; stage < reader->model->stage_count; stage++) {
        Definition *definition = &parameter->in_stage[stage];
        if (!definition_find_dependence(reader, definition, stage))
            return false;
        parameter->dependence |= definition->dependence;
        parameter->dependence |= definition->is_set_by_stage ? ON_STAGE : 0;
    }
    return true;
}

// The first that a stage gives, or else the usual one.
static const Setting *latest_definition(const Reader *reader, const Parameter *parameter) {
    for (int stage = 0; stage < reader->model->stage_count; stage++)
        if (parameter->in_stage[stage].is_set_by_stage)
            return parameter->in_stage[stage].setting;
    return parameter->in_stage->setting;
}

typedef enum { UNSEEN, IN_PROGRESS, PLACED } Progress;

// Appends a parameter to the order of evaluation, after its inputs.
static bool place(Reader *reader, int index, Progress *progress, int *placed) {
    Parameter *parameter = &reader->parameters[index];
    if (progress[index] == PLACED)
        return true;
    progress[index] = IN_PROGRESS;
    for (int i = 0; i < parameter->input_count; i++) {
        int input = parameter->inputs[i];
        if (progress[input] == IN_PROGRESS)
            return refuse(reader, latest_definition(reader, parameter),
                          "depends on itself through \"%s\"; give one parameter of the cycle a "
                          "number",
                          reader->model->parameter_names[input]);
        if (!place(reader, input, progress, placed))
            return false;
        parameter->dependence |= reader->parameters[input].dependence & ON_STAGE;
    }
    progress[index] = PLACED;
    reader->evaluation_order[(*placed)++] = index;
    return find_dependence(reader, parameter);
}

// Those that depend on something, or the others. `variables` ends with the coordinates.
static bool evaluate_parameters(Reader *reader, double *variables, int stage, bool dependent) {
    for (int i = 0; i < reader->model->parameter_count; i++) {
        int index = reader->evaluation_order[i];
        const Parameter *parameter = &reader->parameters[index];
        const Definition *definition = &parameter->in_stage[stage];
        if (!definition->formulas || (parameter->dependence != 0) != dependent)
            continue;
        if (definition->argument && !check_knots(reader, definition, variables))
            return false;
        variables[index] = definition_value(reader, definition, variables);
        // An infinity can be of use, as 1/T is at T = 0, so it is judged where it is used.
        if (isnan(variables[index]) && !(definition->dependence & ON_COORDINATES))
            return check_bounds(reader, definition->setting, ANY_NUMBER, &variables[index]);
    }
    return true;
}

static double *with_coordinates(const Model *model, const double *parameters,
                                const double *coordinates, Arena *arena) {
    double *variables = ARENA_NEW(arena, double, model->parameter_count + COORDINATE_COUNT);
    memcpy(variables, parameters, (size_t)model->parameter_count * sizeof *variables);
    memcpy(variables + model->parameter_count, coordinates, COORDINATE_COUNT * sizeof *variables);
    return variables;
}

bool evaluate_point(Reader *reader, int point, int stage) {
    const Model *model = reader->model;
    Arena arena = {};
    double start[COORDINATE_COUNT] = {stage_start(&model->points[point], stage)};
    double *values = parameters_at(model, point, stage);
    double *variables = with_coordinates(model, values, start, &arena);
    bool done = evaluate_parameters(reader, variables, stage, true);
    memcpy(values, variables, (size_t)model->parameter_count * sizeof *values);
    arena_free(&arena);
    return done || fail_at_point(reader, point);
}

const double *nudged_parameters(Reader *reader, int stage, const double *coordinates,
                                Arena *arena) {
    const Model *model = reader->model;
    double *values = with_coordinates(model, parameters_at(model, 0, stage), coordinates, arena);
    for (int i = 0; i < model->parameter_count; i++) {
        int index = reader->evaluation_order[i];
        const Parameter *parameter = &reader->parameters[index];
        const Definition *definition = &parameter->in_stage[stage];
        double nudge = 1e-3 * (1 + fmod((index + 1) * M_SQRT2, 1)); // no two are alike
        if (definition->formulas)
            values[index] = definition_value(reader, definition, values);
        if (!parameter->input_count || !definition->formulas)
            values[index] = values[index] != 0 ? values[index] * (1 + nudge) : nudge;
    }
    return values;
}

bool read_parameters(Reader *reader) {
    if (!declare_all(reader) || !check_stages_set_parameters(reader))
        return false;
    int count = reader->model->parameter_count, placed = 0;
    for (int i = 0; i < count; i++)
        if (!parse_definitions(reader, i))
            return false;
    Progress *progress = ARENA_NEW(&reader->scratch, Progress, count);
    reader->evaluation_order = ARENA_NEW(&reader->scratch, int, count);
    for (int i = 0; i < count; i++)
        if (!place(reader, i, progress, &placed))
            return false;
    reader->unswept = ARENA_NEW(&reader->scratch, double, count + COORDINATE_COUNT);
    return evaluate_parameters(reader, reader->unswept, 0, false);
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
        const Setting *setting = latest_definition(reader, parameter);
        bool is_overridden = setting->origin.line == 0;
        if (parameter->is_used || (setting == parameter->definition && !is_overridden))
            continue;
        error_set(reader->error, ERROR_INPUT, &setting->origin,
                  "nothing in the model uses the parameter \"%s\", so %s it would change nothing",
                  setting->name, setting == parameter->sweep ? "sweeping" : "setting");
        names_suggest(used, used_count, setting->name, reader->error);
        return false;
    }
    return true;
}

bool add_changing_parameters(Reader *reader) {
    Model *model = reader->model;
    for (int i = 0; i < model->parameter_count; i++) {
        unsigned dependence = reader->parameters[i].dependence;
        if (!(dependence & (ON_STAGE | ON_TIME)) || dependence & ON_POSITION)
            continue;
        if (!model->parameter_values) {
            model->parameter_values = ARENA_NEW(&model->arena, int, model->parameter_count);
            memset(model->parameter_values, -1, (size_t)model->parameter_count * sizeof(int));
        }
        if (!read_parameter_value(reader, i, UNCHECKED, &model->parameter_values[i]))
            return false;
    }
    return true;
}

void free_parameters(Reader *reader) {
    const Model *model = reader->model;
    for (int i = 0; i < model->parameter_count; i++)
        for (int stage = 0; reader->parameters[i].in_stage && stage < model->stage_count; stage++)
            definition_free(&reader->parameters[i].in_stage[stage]);
}
