// What the readers of `lattice` share.
#ifndef KMC_CONFIG_LATTICE_PARTS_H
#define KMC_CONFIG_LATTICE_PARTS_H

#include "io/config/sections.h"

// Lengths in any unit fit, and their products neither overflow nor vanish.
static const double LONGEST = 1e30, SHORTEST = 1e-30;

// lattice_sites.c
bool assign_type(Reader *reader, const Setting *setting, const char *name, BasisSite *site);
// Refuses anything but one entry an axis. In one dimension the brackets may be left out.
bool read_per_axis(Reader *reader, const Setting *setting);
// From `sites`, with or without `cell`.
bool read_listed_sites(Reader *reader, const Setting *group);
// From `file`.
bool read_xyz_sites(Reader *reader, const Setting *group);

// lattice_bonds.c
bool read_bonds(Reader *reader, const Setting *group);

#endif
