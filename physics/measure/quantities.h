// The quantities that a model measures, and how each follows from the tallies.
#ifndef KMC_MEASURE_QUANTITIES_H
#define KMC_MEASURE_QUANTITIES_H

#include "physics/base/names.h"
#include "physics/measure/results.h"
#include "physics/measure/span.h"
#include "physics/model/timeline.h"

typedef enum { IN_TABLE = 1, IN_SUMMARY = 2, IN_BOTH = IN_TABLE | IN_SUMMARY } Outputs;

// What a quantity is worked out from.
typedef struct {
    const Model *model;
    const Point *point;
    TimeSpan span;           // an instant for the table, two marks for the summary
    const int64_t *at_reset; // the tallies from which an instant counts events; NULL for the start
    const Mark *previous; // the row that starts `bin`, or the window's mark before a span; or NULL
    TemperatureBin bin;   // from the previous row
} Reading;

// One of Point.values, or NAN if it changes within the span.
static inline double reading_value(const Reading *reading, int index) {
    TimeSpan span = reading->span;
    return value_during(reading->model, reading->point, index,
                        (span.from ? span.from : span.to)->time, span.to->time);
}

// -1 if there is none.
static inline int temperature_parameter(const Model *model) {
    return names_find(model->parameter_names, model->parameter_count, "T");
}

static inline bool parameter_changes(const Model *model, int index) {
    return model->parameter_values && model->parameter_values[index] >= 0;
}

// NAN if it changes within the span.
static inline double reading_parameter(const Reading *reading, int index) {
    return parameter_changes(reading->model, index)
               ? reading_value(reading, reading->model->parameter_values[index])
               : reading->point->parameters[index];
}

typedef struct Quantity Quantity;
struct Quantity {
    const char *name;
    const char *units;
    const char *stack; // see Column
    Outputs outputs;
    bool is_headline; // part of the answer that a run prints
    bool is_parameter;
    bool is_final;       // is not an average, so a replica has it whatever its window
    bool is_state;       // its slow relaxation keeps a point from being steady
    bool is_sampled;     // known only at the rows
    double least_change; // if drift in this sampled quantity counts: what may be mere noise; else 0
    bool is_velocity;
    bool needs_replicas; // a longer run does not make it more precise
    // NULL for an observable, which a Meter evaluates.
    double (*value)(const Quantity *quantity, const Reading *reading);
    // Of a ratio in the summary, whose numerator is `value`. Each is averaged before they divide.
    double (*denominator)(const Quantity *quantity, const Reading *reading);
    TallyRange tallies;
    int subject;             // the gas, observable or tracer, if there is one
    int axis;                // Cartesian, of a displacement
    unsigned diffusion_axes; // a bit for each Cartesian axis along which it allows no drift
    const void *details;     // that only its kind knows
    int sites_per_cell;      // that a coverage is a fraction of
    int *inputs;             // of an observable: the quantities that it uses
    int input_count;
};

typedef struct {
    Quantity *items;
    int count;
} QuantityList;

// All but the observables, in the order of the columns. The arena owns the list.
QuantityList quantities_measured(const Model *model, Arena *arena);

// As UDUNITS writes them.
static inline const char *units_of(const Model *model, const char *physical) {
    return model->units == UNITS_PHYSICAL ? physical : "1";
}

#endif
