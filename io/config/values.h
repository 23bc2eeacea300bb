// Reals that the engine reads from Point.values. They may depend on the sweep point, the stage,
// time and position.
#ifndef KMC_CONFIG_VALUES_H
#define KMC_CONFIG_VALUES_H

#include "io/config/reader.h"
#include "physics/model/count_table.h"

// A number or an expression. Sets `index`, in Point.values.
bool read_value(Reader *reader, const Setting *setting, Bounds bounds, int *index);
// One value or a list of them, side by side.
bool read_values(Reader *reader, const Setting *setting, Bounds bounds, ValueTable *table);
// Sets Point.values[VALUE_KT] from the parameter T, unless that is done.
bool read_thermal_energy(Reader *reader, int temperature);

// A value for each combination of some neighbour counts. Its formulas come from
// read_changing_formula, all with one scope.
typedef struct {
    const Formula *formula;
    Bounds bounds;
    const Formula *when, *where; // the value is 0 where one of them is; either may be NULL
    const bool *is_off;          // [Model.stage_count] the value is 0 in these stages; may be NULL
    const Scope *scope;
    CountTable *counts;           // laid out, with `possible` set; NULL for a single value
    const int *variable_of_count; // in the scope
} ValueRule;

// Also appends rows to the CountTable, by which merging tells whether the counts can be swapped.
// So several rules may share one CountTable.
bool add_value_table(Reader *reader, const ValueRule *rule, ValueTable *table);

// What a value depends on, as a set of Dependence.
unsigned value_dependence(const Reader *reader, int index);
// Only a sample if the value depends on time or position.
double value_at(const Reader *reader, int index, int point, int stage);
// Refuses values that depend on any of `banned`. The message goes on with `reason`.
bool check_values_independent(Reader *reader, const Setting *setting, ValueTable table,
                              unsigned banned, const char *reason);

#endif
