// What the sections of a model share while they are read, and typed access to settings.
// Every read_ function returns false after filling the error. Given a NULL setting, it leaves its
// result as it was, so a default is simply the starting value.
#ifndef KMC_CONFIG_READER_H
#define KMC_CONFIG_READER_H

#include <math.h>

#include "io/config/named_file.h"
#include "physics/base/names.h"
#include "physics/model/expression.h"
#include "physics/model/pattern.h"

// What a real may depend on. Each is a bit of a set.
typedef enum { ON_POINT = 1, ON_STAGE = 2, ON_TIME = 4, ON_POSITION = 8 } Dependence;

typedef struct {
    const Setting *definition; // NULL if it is only swept
    const Setting *sweep;      // NULL if it is not swept
    Expression *expression;    // NULL for a number, and for a swept parameter
    int *inputs;               // the parameters that the expression names
    int input_count;
    bool varies; // between sweep points
    bool is_used;
} Parameter;

typedef struct {
    const char *noun; // such as "site type"
    const char *const *names;
    int count;
} Choices;

// Some of Point.values: `length` numbers for each point, or for all if they do not vary.
typedef struct {
    const double *values;
    int length;
    bool varies;
} Column;

typedef struct {
    Model *model;
    Error *error;
    Arena scratch; // freed when loading ends
    const ModelSource *source;
    const Setting *root;
    Parameter *parameters; // [Model.parameter_count]
    int *evaluation_order; // each parameter comes after its inputs
    double *unswept;       // the values of those that do not vary
    int64_t values_spent;  // towards MAX_VALUES
    Column *columns;
    int column_count;
    int *gas_energies;    // [Model.gas_count] values, or -1 for none; NULL with no `gases` list
    bool has_temperature; // the column VALUE_KT is filled
    Choices basis_sites;
    Expander expander;
} Reader;

#define refuse(reader, setting, ...) fail_at((reader)->error, &(setting)->origin, __VA_ARGS__)

// Structure (fields.c)

typedef struct {
    const char *name;
    const char *if_missing; // an example of its value, if the setting is required
} Field;

// Refuses anything but a group that holds only these fields, and all the required ones.
// The list ends with a NULL name.
bool read_fields(Reader *reader, const Setting *group, const Field *fields);
bool read_kind(Reader *reader, const Setting *setting, SettingKind kind);
// Refuses anything but a list of `least` to `most` entries.
bool read_list(Reader *reader, const Setting *list, int least, int most);
// Refuses the second of two members if both are given.
bool read_either(Reader *reader, const Setting *group, const char *first, const char *second);

// Where a list is expected, one value may stand for a list of one.
static inline int entry_count(const Setting *setting) {
    return !setting ? 0 : setting->kind == SETTING_LIST ? setting->count : 1;
}

static inline const Setting *entry_at(const Setting *setting, int index) {
    return setting->kind == SETTING_LIST ? &setting->items[index] : setting;
}

bool read_boolean(Reader *reader, const Setting *setting, bool *value);
bool read_choice(Reader *reader, const Setting *setting, Choices choices, int *index);
// As read_choice, for a name that is only a part of the setting's text.
bool find_choice(Reader *reader, const Setting *setting, const char *name, Choices choices,
                 int *index);
// Refuses a name that is among `taken`, or would not do in a table's header.
bool check_new_name(Reader *reader, const Setting *setting, const char *name, Choices taken);
bool read_new_name(Reader *reader, const Setting *setting, Choices taken, const char **name);

// The file that a setting names. Its loader is load_text_file, unless it is binary.
static inline bool read_named_file(Reader *reader, const Setting *setting, FileLoader load,
                                   NamedFile *file) {
    return !setting || named_file_read(reader->source, setting, load, file, reader->error);
}

Choices species_choices(const Reader *reader);
Choices type_choices(const Reader *reader);

// Numbers (numbers.c)

// Numbers are always finite as well.
typedef struct {
    double least, most;
    bool is_whole, excludes_least;
} Bounds;

#define ANY_NUMBER ((Bounds){-INFINITY, INFINITY, false, false})
#define NOT_NEGATIVE ((Bounds){0, INFINITY, false, false})
#define POSITIVE ((Bounds){0, INFINITY, false, true})
#define BETWEEN(least, most) ((Bounds){least, most, false, false})
#define WHOLE(least, most) ((Bounds){least, most, true, false})

// A number or an expression that must be the same at every sweep point.
bool read_constant(Reader *reader, const Setting *setting, Bounds bounds, double *value);
bool read_int(Reader *reader, const Setting *setting, int least, int most, int *value);
// A number or an expression, evaluated at each sweep point.
bool read_varying(Reader *reader, const Setting *setting, Bounds bounds, Column *column);

static inline Column column_of_zero(void) {
    static const double zero = 0;
    return (Column){&zero, 1, false};
}

static inline double column_at(Column column, int point) {
    return column.values[column.varies ? (size_t)point * (size_t)column.length : 0];
}

typedef struct {
    Expression *expression; // NULL for a plain number; the caller frees it
    double number;
    bool varies; // between sweep points
    const Setting *setting;
} Formula;

// The scope starts with the parameters. Marks those that the formula uses.
bool read_formula(Reader *reader, const Setting *setting, const Scope *scope, Formula *formula);
// As read_formula, but it may depend on the stage, time and position too. Only for a ValueRule.
bool read_changing_formula(Reader *reader, const Setting *setting, const Scope *scope,
                           Formula *formula);
double formula_value(const Formula *formula, const double *variables);
Scope parameter_scope(const Reader *reader);

// Refuses a value out of bounds, and rounds one that is whole but for rounding.
bool check_bounds(Reader *reader, const Setting *setting, Bounds bounds, double *value);
// Adds the swept parameters of `point` to the error, and returns false.
bool fail_at_point(Reader *reader, int point);
// Accounts for `count` more numbers that the model holds.
bool spend_values(Reader *reader, const Setting *setting, int64_t count);
// Appends a column to Point.values.
bool add_column(Reader *reader, const Setting *setting, Column column, ValueTable *table);

#endif
