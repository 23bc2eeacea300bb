#include "io/config/values.h"

#include <string.h>

#include "io/config/sections.h"

// Appends the counts in `variables` to the error, and returns false.
static bool fail_at_counts(Reader *reader, const ValueRule *rule, const double *variables) {
    for (int i = 0; i < rule->counts->count_count; i++)
        error_append(reader->error, "%s%s = %g", i ? ", " : " where ",
                     rule->scope->names[rule->variable_of_count[i]],
                     variables[rule->variable_of_count[i]]);
    return false;
}

static bool check_entry(Reader *reader, const ValueRule *rule, double condition, double *value) {
    Bounds lower = rule->bounds;
    lower.most = lower.most == MAX_RATE ? INFINITY : lower.most;
    return (!isnan(condition) ||
            check_bounds(reader, rule->when->setting, ANY_NUMBER, &condition)) &&
           check_bounds(reader, rule->formula->setting, lower, value) &&
           check_bounds(reader, rule->formula->setting, rule->bounds, value);
}

// Entries that cannot occur, or where `when` is false, stay 0.
static bool fill_row(Reader *reader, const ValueRule *rule, double *variables, bool is_checked,
                     double *row) {
    const CountTable *counts = rule->counts;
    for (int entry = 0; entry < counts->length; entry++) {
        if (!counts->possible[entry])
            continue;
        for (int i = 0; i < counts->count_count; i++)
            variables[rule->variable_of_count[i]] = count_table_digit(counts, entry, i);
        double condition = rule->when ? formula_value(rule->when, variables) : 1;
        if (condition != 0)
            row[entry] = formula_value(rule->formula, variables);
        if (is_checked && !check_entry(reader, rule, condition, &row[entry]))
            return fail_at_counts(reader, rule, variables);
    }
    return true;
}

static bool fill_column(Reader *reader, ValueRule rule, Column *column) {
    const Model *model = reader->model;
    bool always = true;
    CountTable single = {.length = 1, .possible = &always};
    CountTable *counts = rule.counts = rule.counts ? rule.counts : &single;
    bool varies = rule.formula->varies || (rule.when && rule.when->varies);
    int rows = varies ? model->point_count : 1, kept = counts->row_count;
    if (!spend_values(reader, rule.formula->setting, (int64_t)rows * counts->length))
        return false;
    // A last row with nudged parameters keeps events from merging only because two parameters
    // happen to be equal, which would make the total rate jump there.
    counts->row_count += rows + (counts->count_count > 1);
    size_t length = (size_t)counts->length;
    double *values = ARENA_NEW(&reader->scratch, double, (size_t)counts->row_count *length);
    if (kept)
        memcpy(values, counts->values, (size_t)kept * length * sizeof *values);
    counts->values = values;
    values += (size_t)kept * length;
    *column = (Column){values, counts->length, varies};
    double *variables = ARENA_NEW(&reader->scratch, double, rule.scope->count);
    for (int row = 0; row < counts->row_count - kept; row++) {
        memcpy(variables,
               row < rows ? model->points[row].parameters
                          : nudged_parameters(reader, &reader->scratch),
               (size_t)model->parameter_count * sizeof *variables);
        if (!fill_row(reader, &rule, variables, row < rows, values + (size_t)row * length))
            return varies && fail_at_point(reader, row);
    }
    return true;
}

bool add_value_table(Reader *reader, const ValueRule *rule, ValueTable *table) {
    Column column;
    return fill_column(reader, *rule, &column) &&
           add_column(reader, rule->formula->setting, column, table);
}

bool read_value(Reader *reader, const Setting *setting, Bounds bounds, int *index) {
    if (!setting)
        return true;
    Scope scope = parameter_scope(reader);
    Formula formula = {0};
    ValueTable table = {0};
    bool done = read_changing_formula(reader, setting, &scope, &formula) &&
                add_value_table(reader, &(ValueRule){&formula, bounds, .scope = &scope}, &table);
    *index = table.first;
    expression_free(formula.expression);
    return done;
}

bool read_values(Reader *reader, const Setting *setting, Bounds bounds, ValueTable *table) {
    if (setting)
        *table = (ValueTable){reader->model->value_count, entry_count(setting)};
    for (int i = 0, index; i < entry_count(setting); i++)
        if (!read_value(reader, entry_at(setting, i), bounds, &index))
            return false;
    return true;
}

bool read_thermal_energy(Reader *reader, int temperature) {
    const Model *model = reader->model;
    if (reader->has_temperature)
        return true;
    reader->has_temperature = true;
    Parameter *parameter = &reader->parameters[temperature];
    parameter->is_used = true;
    double *values = ARENA_NEW(&reader->scratch, double, model->point_count);
    for (int point = 0; point < model->point_count; point++) {
        values[point] = model->points[point].parameters[temperature];
        if (!check_bounds(reader, parameter->sweep ? parameter->sweep : parameter->definition,
                          NOT_NEGATIVE, &values[point]))
            return false;
        values[point] *= boltzmann_constant(model->units);
    }
    reader->columns[VALUE_KT] = (Column){values, 1, true};
    return true;
}

static const Column *column_holding(const Reader *reader, int *index) {
    const Column *column = reader->columns;
    for (; *index >= column->length; column++)
        *index -= column->length;
    return column;
}

unsigned value_dependence(const Reader *reader, int index) {
    return column_holding(reader, &index)->varies ? ON_POINT : 0;
}

double value_at(const Reader *reader, int index, int point, int stage) {
    const Column *column = column_holding(reader, &index);
    size_t row = (size_t)point * (size_t)reader->model->stage_count + (size_t)stage;
    return column->values[(column->varies ? row * (size_t)column->length : 0) + (size_t)index];
}

bool check_values_independent(Reader *reader, const Setting *setting, ValueTable table,
                              unsigned banned, const char *reason) {
    for (int i = 0; i < table.length; i++)
        if (value_dependence(reader, table.first + i) & banned)
            return refuse(reader, setting, "%s", reason);
    return true;
}
