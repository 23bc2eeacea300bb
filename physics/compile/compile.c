#include "physics/compile/builder.h"

static Divisor make_divisor(int32_t value) {
    return (Divisor){(uint32_t)value, UINT64_MAX / (uint32_t)value};
}

// The margins are known once every offset has been made.
static void finish_geometry(Geometry *geometry, const Box *box) {
    geometry->basis_count = make_divisor(box->basis_count);
    for (int axis = 0; axis < 3; axis++) {
        uint32_t size = (uint32_t)box->size[axis], margin = geometry->margin[axis];
        geometry->size[axis] = make_divisor(box->size[axis]);
        geometry->wrap[axis] = box->periodic[axis] ? size : 0;
        geometry->inner[axis] = size > 2 * margin ? size - 2 * margin : 0;
    }
}

static bool compile_with(const Model *model, Batch batch, AnchorRule rule, Compiled *compiled,
                         Error *error) {
    const Point *first = &model->points[batch.first_point];
    *compiled = (Compiled){.model = model,
                           .batch = batch,
                           .box = first->box,
                           .tables = {.species_count = model->species_count,
                                      .value_count = model->value_count,
                                      .values = first->values}};
    Builder builder = {.compiled = compiled, .model = model};
    builder.member_sets = (IndexMap){.arena = &builder.scratch, .key_size = sizeof(SpeciesSet)};
    builder.changes = (IndexMap){.arena = &builder.scratch, .key_size = sizeof(int[3])};
    build_census(&builder);
    build_moves(&builder, rule);
    compiled->fits_lookup = build_touches(&builder);
    finish_geometry(&compiled->tables.geometry, &compiled->box);
    arena_free(&builder.scratch);
    if (builder.is_too_large)
        return fail_at(error, &(Origin){.file = model->size_origin.file},
                       "the processes and interactions need a table of more than %d entries; use "
                       "fewer or smaller patterns, or a shorter range",
                       MAX_TABLE_ENTRIES);
    return true;
}

bool compile_model(const Model *model, Batch batch, Compiled *compiled, Error *error) {
    if (!compile_with(model, batch, ANCHOR_ON_CORNER, compiled, error))
        return false;
    if (compiled->fits_lookup)
        return true;
    compiled_free(compiled);
    return compile_with(model, batch, ANCHOR_ON_RAREST, compiled, error);
}

void compiled_free(Compiled *compiled) {
    arena_free(&compiled->arena);
    *compiled = (Compiled){0};
}

int table_arrays(const Compiled *compiled, Tables *tables, TableArray arrays[TABLE_ARRAY_COUNT]) {
    const TableSizes *sizes = &compiled->sizes;
    size_t points = (size_t)compiled->batch.point_count, keys = (size_t)tables->lookup.key_count;
    size_t roots = (size_t)compiled->box.basis_count * (size_t)tables->species_count;
#define ARRAY(name, count)                                                                         \
    { (void **)&tables->name, (size_t)(count) * sizeof *tables->name }
    const TableArray all[TABLE_ARRAY_COUNT] = {
        ARRAY(values, points * tables->value_count),
        ARRAY(move_roots, roots),
        ARRAY(census_roots, roots),
        ARRAY(nodes, sizes->nodes),
        ARRAY(edges, sizes->edges),
        ARRAY(items, sizes->items),
        ARRAY(moves, sizes->moves),
        ARRAY(writes, sizes->writes),
        ARRAY(leads, sizes->leads),
        ARRAY(touches, sizes->touches),
        ARRAY(tally_changes, sizes->tally_changes),
        ARRAY(cluster_changes, sizes->cluster_changes),
        ARRAY(counts, sizes->counts),
        ARRAY(offsets, sizes->offsets),
        ARRAY(members, sizes->members),
        ARRAY(lookup.totals, points * keys),
        ARRAY(lookup.cumulatives, points * keys * tables->lookup.fours),
        ARRAY(lookup.choices, keys * 4 * tables->lookup.fours),
        ARRAY(lookup.shares_of_tally, keys ? tally_layout(compiled->model).count : 0),
        ARRAY(lookup.shares, sizes->shares),
    };
#undef ARRAY
    memcpy(arrays, all, sizeof all);
    return TABLE_ARRAY_COUNT;
}
