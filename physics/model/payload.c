#include "physics/model/payload.h"

#include <stdlib.h>

#include "physics/lattice/geometry.h"

static void add_comparison(Placement *ordering, const Comparison *comparison, Arena *arena) {
    const PatternSite *tested = &ordering->sites[comparison->position];
    ARENA_APPEND(arena, ordering->counts, ordering->count_count,
                 (NeighbourCount){.species = comparison->species,
                                  .sites = arena_copy(arena, &tested->site, 1, sizeof(SiteRef)),
                                  .site_count = 1,
                                  .role = COUNT_REQUIRES,
                                  .test = comparison->test,
                                  .reference = ordering->sites[comparison->reference].site});
}

static int compare_pairs(const void *left, const void *right) {
    const Placement *a = *(Placement *const *)left, *b = *(Placement *const *)right;
    int order = site_compare(&a->sites[0].site, &b->sites[0].site);
    return order ? order : site_compare(&a->sites[1].site, &b->sites[1].site);
}

// Of the neighbours that offer one label, only the first in the order of sites gives an event.
static void forbid_repeated_labels(PlacementList orderings, Arena *arena) {
    Placement **sorted = ARENA_NEW(arena, Placement *, orderings.count);
    for (int i = 0; i < orderings.count; i++)
        sorted[i] = &orderings.items[i];
    qsort((void *)sorted, (size_t)orderings.count, sizeof(Placement *), compare_pairs);
    SiteRef *sources = ARENA_NEW(arena, SiteRef, orderings.count);
    for (int i = 0, first = 0, last = -1; i < orderings.count; i++) {
        Placement *ordering = sorted[i];
        if (i == 0 || compare_pairs((void *)&sorted[i - 1], (void *)&sorted[i]))
            sources[++last] = ordering->sites[1].site;
        if (i > 0 && site_compare(&sorted[i - 1]->sites[0].site, &ordering->sites[0].site))
            first = last;
        if (last > first)
            ARENA_APPEND(arena, ordering->counts, ordering->count_count,
                         (NeighbourCount){.species = ordering->sites[1].before,
                                          .sites = sources + first,
                                          .site_count = last - first,
                                          .role = COUNT_FORBIDS,
                                          .test = LIKE_LABELS,
                                          .reference = ordering->sites[1].site});
    }
}

void payload_add_conditions(const Pattern *pattern, PlacementList orderings, Arena *arena) {
    for (int i = 0; i < orderings.count; i++)
        for (int j = 0; j < pattern->comparison_count; j++)
            add_comparison(&orderings.items[i], &pattern->comparisons[j], arena);
    if (pattern->once_per_label)
        forbid_repeated_labels(orderings, arena);
}

// All placements of a pattern have the same tests, and do the same to each position.
bool payload_changes_energy(const Model *model, const Process *process) {
    bool changes = false;
    for (int i = 0; i < process->placements->site_count; i++)
        changes |= process->placements->sites[i].payload_from != PAYLOAD_KEPT;
    for (int cluster = 0; changes && cluster < model->cluster_count; cluster++)
        if (has_payload_test(model->clusters[cluster].placements))
            return true;
    return false;
}

double tracer_displacement(const Lattice *lattice, int64_t site, const uint32_t *words, int axis) {
    const double *from = lattice->sites[words[0] % (uint32_t)lattice->site_count].position;
    const double *to = lattice->sites[site % lattice->site_count].position;
    double displacement = 0;
    for (int vector = 0; vector < lattice->dimensions; vector++)
        displacement += ((int32_t)words[1 + vector] + (to[vector] - from[vector])) *
                        lattice->cell[vector][axis];
    return displacement;
}
