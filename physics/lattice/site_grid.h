// Finds the sites near a point, in a time that does not depend on the size of the cell.
#ifndef KMC_LATTICE_SITE_GRID_H
#define KMC_LATTICE_SITE_GRID_H

#include "physics/base/arena.h"
#include "physics/lattice/geometry.h"

typedef struct {
    SiteRef site; // seen from cell 0
    double distance;
} Neighbour;

typedef struct {
    Neighbour *items;
    int count;
} NeighbourRow;

// The shortest, most upright cell of the same lattice, in which a sphere covers few cells.
typedef struct {
    Matrix cell;
    Matrix to_given, from_given; // of fractional coordinates
    double planes_per_length[3]; // 0 on unused axes
} ReducedCell;

// The basis sites, hashed by bins that are at least `radius` wide. Empty space costs nothing.
typedef struct {
    const Lattice *lattice; // borrowed
    ReducedCell reduced;
    double radius;
    double bins[3]; // in a cell; whole unless the axis is bounded
    struct GridSite *sites;
    int *buckets; // a site + 1, or 0
    uint64_t bucket_count;
} SiteGrid;

ReducedCell lattice_reduced_cell(const Lattice *lattice);
// The arena owns the grid.
SiteGrid site_grid_create(const Lattice *lattice, double radius, Arena *arena);
// The most bins that one search visits.
double site_grid_search_cost(const SiteGrid *grid);
// Stores up to `room` of the sites within the radius of a fractional position, and returns how
// many there are.
int64_t site_grid_search(const SiteGrid *grid, const double position[3], Neighbour *found,
                         int64_t room);

#endif
