#include "io/config/counted.h"

#include <ctype.h>

#include "io/config/sections.h"
#include "physics/model/merge.h"

bool counted_begin(Reader *reader, const Setting *entry, Counted *counted) {
    *counted = (Counted){.entry = entry};
    const Setting *neighbours = setting_member(entry, "neighbours");
    if (!read_kind(reader, neighbours, SETTING_GROUP))
        return false;
    int counts = neighbours ? neighbours->count : 0;
    if (counts > MAX_NEIGHBOUR_COUNTS)
        return refuse(reader, neighbours, "a pattern may have %d counts", MAX_NEIGHBOUR_COUNTS);
    Scope scope = parameter_scope(reader);
    const char **names = ARENA_NEW(&counted->arena, const char *, scope.count + counts);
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
    counted->scope = (Scope){names, scope.count + counts, scope.units};
    return true;
}

bool counted_formula(Reader *reader, Counted *counted, const char *member,
                     const Formula **formula) {
    const Setting *setting = setting_member(counted->entry, member);
    Formula *next = setting ? &counted->formulas[counted->formula_count++] : NULL;
    *formula = next;
    return !setting || read_changing_formula(reader, setting, &counted->scope, next);
}

static bool is_kept(const Counted *counted, int variable) {
    for (int i = 0; i < counted->formula_count; i++)
        if (counted->formulas[i].expression &&
            expression_uses(counted->formulas[i].expression, variable))
            return true;
    return counted->keeps_every_count;
}

// A count that no formula uses is checked and left out, as it would tell like events apart.
static bool read_counts(Reader *reader, Counted *counted, Pattern *pattern) {
    const Setting *neighbours = setting_member(counted->entry, "neighbours");
    for (int i = 0; neighbours && i < neighbours->count; i++) {
        int variable = counted->scope.count - neighbours->count + i;
        if (!read_count(reader, &neighbours->items[i], pattern,
                        &pattern->counts[pattern->count_count]))
            return false;
        if (is_kept(counted, variable))
            counted->variable_of_count[pattern->count_count++] = variable;
    }
    return true;
}

bool counted_expand(Reader *reader, Counted *counted, Pattern *pattern) {
    const Model *model = reader->model;
    if (!read_counts(reader, counted, pattern) ||
        !pattern_orderings(&reader->expander, pattern, &counted->arena, &counted->placements,
                           reader->error) ||
        !count_table_lay_out(&counted->table, counted->placements, &counted->entry->origin,
                             reader->error))
        return false;
    const bool *periodic = model->points[0].box.periodic;
    count_table_find_possible(&counted->table, counted->placements, model->species_count,
                              !(periodic[0] && periodic[1] && periodic[2]), &counted->arena);
    return true;
}

bool counted_fill(Reader *reader, Counted *counted, ValueRule rule, ValueTable *table) {
    rule.scope = &counted->scope;
    rule.counts = &counted->table;
    rule.variable_of_count = counted->variable_of_count;
    return add_value_table(reader, &rule, table);
}

bool counted_merge(Reader *reader, Counted *counted) {
    MergeRules rules = {&counted->entry->origin, &counted->table,
                        setting_member(counted->entry, "cells") != NULL};
    return merge_orderings(&counted->placements, rules, &reader->model->arena, reader->error);
}

void counted_free(Counted *counted) {
    for (int i = 0; i < counted->formula_count; i++)
        expression_free(counted->formulas[i].expression);
    arena_free(&counted->arena);
}
