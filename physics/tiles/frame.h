// A frame is a copy of part of a lattice. Within a frame every neighbour is a fixed step away,
// with no edge to wrap at, and sites past an open edge hold the code for "outside the box".
#ifndef KMC_TILES_FRAME_H
#define KMC_TILES_FRAME_H

#include "physics/base/team.h"
#include "physics/tiles/grid.h"

typedef struct {
    uint8_t *species;
    uint32_t *payload;
} Sites;

typedef struct {
    Sites sites;
    int32_t origin[3]; // the cell of the ring where the frame starts
    int32_t inside[3]; // cells of its own tiles, which start at Axis.before
} Frame;

PORTABLE Sites sites_of_replica(const Grid *grid, Sites all, int64_t replica) {
    all.species += replica * grid->site_count;
    if (grid->payload_words)
        all.payload += replica * grid->site_count * grid->payload_words;
    return all;
}

PORTABLE int32_t frame_cell_start(const Grid *grid, const int32_t cell[3]) {
    return ((cell[2] * grid->frame[1] + cell[1]) * grid->frame[0] + cell[0]) * grid->basis_count;
}

// Of a site of the frame's own tiles. It has the box's coordinates and the frame's index.
PORTABLE Position frame_position(const Grid *grid, const Frame *frame, const int32_t cell[3],
                                 int32_t basis) {
    Position at = {{0, 0, 0}, basis, frame_cell_start(grid, cell), true};
    UNROLLED
    for (int i = 0; i < 3; i++) {
        uint32_t along = (uint32_t)(frame->origin[i] + cell[i]),
                 length = (uint32_t)grid->axes[i].length;
        at.cell[i] = along < length ? along : along - length;
    }
    return at;
}

// Writes a site at every place that the frame has for it, which may be none.
PORTABLE_LARGE void frame_write(const Grid *grid, Sites sites, const int32_t cell[3], int32_t basis,
                                uint8_t species, const uint32_t *payload) {
    int32_t first[3], step[3], at[3];
    UNROLLED
    for (int i = 0; i < 3; i++) {
        const Axis *axis = &grid->axes[i];
        first[i] = axis->has_images ? ring_cell(axis, cell[i])
                   : cell[i] < 0    ? grid->frame[i]
                                    : cell[i];
        step[i] = axis->has_images ? axis->length : grid->frame[i];
    }
    for (at[2] = first[2]; at[2] < grid->frame[2]; at[2] += step[2])
        for (at[1] = first[1]; at[1] < grid->frame[1]; at[1] += step[1])
            for (at[0] = first[0]; at[0] < grid->frame[0]; at[0] += step[0]) {
                int32_t site = frame_cell_start(grid, at) + basis;
                sites.species[site] = species;
                for (int word = 0; word < grid->payload_words; word++)
                    sites.payload[site * grid->payload_words + word] = payload[word];
            }
}

// Makes one write of a move whose anchor is at `anchor` in the frame.
PORTABLE void frame_replay_write(const Grid *grid, const Tables *tables, Sites sites,
                                 const int32_t anchor[3], const Write *write,
                                 const uint32_t *payload) {
    int32_t cell[3];
    UNROLLED
    for (int i = 0; i < 3; i++)
        cell[i] = anchor[i] + offset_along(&tables->geometry, &write->site, i);
    frame_write(grid, sites, cell, write->site.basis, (uint8_t)write->species, payload);
}

// Copies what a move has just written to the other images of those sites.
PORTABLE void frame_mirror(const Grid *grid, const Tables *tables, Sites sites,
                           const int32_t anchor[3], const Move *move) {
    for (int i = 0; grid->has_images && i < move->writes.count; i++) {
        const Write *write = &tables->writes[move->writes.first + i];
        int32_t site = frame_cell_start(grid, anchor) + write->site.linear;
        frame_replay_write(grid, tables, sites, anchor, write,
                           sites.payload + (size_t)site * grid->payload_words);
    }
}

#endif
