// In a small box most neighbourhoods cross an edge, and wrapping costs more than reading. So the
// evaluator reads a second copy of the lattice, padded with its periodic images and with the code
// for "outside the box", in which every anchor is inner.
#ifndef KMC_DIRECT_PADDING_H
#define KMC_DIRECT_PADDING_H

#include "physics/direct/workspace.h"
#include "physics/rates/match.h"

PORTABLE SiteIndex padded_cell_start(const DirectPlan *plan, uint32_t x, uint32_t y, uint32_t z) {
    const int32_t *size = plan->layout.padding.size;
    return (((SiteIndex)z * size[1] + y) * size[0] + x) * plan->tables.geometry.basis_count.value;
}

PORTABLE Position padded_position(const DirectPlan *plan, Position at) {
    const int32_t *before = plan->layout.padding.before;
    at.cell_start = padded_cell_start(plan, at.cell[0] + before[0], at.cell[1] + before[1],
                                      at.cell[2] + before[2]);
    at.is_inner = true;
    return at;
}

// Writes all images of a site of the lattice.
PORTABLE void padding_write(const DirectPlan *plan, const View *padded, Position at, int species,
                            uint32_t payload) {
    uint32_t first[3], step[3];
    const int32_t *size = plan->layout.padding.size;
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        uint32_t wrap = plan->tables.geometry.wrap[axis];
        step[axis] = wrap ? wrap : (uint32_t)size[axis];
        first[axis] = at.cell[axis] + (uint32_t)plan->layout.padding.before[axis];
        first[axis] -= first[axis] >= step[axis] ? step[axis] : 0;
    }
    NOT_UNROLLED
    for (uint32_t z = first[2]; z < (uint32_t)size[2]; z += step[2]) {
        NOT_UNROLLED
        for (uint32_t y = first[1]; y < (uint32_t)size[1]; y += step[1]) {
            NOT_UNROLLED
            for (uint32_t x = first[0]; x < (uint32_t)size[0]; x += step[0]) {
                SiteIndex image = padded_cell_start(plan, x, y, z) + at.basis;
                padded->species[image] = (uint8_t)species;
                if (payload_sways_rates(plan->tables.payload))
                    padded->payload[image] = payload;
            }
        }
    }
}

PORTABLE View padded_view(const DirectPlan *plan, char *workspace, int row) {
    return view_of(&plan->tables, row,
                   (uint8_t *)workspace + (SiteIndex)plan->layout.padded_species,
                   (uint32_t *)(workspace + (SiteIndex)plan->layout.padded_payload));
}

#endif
