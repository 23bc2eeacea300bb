// The first step of a picture: which site is seen at each sample, and how brightly it is lit.
#ifndef KMC_PICTURE_CANVAS_H
#define KMC_PICTURE_CANVAS_H

#include "io/picture/picture.h"
#include "physics/lattice/geometry.h"

enum { SEES_NOTHING = -1, SEES_WALL = -2 }; // a wall is the far side of a box in 3D

typedef enum {
    VIEW_STRIP,   // of a chain
    VIEW_FACE_ON, // of a plane, a slab or a slice
    VIEW_OBLIQUE,
} View;

typedef struct {
    const Frame *frame;
    SpeciesSet left_out;
    View view;
    int depth_axis; // face on: the axis of the lattice that is not seen
    Matrix cell;    // the cell's vectors as seen: to the right, upwards and towards the viewer
    int width, height;
    double left, top, step; // the canvas's corner and the size of a sample, in lengths as seen
    int64_t *sites;         // [height][width]
    float *light;           // [height][width] 1 leaves a colour as it is, and more adds white
} Canvas;

enum { SAMPLES_A_PIXEL = 2 }; // along each side

// Sizes and clears the canvas so that it spans `low` to `high`, as seen.
void canvas_allocate(Canvas *canvas, const double low[2], const double high[2], int pixels,
                     Arena *arena);

static inline bool canvas_draws(const Canvas *canvas, int64_t site) {
    return !species_set_has(&canvas->left_out, canvas->frame->species[site]);
}

// Of a surface whose unit normal is this, as seen.
float light_on(const double normal[3]);

// Each of these allocates the canvas and fills it.
void draw_strip(Canvas *canvas, const PictureKey *key, int pixels, Arena *arena);
// Each cell is a tile or a block. It suits one site a cell, and cells too small to be seen.
void draw_cells(Canvas *canvas, int pixels, Arena *arena);
// Each site is a disc or a ball.
void draw_balls(Canvas *canvas, int pixels, Arena *arena);

#endif
