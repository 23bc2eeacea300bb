// Tells from the patterns alone whether a process can change the energy of the clusters.
#ifndef KMC_MODEL_ENERGY_CHANGE_H
#define KMC_MODEL_ENERGY_CHANGE_H

#include "physics/model/model.h"

// The roles that each species can take in clusters on each basis site, as a sum of random tags.
typedef struct {
    int species_count;
    uint64_t *alone;  // [basis][species] in clusters of one site, a tag a cluster
    uint64_t *shared; // [basis][species] in larger ones, a tag a site
} ClusterRoles;

ClusterRoles cluster_roles(const Model *model, Arena *arena);
bool process_changes_clusters(const Process *process, const ClusterRoles *roles);
bool changes_labels_or_heights(const Model *model, const Process *process);

#endif
