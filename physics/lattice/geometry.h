// Distances and volumes in a lattice.
#ifndef KMC_LATTICE_GEOMETRY_H
#define KMC_LATTICE_GEOMETRY_H

#include "physics/lattice/lattice.h"

typedef struct {
    double rows[3][3];
} Matrix;

double vector_dot(const double a[3], const double b[3]);
double vector_length(const double vector[3]);
// `result` is the row `vector` times the matrix, and must not be `vector`.
void vector_transform(const double vector[3], const Matrix *matrix, double result[3]);

Matrix matrix_product(const Matrix *left, const Matrix *right);
double matrix_determinant(const Matrix *matrix);
Matrix matrix_inverse(const Matrix *matrix);

// The cell's vectors as rows. Each unused axis gets a perpendicular vector, longer than the rest.
Matrix lattice_padded_cell(const Lattice *lattice);
// Whether the cell's vectors are too nearly dependent to span the lattice's dimensions.
bool lattice_is_flat(const Lattice *lattice);
// Whether it is bounded along every axis, as a particle is.
bool lattice_is_finite(const Lattice *lattice);
// Cartesian; 0 along unused axes.
void lattice_site_position(const Lattice *lattice, SiteRef site, double position[3]);
void lattice_separation(const Lattice *lattice, SiteRef from, SiteRef to, double separation[3]);
// For a lattice whose positions are still Cartesian: makes the vector of each bounded axis, then
// makes the positions fractional. False if the other vectors are dependent.
bool lattice_enclose(Lattice *lattice);

// An order of sites that translation keeps. Suits qsort.
int site_compare(const void *left, const void *right);
// The site as seen from the cell of `origin`.
static inline SiteRef site_relative_to(SiteRef site, SiteRef origin) {
    for (int axis = 0; axis < 3; axis++)
        site.cell[axis] -= origin.cell[axis];
    return site;
}
// The site that lies at `site` as seen from the cell of `origin`.
SiteRef site_shifted_by(SiteRef site, SiteRef origin);

#endif
