// `interactions`: the clusters that make up the energy.
#include "io/config/payload.h"
#include "io/config/sections.h"
#include "physics/model/merge.h"

static bool read_cluster(Reader *reader, const Setting *entry, Cluster *cluster) {
    static const Field fields[] = {
        {"species", "[\"A\", \"A\"]"}, {"energy", "0.1"}, {"name", NULL}, GEOMETRY_FIELDS,
        PAYLOAD_TEST_FIELDS,           {NULL, NULL}};
    Pattern pattern = {0};
    PlacementList placements = {0};
    const Setting *energy = setting_member(entry, "energy");
    cluster->energy.length = 1;
    Arena orderings = {0};
    bool done =
        read_fields(reader, entry, fields) &&
        read_kind(reader, setting_member(entry, "name"), SETTING_STRING) &&
        read_cluster_species(reader, setting_member(entry, "species"), &pattern) &&
        read_geometry(reader, entry, &pattern) && read_comparisons(reader, entry, &pattern) &&
        read_value(reader, energy, ANY_NUMBER, &cluster->energy.first) &&
        check_values_independent(reader, energy, cluster->energy, ON_POSITION,
                                 "an interaction cannot depend on position; use site types") &&
        pattern_orderings(&reader->expander, &pattern, &orderings, &placements, reader->error) &&
        merge_orderings(&placements, (MergeRules){.origin = &entry->origin}, &reader->model->arena,
                        reader->error);
    arena_free(&orderings);
    if (!done)
        return false;
    cluster->origin = entry->origin;
    cluster->placements = placements.items;
    cluster->placement_count = placements.count;
    return true;
}

bool read_interactions(Reader *reader) {
    Model *model = reader->model;
    const Setting *list = setting_member(reader->root, "interactions");
    if (!list || !read_list(reader, list, 0, MAX_CLUSTERS))
        return !list;
    model->clusters = ARENA_NEW(&model->arena, Cluster, list->count);
    model->cluster_count = list->count;
    for (int i = 0; i < list->count; i++)
        if (!read_cluster(reader, &list->items[i], &model->clusters[i]))
            return false;
    return true;
}
