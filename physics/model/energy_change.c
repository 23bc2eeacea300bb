#include "physics/model/energy_change.h"

#include "physics/model/species_set.h"
#include "physics/random/random.h"

static void add_role(uint64_t *sums, int species_count, const SpeciesSet *set, uint64_t tag) {
    for (int species = 0; species < species_count; species++)
        if (species_set_has(set, species))
            sums[species] += tag;
}

// `sites_seen` gives each site of a larger cluster a tag of its own.
static void add_roles(ClusterRoles *roles, const Placement *placement, uint64_t cluster,
                      uint64_t *sites_seen) {
    int species_count = roles->species_count;
    bool is_alone = placement->site_count == 1 && placement->count_count == 0;
    for (int i = 0; i < placement->site_count; i++) {
        const PatternSite *site = &placement->sites[i];
        uint64_t *sums = is_alone ? roles->alone : roles->shared;
        add_role(sums + (ptrdiff_t)site->site.basis * species_count, species_count, &site->before,
                 random_block(0, cluster, is_alone ? 0 : ++*sites_seen).first);
    }
    for (int i = 0; i < placement->count_count; i++) {
        const NeighbourCount *count = &placement->counts[i];
        for (int k = 0; k < count->site_count; k++)
            add_role(roles->shared + (ptrdiff_t)count->sites[k].basis * species_count,
                     species_count, &count->species, random_block(0, cluster, ++*sites_seen).first);
    }
}

ClusterRoles cluster_roles(const Model *model, Arena *arena) {
    size_t size = (size_t)model->lattice.site_count * (size_t)model->species_count;
    ClusterRoles roles = {.species_count = model->species_count,
                          .alone = ARENA_NEW(arena, uint64_t, size),
                          .shared = ARENA_NEW(arena, uint64_t, size)};
    uint64_t sites_seen = 0;
    for (int cluster = 0; cluster < model->cluster_count; cluster++)
        for (int i = 0; i < model->clusters[cluster].placement_count; i++)
            add_roles(&roles, &model->clusters[cluster].placements[i], (uint64_t)cluster,
                      &sites_seen);
    return roles;
}

bool changes_labels_or_heights(const Model *model, const Process *process) {
    for (int i = 0; model->payload != PAYLOAD_TRACERS && i < process->placements->site_count; i++)
        if (process->placements->sites[i].payload_from != PAYLOAD_KEPT)
            return true;
    return false;
}

bool process_changes_clusters(const Process *process, const ClusterRoles *roles) {
    for (int i = 0; i < process->placement_count; i++) {
        const Placement *placement = &process->placements[i];
        uint64_t net = 0; // a hop between like sites keeps the clusters of one site
        for (int j = 0; j < placement->site_count; j++) {
            const PatternSite *site = &placement->sites[j];
            if (site->after == UNCHANGED)
                continue;
            int row = site->site.basis * roles->species_count;
            int before = row + species_set_first(site->before), after = row + site->after;
            if (roles->shared[before] != roles->shared[after])
                return true;
            net += roles->alone[after] - roles->alone[before];
        }
        if (net)
            return true;
    }
    return false;
}
