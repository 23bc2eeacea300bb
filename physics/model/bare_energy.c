#include "physics/model/bare_energy.h"

#include "physics/lattice/geometry.h"
#include "physics/model/payload_test.h"
#include "physics/model/species_set.h"

// One site of a cluster's placement, or of its counts.
typedef struct {
    const Cluster *cluster;
    const Placement *placement;
    SiteRef site;
    const SpeciesSet *species; // that the cluster needs there; NULL for a site that it only counts
} ClusterRead;

struct ClusterReads {
    ClusterRead *items;
    int count;
};

// Whether the site is one of the placement's own, or is in one of its first `counts` counts.
static bool reads_site(const Placement *placement, int counts, SiteRef site) {
    for (int i = 0; i < placement->site_count; i++)
        if (!site_compare(&placement->sites[i].site, &site))
            return true;
    for (int i = 0; i < counts; i++)
        for (int k = 0; k < placement->counts[i].site_count; k++)
            if (!site_compare(&placement->counts[i].sites[k], &site))
                return true;
    return false;
}

static void add_read(ClusterIndex *index, ClusterRead read, SiteRef site, Arena *arena) {
    struct ClusterReads *reads = &index->of_basis[site.basis];
    read.site = site;
    ARENA_APPEND(arena, reads->items, reads->count, read);
}

ClusterIndex cluster_index(const Model *model, Arena *arena) {
    ClusterIndex index = {ARENA_NEW(arena, struct ClusterReads, model->lattice.site_count)};
    for (int cluster = 0; cluster < model->cluster_count; cluster++)
        for (int i = 0; i < model->clusters[cluster].placement_count; i++) {
            const Placement *placement = &model->clusters[cluster].placements[i];
            ClusterRead read = {.cluster = &model->clusters[cluster], .placement = placement};
            for (int k = 0; k < placement->site_count; k++) {
                read.species = &placement->sites[k].before;
                add_read(&index, read, placement->sites[k].site, arena);
            }
            read.species = NULL;
            for (int count = 0; count < placement->count_count; count++)
                for (int k = 0; k < placement->counts[count].site_count; k++)
                    if (!reads_site(placement, count, placement->counts[count].sites[k]))
                        add_read(&index, read, placement->counts[count].sites[k], arena);
        }
    return index;
}

BarePattern bare_pattern(const Pattern *pattern, const Placement *placement, int empty) {
    BarePattern bare = {.placement = placement, .empty = empty};
    for (int i = 0; i < placement->site_count; i++) {
        // Merging may have narrowed the placement's alternatives down to one.
        const PatternSite *written = i < pattern->site_count ? pattern->sites : placement->sites;
        const PatternSite *site = &placement->sites[i];
        bare.before[i] =
            species_set_size(written[i].before) == 1 ? species_set_first(site->before) : empty;
        bare.after[i] = site->after == UNCHANGED ? bare.before[i] : site->after;
    }
    return bare;
}

// A cluster, moved so that `read.site` lies on `onto`, a site of the bare pattern.
typedef struct {
    const BarePattern *bare;
    ClusterRead read;
    SiteRef onto;
} Overlay;

static SiteRef moved(SiteRef site, SiteRef from, SiteRef to) {
    return site_shifted_by(site_relative_to(site, from), to);
}

static int species_under(const Overlay *overlay, const int *species, SiteRef site) {
    const Placement *placement = overlay->bare->placement;
    site = moved(site, overlay->read.site, overlay->onto);
    for (int i = 0; i < placement->site_count; i++)
        if (!site_compare(&placement->sites[i].site, &site))
            return species[i];
    return overlay->bare->empty;
}

// The index of the cluster's energy in Point.values, or -1 if the cluster is not there.
static int energy_value(const Overlay *overlay, const int *species) {
    const Placement *placement = overlay->read.placement;
    for (int i = 0; i < placement->site_count; i++)
        if (!species_set_has(&placement->sites[i].before,
                             species_under(overlay, species, placement->sites[i].site)))
            return -1;
    int value = overlay->read.cluster->energy.first;
    for (int i = 0; i < placement->count_count; i++) {
        const NeighbourCount *count = &placement->counts[i];
        int found = 0; // all labels and heights are equal on the bare lattice
        for (int k = 0; k < count->site_count && payload_test_passes(count->test, 0); k++)
            found +=
                species_set_has(&count->species, species_under(overlay, species, count->sites[k]));
        if (count->role == COUNT_INDEXES)
            value += found * count->stride;
        else if ((found > 0) != (count->role == COUNT_REQUIRES))
            return -1;
    }
    return value;
}

// Such a cluster has been counted already.
static bool reads_earlier_change(const Overlay *overlay, int position) {
    const Placement *cluster = overlay->read.placement;
    const PatternSite *sites = overlay->bare->placement->sites;
    for (int i = 0; i < position; i++)
        if (sites[i].after != UNCHANGED &&
            reads_site(cluster, cluster->count_count,
                       moved(sites[i].site, overlay->onto, overlay->read.site)))
            return true;
    return false;
}

ValueSum bare_energy_change(const ClusterIndex *index, const BarePattern *bare, Arena *arena) {
    ValueSum sum = {};
    for (int position = 0; position < bare->placement->site_count; position++) {
        const PatternSite *site = &bare->placement->sites[position];
        const struct ClusterReads *reads = &index->of_basis[site->site.basis];
        for (int i = 0; site->after != UNCHANGED && i < reads->count; i++) {
            const SpeciesSet *needed = reads->items[i].species;
            if (needed && !species_set_has(needed, bare->before[position]) &&
                !species_set_has(needed, bare->after[position]))
                continue;
            Overlay overlay = {bare, reads->items[i], site->site};
            int before = energy_value(&overlay, bare->before);
            int after = energy_value(&overlay, bare->after);
            if (before == after || reads_earlier_change(&overlay, position))
                continue;
            if (before >= 0)
                value_sum_add(&sum, (WeightedValue){before, -1}, arena);
            if (after >= 0)
                value_sum_add(&sum, (WeightedValue){after, 1}, arena);
        }
    }
    return sum;
}
