// A box cut into tiles, and frames: copies of some tiles with the cells around them.
#ifndef KMC_TILES_GRID_H
#define KMC_TILES_GRID_H

#include "physics/rates/tables.h"

// An open axis is treated as a ring with one more tile, the void, whose sites are outside the box.
typedef struct {
    int32_t cells, count;  // of tiles, without the void
    int32_t width, wide;   // the first `wide` tiles have one cell more
    int32_t cycle;         // tiles once round the ring
    int32_t length;        // cells once round the ring
    int32_t before, after; // cells that an event reads beside its anchor's
    // Events this near can conflict. 0 where a tile is its own neighbour, or has none.
    int32_t conflict;
    bool has_images; // a frame holds some of the box's sites more than once
} Axis;

typedef struct {
    Axis axes[3];
    int32_t basis_count, payload_words;
    int32_t frame[3]; // cells of the largest frame, which all are laid out as
    int64_t tile_count, site_count;
    bool has_images;
} Grid;

// A coordinate within a tile is one byte.
enum { MAX_TILE_WIDTH = 255 };

PORTABLE uint32_t tile_start(const Axis *axis, int32_t tile) {
    return (uint32_t)(tile * axis->width + (tile < axis->wide ? tile : axis->wide));
}

PORTABLE int32_t tile_width(const Axis *axis, int32_t tile) {
    return axis->width + (tile < axis->wide);
}

// For a cell within a few turns of the ring.
PORTABLE int32_t ring_cell(const Axis *axis, int32_t cell) {
    while (cell < 0)
        cell += axis->length;
    while (cell >= axis->length)
        cell -= axis->length;
    return cell;
}

// -1, 0 or 1: the neighbouring tile that an event in this cell of a tile can conflict with.
PORTABLE int tile_side(const Axis *axis, int32_t cell, int32_t width) {
    return (cell >= width - axis->conflict) - (cell < axis->conflict);
}

PORTABLE int64_t tile_index(const Grid *grid, const int32_t tile[3]) {
    return ((int64_t)tile[2] * grid->axes[1].count + tile[1]) * grid->axes[0].count + tile[0];
}

PORTABLE int64_t grid_site(const Grid *grid, const uint32_t cell[3], int32_t basis) {
    return (((int64_t)cell[2] * grid->axes[1].cells + cell[1]) * grid->axes[0].cells + cell[0]) *
               grid->basis_count +
           basis;
}

static inline int64_t frame_site_count(const Grid *grid) {
    return (int64_t)grid->frame[0] * grid->frame[1] * grid->frame[2] * grid->basis_count;
}

#endif
