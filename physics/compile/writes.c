// Compiles what a move does to the species and payloads of its sites.
#include "physics/compile/builder.h"

static Write make_write(Builder *builder, const Placement *placement, const PatternSite *site,
                        SiteRef anchor) {
    int before = species_set_first(site->before);
    Write write = {.site = make_offset(builder, site_relative_to(site->site, anchor)),
                   .species = site->after == UNCHANGED ? before : site->after,
                   .kind = site->payload_from == PAYLOAD_KEPT    ? WRITE_KEEPS_PAYLOAD
                           : site->payload_from == PAYLOAD_FRESH ? WRITE_FRESH_PAYLOAD
                                                                 : WRITE_COPIES_PAYLOAD};
    write.source = write.site;
    write.old_tracer = first_tracer_tally(builder->model, before);
    write.new_tracer = first_tracer_tally(builder->model, write.species);
    if (write.kind != WRITE_COPIES_PAYLOAD)
        return write;
    SiteRef source = placement->sites[site->payload_from - 1].site;
    write.source = make_offset(builder, site_relative_to(source, anchor));
    write.payload_add[0] = site->payload_add;
    for (int axis = 0; axis < 3; axis++)
        write.payload_add[1 + axis] = site->site.cell[axis] - source.cell[axis];
    return write;
}

Span build_writes(Builder *builder, const Placement *placement, SiteRef anchor) {
    Span writes = {builder->compiled->sizes.writes, 0};
    for (int i = 0; i < placement->site_count; i++)
        if (pattern_site_changes(&placement->sites[i])) {
            TABLE_APPEND(builder, writes,
                         make_write(builder, placement, &placement->sites[i], anchor));
            writes.count++;
        }
    return writes;
}
