// One reader for each part of a model. config.c calls them in order.
#ifndef KMC_CONFIG_SECTIONS_H
#define KMC_CONFIG_SECTIONS_H

#include "io/config/values.h"

bool is_top_level_setting(const char *name);

bool read_parameters(Reader *reader);
bool read_sweep(Reader *reader);
bool read_species(Reader *reader);
bool read_lattice(Reader *reader);
bool read_charges(Reader *reader);
bool read_gases(Reader *reader);
bool read_interactions(Reader *reader);
bool read_processes(Reader *reader);
bool read_initial(Reader *reader);
bool read_run(Reader *reader);
bool read_output(Reader *reader);
bool read_observe(Reader *reader);
// Refuses a parameter that is swept or overridden to no effect.
bool check_parameters_used(Reader *reader);

// Parts that several sections share.

// Works out the parameters in `values` that are not swept: those that vary, or the others.
bool evaluate_parameters(Reader *reader, double *values, bool varying);
// The first point with each free parameter moved a little, so that none are equal by chance.
const double *nudged_parameters(Reader *reader, Arena *arena);

// A field of a species's entry, or NULL. species.c lists those that are allowed.
const Setting *species_field(const Reader *reader, int species, const char *field);
// "A", "A|B" or a list of those.
bool read_species_set(Reader *reader, const Setting *setting, SpeciesSet *set);
// These two fill the species of the pattern's sites, and its size.
bool read_reaction(Reader *reader, const Setting *setting, Pattern *pattern);
bool read_cluster_species(Reader *reader, const Setting *setting, Pattern *pattern);

// clang-format off
#define GEOMETRY_FIELDS {"on", NULL}, {"at", NULL}, {"symmetry", NULL}, {"shell", NULL}, {"distance", NULL}
// clang-format on
// Those fields of an entry, for a pattern of known size.
bool read_geometry(Reader *reader, const Setting *entry, Pattern *pattern);
// `shell` or `distance` of a group; the first shell if it has neither.
bool read_separation(Reader *reader, const Setting *group, Separation *separation);
bool read_cells(Reader *reader, const Setting *setting, CellRange *cells);

// One entry of `neighbours`, for a pattern of `site_count` sites.
bool read_count(Reader *reader, const Setting *group, int site_count, CountRule *count);
// `gas` of an entry. Sets `changes_energy` if the gases add to dE at some point.
bool read_gas_changes(Reader *reader, const Setting *entry, Process *process, bool *changes_energy);

#endif
