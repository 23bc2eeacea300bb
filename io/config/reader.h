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
enum { ON_COORDINATES = ON_TIME | ON_POSITION };

// Every formula has these names after those of its scope. None is short enough to be taken for a
// parameter that the user forgot to define.
typedef enum {
    COORDINATE_TIME,
    COORDINATE_STAGE_TIME,
    COORDINATE_X, // then y and z
    COORDINATE_COUNT = COORDINATE_X + 3
} Coordinate;
extern const char *const coordinate_names[COORDINATE_COUNT];

// Numbers are always finite as well.
typedef struct {
    double least, most;
    bool is_whole, excludes_least;
} Bounds;

typedef struct {
    Expression *expression; // NULL for a plain number; the caller frees it
    double number;
    bool varies; // between sweep points
    const Setting *setting;
    unsigned dependence;  // in any stage
    int first_coordinate; // among the variables
} Formula;

// Instructions, with no OP_END.
typedef struct {
    Instruction *steps;
    int length;
} Program;

// What gives a parameter its value in one stage.
typedef struct {
    const Setting *setting;
    Formula *formulas; // one, or a table's knots and then its values; NULL if the sweep gives it
    Formula *argument; // of a table that is not over time; it follows the values
    int knot_count;    // of a table, and otherwise 0
    bool is_set_by_stage;
    unsigned dependence; // within the stage
    Program program;     // once it is needed
} Definition;

typedef struct {
    const Setting *definition; // NULL if it is only swept
    const Setting *sweep;      // NULL if it is not swept
    bool joins_axis;           // is swept in step with the swept parameter before it
    Definition *in_stage;      // [Model.stage_count]
    int *inputs;               // the parameters that it names in any stage
    int input_count;
    unsigned dependence; // in any stage
    bool is_used;
} Parameter;

typedef struct {
    const char *name;
    int basis;
} NamedSite;

// Some of Point.values: `length` numbers for each point, or for all if they do not vary.
typedef struct {
    const double *values;
    int length;
    bool varies;
} Column;

// A value in one stage in which it depends on time or position.
typedef struct {
    Program program;
    Bounds bounds;
    const Setting *setting;
} ChangingValue;

typedef struct {
    double *values; // [point][stage][length], without the axes that it does not depend on
    ValueTable table;
    unsigned dependence;
    ChangingValue *changing; // [stage][length], or NULL
} ValueColumn;

typedef struct {
    Model *model;
    Error *error;
    Arena scratch; // freed when loading ends
    const ModelSource *source;
    const Setting *root;
    Parameter *parameters; // [Model.parameter_count]
    int *evaluation_order; // each parameter comes after its inputs
    double *unswept;       // the values of those that depend on nothing
    int64_t values_spent;  // towards MAX_VALUES
    ValueColumn *columns;
    int column_count;
    int *gas_energies;    // [Model.gas_count] values, or -1 for none; NULL with no `gases` list
    bool has_temperature; // the column VALUE_KT is filled
    int *regions;         // the values that hold each `where` of a process
    int region_count;
    const Process **process_of_entry; // of `processes`; the forward one of a reversible step
    Choices basis_sites;
    const NamedSite *sites_by_name; // sorted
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

typedef struct {
    const Setting *setting;
    const char *text;
} Word;

typedef struct {
    Word *items;
    int count;
} WordList;

// Cuts a string, or each of a list of them, at the blanks and commas outside brackets.
bool read_words(Reader *reader, const Setting *setting, WordList *words);

// The file that a setting names.
static inline bool read_named_file(Reader *reader, const Setting *setting, int most_bytes,
                                   NamedFile *file) {
    return !setting || named_file_read(reader->source, setting, most_bytes, file, reader->error);
}

Choices species_choices(const Reader *reader);
Choices type_choices(const Reader *reader);
Choices process_choices(Reader *reader);

// Numbers (numbers.c)

#define ANY_NUMBER ((Bounds){-INFINITY, INFINITY, false, false})
#define UNCHECKED ((Bounds){NAN, NAN, false, false}) // for a value that is only shown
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

// The scope starts with the parameters. Marks those that the formula uses.
bool read_formula(Reader *reader, const Setting *setting, const Scope *scope, Formula *formula);
// As read_formula, but it may depend on the stage, time and position too. Only for a ValueRule.
bool read_changing_formula(Reader *reader, const Setting *setting, const Scope *scope,
                           Formula *formula);
// Only parses, for a formula whose parameters may not be read yet.
bool parse_formula(Reader *reader, const Setting *setting, const Scope *scope, Formula *formula);
// For a setting that is about position, in which x, y and z are short for position.x and so on.
// Returns a copy that has the long names, or NULL if a parameter has a short one.
const Setting *spell_out_axes(Reader *reader, const Setting *setting);
// Within one stage, so never ON_STAGE.
unsigned variable_dependence(const Reader *reader, const Formula *formula, int variable, int stage);
unsigned formula_dependence(const Reader *reader, const Formula *formula, int stage);
double formula_value(const Formula *formula, const double *variables);
Scope parameter_scope(const Reader *reader);

static inline double *parameters_at(const Model *model, int point, int stage) {
    return model->points[point].parameters + (ptrdiff_t)stage * model->parameter_count;
}

// Refuses a value out of bounds, and rounds one that is whole but for rounding.
bool check_bounds(Reader *reader, const Setting *setting, Bounds bounds, double *value);
// Adds the swept parameters of `point` to the error, and returns false.
bool fail_at_point(Reader *reader, int point);
// Accounts for `count` more numbers that the model holds.
bool spend_values(Reader *reader, const Setting *setting, int64_t count);

#endif
