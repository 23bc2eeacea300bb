// The neighbours of each basis site by Cartesian distance, whatever the shape of the cell, or by
// bonds.
#ifndef KMC_LATTICE_NEIGHBOURS_H
#define KMC_LATTICE_NEIGHBOURS_H

#include "physics/lattice/site_grid.h"

enum { ANY_TYPE = -1 };

// Holds every neighbour out to `radius`, which grows on demand.
typedef struct {
    Arena arena;            // owns the rows, which move when the radius grows
    const Lattice *lattice; // borrowed
    NeighbourRow *rows;     // [Lattice.site_count]
    double radius;
    double shortest;    // of the distances between sites
    double tolerance;   // distances this close are equal: 1e-3 of the shortest
    bool follows_bonds; // a distance is then the least number of bonds between two sites
} NeighbourList;

typedef struct {
    double least, most;
} DistanceRange;

// Site types, or ANY_TYPE.
typedef struct {
    int from, to;
} TypePair;

// Refuses sites that coincide. The caller frees the list, also after a failure.
bool neighbour_list_init(NeighbourList *list, const Lattice *lattice, const Origin *origin,
                         Error *error);
// For a lattice that has bonds.
void neighbour_list_init_bonded(NeighbourList *list, const Lattice *lattice);
void neighbour_list_free(NeighbourList *list);

bool neighbour_list_extend(NeighbourList *list, double radius, const Origin *origin, Error *error);
// The distances in each of the first `count` shells among pairs of the given types. The list then
// reaches past them. Returns NULL on failure; the list owns the result until it next grows.
const DistanceRange *neighbour_list_shells(NeighbourList *list, TypePair types, int count,
                                           const Origin *origin, Error *error);

static inline bool site_has_type(const Lattice *lattice, int basis, int type) {
    return type == ANY_TYPE || lattice->sites[basis].type == type;
}

typedef struct {
    double distance; // in bonds if the lattice has them; infinite past the end of a finite lattice
    int *neighbours; // [Lattice.site_count] how many each basis site has at this distance
} Shell;

// The first `count` shells among pairs of the given types, or NULL. The arena owns them.
Shell *lattice_shells(const Lattice *lattice, TypePair types, int count, Arena *arena,
                      Error *error);

#endif
