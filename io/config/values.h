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
bool read_parameter_value(Reader *reader, int parameter, Bounds bounds, int *index);
// Makes `rates` 0 outside the region that the setting describes.
bool read_region(Reader *reader, const Setting *setting, ValueTable rates);
// `where` of an entry of `initial`, at time 0.
bool read_fill_region(Reader *reader, const Setting *setting, Fill *fill);
// Sets Point.values[VALUE_KT] from the parameter T, unless that is done.
bool read_thermal_energy(Reader *reader, int temperature);

// A value for each combination of some neighbour counts. Its formulas come from
// read_changing_formula, all with one scope.
typedef struct {
    const Formula *formula;
    Bounds bounds;
    const Formula *when; // the value is 0 where this is; may be NULL
    const Scope *scope;
    CountTable *counts;           // laid out, with `possible` set; NULL for a single value
    const int *variable_of_count; // in the scope
} ValueRule;

// Also appends rows to the CountTable, by which merging tells whether the counts can be swapped.
// So several rules may share one CountTable.
bool add_value_table(Reader *reader, const ValueRule *rule, ValueTable *table);

// Storage (columns.c)

// Appends zeros to Point.values, as in a ValueColumn, for the caller to fill. NULL after a failure.
double *reserve_values(Reader *reader, const Setting *setting, int length, unsigned dependence,
                       ValueTable *table);
// NULL if the value is a plain number in this stage.
const ChangingValue *changing_value(const Reader *reader, int index, int stage);
void set_changing_value(Reader *reader, int index, int stage, ChangingValue value);
// Holds it to other bounds, in the stages in which it depends on time or position.
void bound_changing_value(Reader *reader, int index, Bounds bounds);
// Makes them 0 in one stage. Only after gather_values.
void clear_values(Reader *reader, ValueTable table, int stage);

// What a value depends on, as a set of Dependence.
unsigned value_dependence(const Reader *reader, int index);
// Only a sample if the value depends on time or position.
double value_at(const Reader *reader, int index, int point, int stage);
// Refuses values that depend on any of `banned`. The message goes on with `reason`.
bool check_values_independent(Reader *reader, const Setting *setting, ValueTable table,
                              unsigned banned, const char *reason);

#endif
