#include "physics/model/energy_change.h"

#include "physics/model/species_set.h"
#include "physics/random/random.h"

ClusterRoles cluster_roles(const Model *model, Arena *arena) {
    size_t size = (size_t)model->lattice.site_count * (size_t)model->species_count;
    ClusterRoles roles = {model->species_count, ARENA_NEW(arena, uint64_t, size),
                          ARENA_NEW(arena, uint64_t, size)};
    uint64_t sites_seen = 0;
    for (int cluster = 0; cluster < model->cluster_count; cluster++)
        for (int i = 0; i < model->clusters[cluster].placement_count; i++) {
            const Placement *placement = &model->clusters[cluster].placements[i];
            bool is_alone = placement->site_count == 1;
            for (int j = 0; j < placement->site_count; j++) {
                const PatternSite *site = &placement->sites[j];
                uint64_t tag =
                    random_block(0, (uint64_t)cluster, is_alone ? 0 : ++sites_seen).first;
                uint64_t *sums = is_alone ? roles.alone : roles.shared;
                for (int species = 0; species < roles.species_count; species++)
                    if (species_set_has(&site->before, species))
                        sums[site->site.basis * roles.species_count + species] += tag;
            }
        }
    return roles;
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
