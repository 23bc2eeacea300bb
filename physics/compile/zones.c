// Cuts each axis wherever an anchor starts to see an open edge or the end of a range of cells.
#include "physics/compile/builder.h"

// Starts a zone at the anchor that sees `boundary` at `offset`.
static void cut(Compiled *compiled, int axis, int64_t boundary, const Offset *offset) {
    int64_t size = compiled->box.size[axis], cell = boundary - offset->cell[axis];
    if (compiled->box.periodic[axis])
        cell = (cell + size) % size;
    int32_t **starts = &compiled->tables.keys.zone_starts[axis];
    int *count = &compiled->tables.keys.zone_counts[axis], at = *count;
    if (cell < 0 || cell >= size)
        return;
    while ((*starts)[at - 1] > cell)
        at--;
    if ((*starts)[at - 1] == cell)
        return;
    ARENA_APPEND(&compiled->arena, *starts, *count, 0);
    memmove(*starts + at + 1, *starts + at, (size_t)(*count - 1 - at) * sizeof **starts);
    (*starts)[at] = (int32_t)cell;
}

void build_zones(Compiled *compiled) {
    KeyRecipe *keys = &compiled->tables.keys;
    Span last = keys->digits_of_basis[compiled->box.basis_count - 1];
    for (int axis = 0; axis < 3; axis++) {
        int32_t size = compiled->box.size[axis];
        ARENA_APPEND(&compiled->arena, keys->zone_starts[axis], keys->zone_counts[axis], 0);
        for (int i = 0; i < last.first + last.count && !compiled->box.periodic[axis]; i++) {
            cut(compiled, axis, 0, &keys->digits[i].site);
            cut(compiled, axis, size, &keys->digits[i].site);
        }
        for (int i = 0; i < compiled->sizes.leads; i++) {
            const Lead *lead = &compiled->tables.leads[i];
            if (lead->low[axis] == 0 && lead->high[axis] + 1 == (uint32_t)size)
                continue;
            cut(compiled, axis, lead->low[axis], &lead->site);
            cut(compiled, axis, lead->high[axis] + 1, &lead->site);
        }
    }
}
