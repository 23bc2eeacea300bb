// The operations that map the infinite lattice onto itself and keep site types, from spglib.
#ifndef KMC_LATTICE_SYMMETRY_H
#define KMC_LATTICE_SYMMETRY_H

#include "physics/lattice/site_grid.h"

// Maps the fractional row vector x to x * rotation + translation.
typedef struct {
    Matrix rotation;
    double translation[3];
} SymmetryOperation;

typedef struct {
    char symbol[12]; // the space group in 3D, such as "Fm-3m"; else the point group, such as "4mm"
    SymmetryOperation *operations; // no two differ only by whole cells; the identity is first
    int operation_count;
    SiteGrid grid; // finds the site at an image
} Symmetry;

// Finds the same rotations whichever cell describes the lattice. The arena owns the operations.
bool lattice_symmetry(const Lattice *lattice, Arena *arena, Symmetry *symmetry, Error *error);

SiteRef symmetry_image(const Symmetry *symmetry, int operation, SiteRef site);

#endif
