// Compiles clusters twice: to count them all, and to find those that a change of one site affects.
#include "physics/compile/builder.h"

// Lists a site once, however often the cluster reads it or its periodic images.
static void add_cluster_site(Builder *builder, ClusterSite entry) {
    ClusterSite **sites = &builder->cluster_sites[entry.site.basis].sites;
    int *count = &builder->cluster_sites[entry.site.basis].count;
    for (int i = *count - 1; i >= 0 && (*sites)[i].placement == entry.placement; i--)
        if (is_same_site(&builder->compiled->box, (*sites)[i].site, entry.site))
            return;
    ARENA_APPEND(&builder->scratch, *sites, *count, entry);
}

static void add_cluster_sites(Builder *builder, ClusterSite entry) {
    const Placement *placement = entry.placement;
    for (int i = 0; i < placement->site_count; i++) {
        entry.site = placement->sites[i].site;
        add_cluster_site(builder, entry);
    }
    for (int i = 0; i < placement->count_count; i++)
        for (int k = 0; k < placement->counts[i].site_count; k++) {
            entry.site = placement->counts[i].sites[k];
            add_cluster_site(builder, entry);
        }
}

static Pattern add_cluster_change(Builder *builder, const ClusterSite *entry, int32_t shift,
                                  Span counts, int32_t sign) {
    Pattern pattern = {other_sites(builder, entry->placement, entry->site),
                       builder->compiled->sizes.cluster_changes, 1 + count_reads(builder, counts)};
    Term energy = {entry->cluster->energy.first + shift, counts};
    TABLE_APPEND(builder, cluster_changes,
                 (ClusterChange){energy, entry->first_tally + shift, sign});
    return pattern;
}

void build_census(Builder *builder) {
    const Model *model = builder->model;
    builder->cluster_sites = arena_allocate(&builder->scratch, (size_t)model->lattice.site_count,
                                            sizeof *builder->cluster_sites);
    PatternList *lists = root_lists_create(builder);
    int32_t tally = tally_layout(model).first_cluster;
    for (int i = 0; i < model->cluster_count; i++) {
        const Cluster *cluster = &model->clusters[i];
        for (int k = 0; k < cluster->placement_count && !builder->is_too_large; k++) {
            const Placement *placement = &cluster->placements[k];
            ClusterSite entry = {cluster, placement, tally, placement->sites->site};
            ReadList unused = {0};
            Span counts = make_counts(builder, placement, entry.site, false, &unused);
            root_lists_add(builder, lists, placement->sites,
                           add_cluster_change(builder, &entry, 0, counts, 1));
            add_cluster_sites(builder, entry);
        }
        tally += cluster->energy.length;
    }
    builder->compiled->tables.census_roots = build_roots(builder, lists);
}

// What `species` on the entry's site adds to the index of the cluster's energy, or -1 if the
// cluster cannot be there with it.
static int32_t shift_with(const Box *box, const ClusterSite *entry, int species) {
    const Placement *placement = entry->placement;
    for (int i = 0; i < placement->site_count; i++)
        if (!species_set_has(&placement->sites[i].before, species) &&
            is_same_site(box, placement->sites[i].site, entry->site))
            return -1;
    int32_t shift = 0;
    for (int i = 0; i < placement->count_count; i++) {
        const NeighbourCount *count = &placement->counts[i];
        for (int k = 0; k < count->site_count; k++)
            if (species_set_has(&count->species, species) &&
                is_same_site(box, count->sites[k], entry->site))
                shift += count->stride;
    }
    return shift;
}

static EnergyProgram build_program(Builder *builder, int basis, int before, int after) {
    EnergyProgram program = {0};
    PatternList list = {0};
    for (int i = 0; i < builder->cluster_sites[basis].count && !builder->is_too_large; i++) {
        const ClusterSite *entry = &builder->cluster_sites[basis].sites[i];
        const int32_t shifts[2] = {shift_with(&builder->compiled->box, entry, before),
                                   shift_with(&builder->compiled->box, entry, after)};
        if (shifts[0] == shifts[1])
            continue;
        Span counts = make_counts(builder, entry->placement, entry->site, true, &program.reads);
        for (int side = 0; side < 2; side++)
            if (shifts[side] >= 0)
                ARENA_APPEND(
                    &builder->scratch, list.patterns, list.count,
                    add_cluster_change(builder, entry, shifts[side], counts, 2 * side - 1));
    }
    for (int i = 0; i < list.count; i++)
        for (int k = 0; k < list.patterns[i].conditions.count; k++)
            ARENA_APPEND(&builder->scratch, program.reads.reads, program.reads.count,
                         list.patterns[i].conditions.reads[k]);
    program.root = build_matcher(builder, list);
    return program;
}

int energy_program(Builder *builder, const PatternSite *site) {
    const int change[3] = {site->site.basis, species_set_first(site->before), site->after};
    int count = builder->changes.count, index = index_map_add(&builder->changes, change);
    if (index == count)
        ARENA_APPEND(&builder->scratch, builder->programs, count,
                     build_program(builder, change[0], change[1], change[2]));
    return index;
}
