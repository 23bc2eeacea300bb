#include "physics/compile/builder.h"

#include <stdlib.h>

const SpeciesSet any_species = {{~0ull, ~0ull, ~0ull, ~0ull}};

SiteRef wrap_site(const Box *box, SiteRef site) {
    for (int axis = 0; axis < 3; axis++) {
        int32_t size = box->size[axis], half = size / 2;
        if (box->periodic[axis] && (site.cell[axis] < -half || site.cell[axis] >= size - half))
            site.cell[axis] = ((site.cell[axis] + half) % size + size) % size - half;
    }
    return site;
}

bool is_same_site(const Box *box, SiteRef a, SiteRef b) {
    for (int axis = 0; axis < 3; axis++) {
        int32_t apart = a.cell[axis] - b.cell[axis];
        if (apart &&
            (!box->periodic[axis] || abs(apart) < box->size[axis] || apart % box->size[axis]))
            return false;
    }
    return a.basis == b.basis;
}

bool is_same_offset(Offset a, Offset b) {
    return !memcmp(&a, &b, sizeof a);
}

Offset make_offset(Builder *builder, SiteRef site) {
    const Box *box = &builder->compiled->box;
    Geometry *geometry = &builder->compiled->tables.geometry;
    site = wrap_site(box, site);
    Offset offset = {.basis = site.basis};
    double linear = 0;
    for (int axis = 2; axis >= 0; axis--) {
        int32_t cell = site.cell[axis];
        offset.cell[axis] = cell < 0 && box->periodic[axis] ? cell + box->size[axis] : cell;
        linear = linear * box->size[axis] + cell;
        if ((uint32_t)abs(cell) > geometry->margin[axis])
            geometry->margin[axis] = (uint32_t)abs(cell);
    }
    linear = linear * box->basis_count + site.basis;
    if (fabs(linear) <= INT32_MAX)
        offset.linear = (int32_t)linear;
    else
        geometry->margin[0] = (uint32_t)box->size[0]; // leaves no inner cell to use it
    return offset;
}

void add_read(Builder *builder, ReadList *list, Read read) {
    ARENA_APPEND(&builder->transient, list->reads, list->count, read);
}

Span append_sum(Builder *builder, ValueSum sum) {
    Span span = {builder->compiled->sizes.weighted_values, sum.count};
    for (int i = 0; i < sum.count; i++)
        TABLE_APPEND(builder, weighted_values, sum.terms[i]);
    return span;
}
