#include "physics/lattice/geometry.h"

#include <math.h>

double vector_dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

double vector_length(const double vector[3]) {
    return sqrt(vector_dot(vector, vector));
}

void vector_transform(const double vector[3], const Matrix *matrix, double result[3]) {
    for (int j = 0; j < 3; j++)
        result[j] = vector[0] * matrix->rows[0][j] + vector[1] * matrix->rows[1][j] +
                    vector[2] * matrix->rows[2][j];
}

Matrix matrix_product(const Matrix *left, const Matrix *right) {
    Matrix product;
    for (int i = 0; i < 3; i++)
        vector_transform(left->rows[i], right, product.rows[i]);
    return product;
}

static double cofactor(const Matrix *matrix, int row, int column) {
    const double *next = matrix->rows[(row + 1) % 3], *last = matrix->rows[(row + 2) % 3];
    return next[(column + 1) % 3] * last[(column + 2) % 3] -
           next[(column + 2) % 3] * last[(column + 1) % 3];
}

double matrix_determinant(const Matrix *matrix) {
    double sum = 0;
    for (int j = 0; j < 3; j++)
        sum += matrix->rows[0][j] * cofactor(matrix, 0, j);
    return sum;
}

Matrix matrix_inverse(const Matrix *matrix) {
    double determinant = matrix_determinant(matrix);
    Matrix inverse;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            inverse.rows[i][j] = cofactor(matrix, j, i) / determinant;
    return inverse;
}

Matrix lattice_padded_cell(const Lattice *lattice) {
    Matrix cell = {0};
    double total_length = 0;
    for (int i = 0; i < 3; i++) {
        if (i < lattice->dimensions)
            for (int j = 0; j < 3; j++)
                cell.rows[i][j] = lattice->cell[i][j];
        else
            cell.rows[i][i] = 1.5 * total_length;
        total_length += vector_length(cell.rows[i]);
    }
    return cell;
}

bool lattice_is_flat(const Lattice *lattice) {
    Matrix cell = lattice_padded_cell(lattice);
    double upright_volume = 1;
    for (int i = 0; i < 3; i++)
        upright_volume *= vector_length(cell.rows[i]);
    return !(fabs(matrix_determinant(&cell)) > 1e-6 * upright_volume);
}

void lattice_site_position(const Lattice *lattice, SiteRef site, double position[3]) {
    for (int axis = 0; axis < 3; axis++) {
        position[axis] = 0;
        for (int i = 0; i < lattice->dimensions; i++)
            position[axis] +=
                (site.cell[i] + lattice->sites[site.basis].position[i]) * lattice->cell[i][axis];
    }
}

int site_compare(const void *left, const void *right) {
    const SiteRef *a = left, *b = right;
    for (int axis = 2; axis >= 0; axis--)
        if (a->cell[axis] != b->cell[axis])
            return a->cell[axis] - b->cell[axis];
    return a->basis - b->basis;
}

SiteRef site_relative_to(SiteRef site, SiteRef origin) {
    for (int axis = 0; axis < 3; axis++)
        site.cell[axis] -= origin.cell[axis];
    return site;
}
