// `rate`, `when` and `neighbours`: a process's rate for each combination of its counts.
#include <ctype.h>

#include "io/config/sections.h"
#include "physics/model/merge.h"

typedef struct {
    Arena arena;
    const Setting *entry;
    Scope scope; // the parameters, then the counts as the user lists them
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
    return true;
}

static bool uses(const Formula *formula, int variable) {
    return formula->expression && expression_uses(formula->expression, variable);
}

// A count that no formula uses is checked and left out, as it would tell like events apart.
static bool read_formulas(Reader *reader, RateRule *rule, Pattern *pattern) {
    const Setting *neighbours = setting_member(rule->entry, "neighbours");
    if (!read_scope(reader, neighbours, rule) ||
        !read_changing_formula(reader, setting_member(rule->entry, "rate"), &rule->scope,
                               &rule->rate) ||
        !read_changing_formula(reader, setting_member(rule->entry, "when"), &rule->scope,
                               &rule->when))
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

static bool fill_table(Reader *reader, RateRule *rule, PlacementList orderings, ValueTable *rate) {
    const Model *model = reader->model;
    if (!count_table_lay_out(&rule->table, orderings, &rule->entry->origin, reader->error))
        return false;
    const bool *periodic = model->points[0].box.periodic;
    count_table_find_possible(&rule->table, orderings, model->species_count,
                              !(periodic[0] && periodic[1] && periodic[2]), &rule->arena);
    ValueRule values = {.formula = &rule->rate,
                        .bounds = BETWEEN(0, MAX_RATE),
                        .when = &rule->when,
                        .scope = &rule->scope,
                        .counts = &rule->table,
                        .variable_of_count = rule->variable_of_count};
    return add_value_table(reader, &values, rate);
}

bool read_rate(Reader *reader, const Setting *entry, Pattern *pattern, Process *process) {
    RateRule rule = {.entry = entry, .when.number = 1};
    MergeRules merging = {&entry->origin, &rule.table, setting_member(entry, "cells") != NULL};
    PlacementList placements;
    bool done =
        read_formulas(reader, &rule, pattern) &&
        pattern_orderings(&reader->expander, pattern, &rule.arena, &placements, reader->error) &&
        fill_table(reader, &rule, placements, &process->rate) &&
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
