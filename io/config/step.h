// One entry of `processes` while it is read. It becomes one process, or two with `<->`.
#ifndef KMC_CONFIG_STEP_H
#define KMC_CONFIG_STEP_H

#include "io/config/sections.h"
#include "physics/model/bare_energy.h"
#include "physics/model/energy_change.h"
#include "physics/model/reverse.h"

// A law as the user names it.
typedef struct {
    const char *name;
    Law law, reverse_law;
    // The rest describes a barrier.
    double proximity;
    bool is_from_bare; // it is given for the bare pattern, and `proximity` may be set
    bool lifts;
} LawForm;

// The atoms of each species and gas.
typedef struct {
    const char **elements;
    int element_count;
    struct Composition *species, *gases;
} Atoms;

// What all steps share.
typedef struct {
    ClusterRoles roles;
    ClusterIndex clusters; // built on first use
    Atoms atoms;
    ValueTable field; // a value for each Cartesian axis; of length 0 if there is no field
} Mechanism;

typedef struct {
    const Setting *entry;
    Mechanism *mechanism;
    Process *process;
    Pattern pattern;
    bool changes_energy;
    const LawForm *law;
    ValueTable reverse_rate;
    ReverseOverlap overlap;
} Step;

// These fill the mechanism.
bool read_atoms(Reader *reader, Atoms *atoms);
bool read_field(Reader *reader, ValueTable *field);

// The top-level `law` and `empty`.
bool read_law_defaults(Reader *reader);

// These come in order, once the pattern is read.
// Sets the process's placements, and its tables of values.
bool read_rate(Reader *reader, Step *step);
// Refuses a step that makes or loses an atom. It needs the gases.
bool check_atoms(Reader *reader, const Step *step);
void add_field_work(Reader *reader, Step *step);
bool read_law(Reader *reader, Step *step);
// Fills Point.values[VALUE_KT]. `who` starts the message if there is no temperature.
bool read_temperature(Reader *reader, const Setting *user, const char *who);
// Appends the reverse to the model's processes, unless the step is one-way or its own reverse.
bool add_reverse(Reader *reader, const Step *step);

#endif
