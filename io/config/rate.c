// `rate`, `when` and `neighbours`: a process's rate for each combination of its counts.
#include <ctype.h>
#include <string.h>

#include "io/config/sections.h"
#include "physics/model/merge.h"

typedef struct {
    Arena arena;
    const Setting *entry;
    Scope scope;       // the parameters, then the counts as the user lists them
    double *variables; // one for each name of the scope
    Formula rate, when;
    int variable_of_count[MAX_NEIGHBOUR_COUNTS]; // for the counts that the formulas use
    CountTable table;
} RateRule;

static bool read_scope(Reader *reader, const Setting *neighbours, RateRule *rule) {
    if (!read_kind(reader, neighbours, SETTING_GROUP))
        return false;
    int counts = neighbours ? neighbours->count : 0;
    if (counts > MAX_NEIGHBOUR_COUNTS)
        return refuse(reader, neighbours, "a process may have %d counts", MAX_NEIGHBOUR_COUNTS);
    Scope scope = parameter_scope(reader);
    const char **names = ARENA_NEW(&rule->arena, const char *, scope.count + counts);
    for (int i = 0; i < scope.count; i++)
        names[i] = scope.names[i];
    for (int i = 0; i < counts; i++) {
        const Setting *count = &neighbours->items[i];
        if (!isalpha((unsigned char)count->name[0]) ||
            names_find(scope.names, scope.count, count->name) >= 0)
            return refuse(reader, count,
                          "a count needs a name that starts with a letter, and that no parameter "
                          "has; rename it");
        names[scope.count + i] = count->name;
    }
    rule->scope = (Scope){names, scope.count + counts, scope.units};
    rule->variables = ARENA_NEW(&rule->arena, double, rule->scope.count);
    return true;
}

static bool uses(const Formula *formula, int variable) {
    return formula->expression && expression_uses(formula->expression, variable);
}

// A count that no formula uses is checked and left out, as it would tell like events apart.
static bool read_formulas(Reader *reader, RateRule *rule, Pattern *pattern) {
    const Setting *neighbours = setting_member(rule->entry, "neighbours");
    if (!read_scope(reader, neighbours, rule) ||
        !read_formula(reader, setting_member(rule->entry, "rate"), &rule->scope, &rule->rate) ||
        !read_formula(reader, setting_member(rule->entry, "when"), &rule->scope, &rule->when))
        return false;
    for (int i = 0; neighbours && i < neighbours->count; i++) {
        int variable = reader->model->parameter_count + i;
        if (!read_count(reader, &neighbours->items[i], pattern->site_count,
                        &pattern->counts[pattern->count_count]))
            return false;
        if (uses(&rule->rate, variable) || uses(&rule->when, variable))
            rule->variable_of_count[pattern->count_count++] = variable;
    }
    return true;
}

// Appends the counts in `variables` to the error, and returns false.
static bool fail_at_counts(Reader *reader, const RateRule *rule) {
    for (int i = 0; i < rule->table.count_count; i++)
        error_append(reader->error, "%s%s = %g", i ? ", " : " where ",
                     rule->scope.names[rule->variable_of_count[i]],
                     rule->variables[rule->variable_of_count[i]]);
    return false;
}

// Entries that cannot occur, or where `when` is false, stay 0.
static bool fill_row(Reader *reader, RateRule *rule, const double *parameters, bool is_checked,
                     double *row) {
    const CountTable *table = &rule->table;
    const Setting *rate = setting_member(rule->entry, "rate");
    memcpy(rule->variables, parameters, (size_t)reader->model->parameter_count * sizeof(double));
    for (int entry = 0; entry < table->length; entry++) {
        if (!table->possible[entry])
            continue;
        for (int i = 0; i < table->count_count; i++)
            rule->variables[rule->variable_of_count[i]] = count_table_digit(table, entry, i);
        double condition = formula_value(&rule->when, rule->variables);
        if (condition != 0)
            row[entry] = formula_value(&rule->rate, rule->variables);
        if (!is_checked)
            continue;
        if ((isnan(condition) &&
             !check_bounds(reader, setting_member(rule->entry, "when"), ANY_NUMBER, &condition)) ||
            !check_bounds(reader, rate, NOT_NEGATIVE, &row[entry]) ||
            !check_bounds(reader, rate, BETWEEN(0, MAX_RATE), &row[entry]))
            return fail_at_counts(reader, rule);
    }
    return true;
}

static bool fill_table(Reader *reader, RateRule *rule, PlacementList orderings, Column *column) {
    const Model *model = reader->model;
    CountTable *table = &rule->table;
    bool varies = rule->rate.varies || rule->when.varies;
    int rows = varies ? model->point_count : 1;
    if (!count_table_lay_out(table, orderings, &rule->entry->origin, reader->error) ||
        !spend_values(reader, rule->entry, (int64_t)rows * table->length))
        return false;
    const bool *periodic = model->points[0].box.periodic;
    count_table_find_possible(table, orderings, model->species_count,
                              !(periodic[0] && periodic[1] && periodic[2]), &rule->arena);
    // A last row with nudged parameters keeps events from merging only because two parameters
    // happen to be equal, which would make the total rate jump there.
    table->row_count = rows + (table->count_count > 1);
    size_t length = (size_t)table->length;
    table->values = ARENA_NEW(&reader->scratch, double, (size_t)table->row_count *length);
    *column = (Column){table->values, table->length, varies};
    for (int row = 0; row < table->row_count; row++) {
        const double *parameters =
            row < rows ? model->points[row].parameters : nudged_parameters(reader, &rule->arena);
        if (!fill_row(reader, rule, parameters, row < rows, table->values + (size_t)row * length))
            return varies && fail_at_point(reader, row);
    }
    return true;
}

bool read_rate(Reader *reader, const Setting *entry, Pattern *pattern, Process *process) {
    RateRule rule = {.entry = entry, .when.number = 1};
    MergeRules merging = {&entry->origin, &rule.table, setting_member(entry, "cells") != NULL};
    PlacementList placements;
    Column column;
    bool done =
        read_formulas(reader, &rule, pattern) &&
        pattern_orderings(&reader->expander, pattern, &rule.arena, &placements, reader->error) &&
        fill_table(reader, &rule, placements, &column) &&
        add_column(reader, entry, column, &process->rate) &&
        merge_orderings(&placements, merging, &reader->model->arena, reader->error);
    if (done) {
        process->placements = placements.items;
        process->placement_count = placements.count;
    }
    expression_free(rule.rate.expression);
    expression_free(rule.when.expression);
    arena_free(&rule.arena);
    return done;
}
