// The lattices that have a name.
#ifndef KMC_LATTICE_PRESETS_H
#define KMC_LATTICE_PRESETS_H

#include "physics/base/arena.h"
#include "physics/lattice/lattice.h"

enum { PRESET_COUNT = 9 };

const char *preset_name(int preset);
// Sites are named a, b, ... and have type 0. The caller names the types.
Lattice preset_lattice(int preset, double cell_edge, Arena *arena);

#endif
