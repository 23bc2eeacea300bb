// One reader for each part of a model. config.c calls them in order.
#ifndef KMC_CONFIG_SECTIONS_H
#define KMC_CONFIG_SECTIONS_H

#include "io/config/values.h"

bool is_top_level_setting(const char *name);
// The finished tree, after includes and overrides. The arena owns it.
bool settings_of_source(const ModelSource *source, Arena *arena, Setting *root, Error *error);

bool declare_stages(Reader *reader);
bool read_parameters(Reader *reader);
bool declare_analysis(Reader *reader);
bool declare_acceleration(Reader *reader);
bool read_sweep(Reader *reader);
bool read_stages(Reader *reader);
bool reserve_thermal_energy(Reader *reader);
bool read_species(Reader *reader);
bool read_lattice(Reader *reader);
bool read_molecules(Reader *reader);
bool read_charges(Reader *reader);
bool read_gases(Reader *reader);
bool read_interactions(Reader *reader);
bool read_processes(Reader *reader);
bool read_regions(Reader *reader); // `where` of the processes
bool read_initial(Reader *reader);
bool read_run(Reader *reader);
bool read_separations(Reader *reader); // of `acceleration`
bool read_output(Reader *reader);
bool read_structure(Reader *reader);
bool read_snapshots(Reader *reader);
bool read_observe(Reader *reader);
// Refuses a parameter that is swept or overridden to no effect.
bool check_parameters_used(Reader *reader);
// Gives the table a column for each parameter that changes during the run.
bool add_changing_parameters(Reader *reader);
bool gather_values(Reader *reader);
bool switch_processes_off(Reader *reader);
bool read_analysis(Reader *reader); // scales the gathered rates
bool gather_formulas(Reader *reader);
bool check_changing_values(Reader *reader);
bool read_accelerated_steps(Reader *reader);
void free_parameters(Reader *reader);

// Parts that several sections share.

// Works out the parameters that the sweep does not give. Those of stage 0 come first.
bool evaluate_point(Reader *reader, int point, int stage);
// The first point with each free parameter moved a little, so that none are equal by chance.
const double *nudged_parameters(Reader *reader, int stage, const double *coordinates, Arena *arena);
// The members of `sweep`, with a file's columns in its place. It needs no model.
bool list_swept(Reader *reader, Setting *members);

bool definition_parse(Reader *reader, const Setting *setting, Definition *definition);
void definition_list_inputs(Reader *reader, const Definition *definition, Parameter *parameter);
// Its inputs must have theirs.
bool definition_find_dependence(Reader *reader, Definition *definition, int stage);
// `variables` has the parameters, then the coordinates.
double definition_value(Reader *reader, const Definition *definition, const double *variables);
bool check_knots(Reader *reader, const Definition *table, const double *parameters);
// A table's knots, then its values.
bool evaluate_knots(Reader *reader, const Definition *definition, const double *parameters,
                    double *knots);
void definition_free(Definition *definition);

// `interval` or `times` of `snapshots`, for the points that have them.
bool read_frame_times(Reader *reader, const Setting *group);
bool read_precision(Reader *reader, const Setting *setting);
bool read_until(Reader *reader, const Setting *setting);

// NULL if the model has no stages, or this one lacks the member.
const Setting *stage_member(const Reader *reader, int stage, const char *name);
// Adds the stage's name to the error, if there are stages, and returns false.
bool fail_in_stage(Reader *reader, int stage);

// The entry of `initial` that has `from`.
bool read_start_entry(Reader *reader, const Setting *entry);
// A field of a species's entry, or NULL. species.c lists those that are allowed.
const Setting *species_field(const Reader *reader, int species, const char *field);
// Refuses the setting, if there is one, for a species that covers several sites.
bool check_one_site(Reader *reader, const Setting *setting, int species);
// "A", "A|B" or a list of those.
bool read_species_set(Reader *reader, const Setting *setting, SpeciesSet *set);
// These two fill the species of the pattern's sites, and its size.
bool read_reaction(Reader *reader, const Setting *setting, Pattern *pattern);
bool read_cluster_species(Reader *reader, const Setting *setting, Pattern *pattern);

// clang-format off
#define GRAPH_FIELDS {"bonds", NULL}, {"angles", NULL}, {"angle_tolerance", NULL}, {"mirror", NULL}
#define SHAPE_FIELDS {"on", NULL}, {"at", NULL}, {"symmetry", NULL}, {"shell", NULL}, {"distance", NULL}, GRAPH_FIELDS
#define GEOMETRY_FIELDS SHAPE_FIELDS, {"each_ordering", NULL}
// clang-format on
// Those fields of an entry, for a pattern of known size.
bool read_geometry(Reader *reader, const Setting *entry, Pattern *pattern);
bool read_graph(Reader *reader, const Setting *entry, Pattern *pattern);
// "(1, 0)": a whole number for each axis, and nothing after.
bool parse_offsets(const char *at, int dimensions, int reach, int32_t cell[3]);
// As in "a(1,0)", with no offset beyond `reach`.
bool read_site(Reader *reader, const Setting *setting, int reach, SiteRef *site);
// The geometry of a molecule, in a group of its own.
bool read_shape(Reader *reader, const Setting *group, Pattern *pattern);
// An entry of `initial` that has `at`.
bool read_listed_fill(Reader *reader, const Setting *entry, int index);
// The basis site with this name, or -1.
int find_basis_site(const Reader *reader, const char *name);
// `shell` or `distance` of a group; the first shell if it has neither.
bool read_separation(Reader *reader, const Setting *group, Separation *separation);
bool read_cells(Reader *reader, const Setting *setting, CellRange *cells);

// One entry of `neighbours`, for a pattern of `site_count` sites.
bool read_count(Reader *reader, const Setting *group, const Pattern *pattern, CountRule *count);
// `gas` of an entry. Sets `changes_energy` if the gases add to dE at some point.
bool read_gas_changes(Reader *reader, const Setting *entry, Process *process, bool *changes_energy);

#endif
