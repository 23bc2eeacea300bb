#include "physics/compile/builder.h"

#include <stdlib.h>

SiteRef wrap_site(const Box *box, SiteRef site) {
    for (int axis = 0; axis < 3; axis++) {
        int32_t size = box->size[axis], half = size / 2;
        if (box->periodic[axis])
            site.cell[axis] = ((site.cell[axis] + half) % size + size) % size - half;
    }
    return site;
}

bool is_same_site(const Box *box, SiteRef a, SiteRef b) {
    a = wrap_site(box, a);
    b = wrap_site(box, b);
    return site_compare(&a, &b) == 0;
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

ReadList other_sites(Builder *builder, const Placement *placement, SiteRef origin) {
    ReadList list = {0};
    for (int i = 0; i < placement->site_count; i++) {
        const PatternSite *site = &placement->sites[i];
        if (!is_same_site(&builder->compiled->box, site->site, origin))
            ARENA_APPEND(&builder->scratch, list.reads, list.count,
                         (Read){site_relative_to(site->site, origin), &site->before});
    }
    return list;
}

static int32_t members_of(Builder *builder, const SpeciesSet *set) {
    int length = builder->model->species_count + 1;
    int32_t first = length * index_map_add(&builder->member_sets, set);
    if (first == builder->compiled->sizes.members)
        for (int species = 0; species < length; species++)
            TABLE_APPEND(builder, members, species < length - 1 && species_set_has(set, species));
    return first;
}

Span make_counts(Builder *builder, const Placement *placement, SiteRef origin, bool skip_origin,
                 ReadList *reads) {
    const Compiled *compiled = builder->compiled;
    Span counts = {compiled->sizes.counts, placement->count_count};
    for (int i = 0; i < placement->count_count; i++) {
        const NeighbourCount *source = &placement->counts[i];
        Count count = {
            {compiled->sizes.offsets, 0}, members_of(builder, &source->species), source->stride};
        for (int k = 0; k < source->site_count; k++) {
            if (skip_origin && is_same_site(&compiled->box, source->sites[k], origin))
                continue;
            SiteRef site = site_relative_to(source->sites[k], origin);
            TABLE_APPEND(builder, offsets, make_offset(builder, site));
            ARENA_APPEND(&builder->scratch, reads->reads, reads->count,
                         (Read){site, &source->species});
            count.sites.count++;
        }
        TABLE_APPEND(builder, counts, count);
    }
    return counts;
}

double count_reads(const Builder *builder, Span counts) {
    double reads = 0;
    for (int i = 0; i < counts.count; i++)
        reads += builder->compiled->tables.counts[counts.first + i].sites.count;
    return reads;
}
