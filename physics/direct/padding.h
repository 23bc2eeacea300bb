// In a small box most neighbourhoods cross an edge, and wrapping costs more than reading. So on the
// CPU the evaluator reads a second copy of the lattice, padded with its periodic images and with
// the code for "outside the box", in which every anchor is inner.
#ifndef KMC_DIRECT_PADDING_H
#define KMC_DIRECT_PADDING_H

#include "physics/direct/workspace.h"
#include "physics/rates/match.h"

PORTABLE bool is_padded(const DirectPlan *plan) {
    return !IS_DEVICE_CODE && plan->padding.species;
}

PORTABLE SiteIndex padded_cell_start(const DirectPlan *plan, uint32_t x, uint32_t y, uint32_t z) {
    const int32_t *size = plan->padding.size;
    return (((SiteIndex)z * size[1] + y) * size[0] + x) * plan->tables.geometry.basis_count.value;
}

PORTABLE Position padded_position(const DirectPlan *plan, Position at) {
    const int32_t *before = plan->padding.before;
    at.cell_start = padded_cell_start(plan, at.cell[0] + before[0], at.cell[1] + before[1],
                                      at.cell[2] + before[2]);
    at.is_inner = true;
    return at;
}

// Copies a site of the lattice to all of its images.
PORTABLE void padding_follow(const DirectPlan *plan, const View *lattice, const View *padded,
                             Position at) {
    uint32_t first[3], step[3];
    const int32_t *size = plan->padding.size;
    for (int axis = 0; axis < 3; axis++) {
        uint32_t wrap = plan->tables.geometry.wrap[axis];
        step[axis] = wrap ? wrap : (uint32_t)size[axis];
        first[axis] = at.cell[axis] + (uint32_t)plan->padding.before[axis];
        first[axis] -= first[axis] >= step[axis] ? step[axis] : 0;
    }
    for (uint32_t z = first[2]; z < (uint32_t)size[2]; z += step[2])
        for (uint32_t y = first[1]; y < (uint32_t)size[1]; y += step[1])
            for (uint32_t x = first[0]; x < (uint32_t)size[0]; x += step[0]) {
                SiteIndex image = padded_cell_start(plan, x, y, z) + at.basis;
                padded->species[image] = lattice->species[at.cell_start + at.basis];
                if (plan->padding.payload)
                    padded->payload[image] = lattice->payload[at.cell_start + at.basis];
            }
}

PORTABLE View lattice_view(const DirectPlan *plan, char *workspace, int row) {
    return view_of(&plan->tables, row, (uint8_t *)workspace + plan->layout.lattice,
                   (uint32_t *)(workspace + plan->layout.payload));
}

PORTABLE View padded_view(const DirectPlan *plan, char *workspace, View view) {
    view.species = (uint8_t *)workspace + plan->padding.species;
    view.payload = (uint32_t *)(workspace + plan->padding.payload);
    return view;
}

#endif
