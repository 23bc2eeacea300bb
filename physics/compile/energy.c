// Compiles clusters twice: to count them all, and to find those that each move changes.
#include "physics/compile/builder.h"
#include "physics/model/payload_test.h"
#include "physics/model/value_sum.h"

// Lists a site once, however often the cluster reads it or its periodic images.
static void add_cluster_site(Builder *builder, ClusterSite entry) {
    ClusterSite **sites = &builder->cluster_sites[entry.site.basis].sites;
    int *count = &builder->cluster_sites[entry.site.basis].count;
    for (int i = *count - 1; i >= 0 && (*sites)[i].placement == entry.placement; i--)
        if (is_same_site(&builder->compiled->box, (*sites)[i].site, entry.site))
            return;
    ARENA_APPEND(&builder->scratch, *sites, *count, entry);
}

// The sites of the pattern, then those of its counts. NULL past the last.
static const SiteRef *site_read(const Placement *placement, int index) {
    if (index < placement->site_count)
        return &placement->sites[index].site;
    index -= placement->site_count;
    for (int i = 0; i < placement->count_count; index -= placement->counts[i++].site_count)
        if (index < placement->counts[i].site_count)
            return &placement->counts[i].sites[index];
    return NULL;
}

static Pattern add_cluster_change(Builder *builder, Term energy, int32_t sign) {
    TABLE_APPEND(builder, cluster_changes, (ClusterChange){energy, sign});
    return (Pattern){.item = builder->compiled->sizes.cluster_changes - 1,
                     .item_reads = 1 + count_reads(builder, energy.counts)};
}

void build_census(Builder *builder) {
    const Model *model = builder->model;
    builder->cluster_sites = arena_allocate(&builder->scratch, (size_t)model->lattice.site_count,
                                            sizeof *builder->cluster_sites);
    PatternList *lists = root_lists_create(builder);
    for (int i = 0; i < model->cluster_count; i++) {
        const Cluster *cluster = &model->clusters[i];
        for (int k = 0; k < cluster->placement_count && !builder->is_too_large; k++) {
            const Placement *placement = &cluster->placements[k];
            SiteRef anchor = placement->sites->site;
            Term energy = {.value = cluster->energy.first};
            ReadList unused = {};
            if (!resolve_counts(builder, &(Scene){placement, anchor, false},
                                (Laid){placement, anchor}, &energy, &unused))
                continue;
            root_lists_add(builder, lists, placement, placement->sites,
                           add_cluster_change(builder, energy, 1));
            for (int index = 0; site_read(placement, index); index++)
                add_cluster_site(builder,
                                 (ClusterSite){cluster, placement, *site_read(placement, index),
                                               index < placement->site_count
                                                   ? &placement->sites[index].before
                                                   : NULL});
        }
    }
    builder->compiled->tables.census_roots = build_roots(builder, lists);
}

// The clusters found so far that one move changes.
typedef struct {
    Builder *builder;
    Scene scene;
    bool is_correction; // to the site energies
    ReadList *reads;
    PairTerms pairs[2];
    BondGroups bonds;
    PatternList others;
    ValueSum certain;
} Collector;

// Most clusters fail this, which takes no geometry.
static bool may_matter(const ClusterSite *entry, int before, int after) {
    return !entry->species || species_set_has(entry->species, before) ||
           (after != UNCHANGED && species_set_has(entry->species, after));
}

int count_clusters_at(const Builder *builder, const PatternSite *site) {
    int count = 0, before = species_set_first(site->before);
    for (int i = 0; i < builder->cluster_sites[site->site.basis].count; i++) {
        const ClusterSite *entry = &builder->cluster_sites[site->site.basis].sites[i];
        count += site->after != UNCHANGED && may_matter(entry, before, site->after);
    }
    return count;
}

// The positions of the move's pattern that change and that the cluster holds, a bit for each.
static uint64_t changes_held(const Collector *collector, Laid laid) {
    uint64_t held = 0;
    for (int i = 0; site_read(laid.placement, i); i++) {
        SiteRef site = site_relative_to(*site_read(laid.placement, i), laid.origin);
        const PatternSite *known = known_site(collector->builder, &collector->scene, site);
        if (known && pattern_site_changes(known))
            held |= (uint64_t)1 << (known - collector->scene.known->sites);
    }
    return held;
}

static void collect(Collector *collector, Term energy, ReadList conditions, int32_t sign) {
    Builder *builder = collector->builder;
    if (!conditions.count && !energy.counts.count) {
        value_sum_add(&collector->certain, (WeightedValue){energy.value, sign},
                      &builder->transient);
        return;
    }
    if (add_pair_term(builder, collector->pairs, conditions, (ClusterChange){energy, sign}))
        return;
    Pattern pattern = add_cluster_change(builder, energy, sign);
    for (int i = 0; i < conditions.count; i++) {
        pattern_ask(builder, &builder->transient, &pattern, conditions.reads[i]);
        add_read(builder, collector->reads, conditions.reads[i]);
    }
    ARENA_APPEND(&builder->transient, collector->others.patterns, collector->others.count, pattern);
}

// The one site of a cluster that is not certain, or that is in the pattern and stays as it is. It
// has no species if there is no such site.
static Read outer_site(const Collector *collector, Laid laid, ReadList conditions) {
    if (conditions.count || laid.placement->site_count != 2)
        return conditions.count == 1 ? *conditions.reads : (Read){};
    for (const PatternSite *own = laid.placement->sites; own < laid.placement->sites + 2; own++) {
        SiteRef site = site_relative_to(own->site, laid.origin);
        if (!pattern_site_changes(known_site(collector->builder, &collector->scene, site)))
            return (Read){site, &own->before, false};
    }
    return (Read){};
}

// With a `sign` of -1, takes the change back.
static void collect_cluster(Collector *collector, const Cluster *cluster, Laid laid, int sign) {
    Term energies[2] = {{.value = cluster->energy.first}, {.value = cluster->energy.first}};
    ReadList conditions[2] = {};
    bool is_there[2];
    for (int side = 0; side < 2; side++) {
        collector->scene.is_after = side;
        is_there[side] =
            resolve_sites(collector->builder, &collector->scene, laid, &conditions[side]) &&
            resolve_counts(collector->builder, &collector->scene, laid, &energies[side],
                           collector->reads);
    }
    if (is_there[0] && is_there[1] && energies[0].value == energies[1].value &&
        !has_payload_test(laid.placement))
        return;
    for (int side = 0; side < 2; side++) {
        ClusterChange change = {energies[side], sign * (2 * side - 1)};
        if (!is_there[side])
            continue;
        Read outer = outer_site(collector, laid, conditions[side]);
        if (outer.species &&
            add_bond(collector->builder, &collector->bonds, laid.placement, change, outer))
            add_read(collector->builder, collector->reads, outer);
        else
            collect(collector, change.energy, conditions[side], change.sign);
    }
}

// The site energies hold what each change would do to the cluster if it came alone.
static void take_back_lone_changes(Collector *collector, const Cluster *cluster, Laid laid,
                                   uint64_t held) {
    const Placement *whole = collector->scene.known;
    PatternSite sites[MAX_PATTERN_SITES];
    collector->scene.known = &(Placement){.sites = sites, .site_count = whole->site_count};
    for (int lone = 0; lone < whole->site_count; lone++) {
        if (!(held >> lone & 1))
            continue;
        for (int i = 0; i < whole->site_count; i++)
            sites[i] = (PatternSite){.site = whole->sites[i].site,
                                     .before = whole->sites[i].before,
                                     .after = i == lone ? whole->sites[i].after : UNCHANGED};
        collect_cluster(collector, cluster, laid, -1);
    }
    collector->scene.known = whole;
}

// A cluster that holds several changing sites belongs to the first.
static void collect_at(Collector *collector, int position) {
    Builder *builder = collector->builder;
    const PatternSite *site = &collector->scene.known->sites[position];
    SiteRef seen = site_relative_to(site->site, collector->scene.anchor);
    int before = species_set_first(site->before);
    for (int i = 0; i < builder->cluster_sites[seen.basis].count && !builder->is_too_large; i++) {
        const ClusterSite *entry = &builder->cluster_sites[seen.basis].sites[i];
        if (!may_matter(entry, before, site->after))
            continue;
        Laid laid = {entry->placement, site_relative_to(entry->site, seen)};
        uint64_t held = changes_held(collector, laid), own = (uint64_t)1 << position;
        if (held & (own - 1) || (collector->is_correction && held == own))
            continue;
        collect_cluster(collector, entry->cluster, laid, 1);
        if (collector->is_correction)
            take_back_lone_changes(collector, entry->cluster, laid, held);
    }
}

static EnergyChange collect_all(Collector collector) {
    Builder *builder = collector.builder;
    ReadList *reads = collector.reads;
    int32_t first = builder->compiled->sizes.cluster_changes;
    for (int i = 0; i < collector.scene.known->site_count; i++)
        if (pattern_site_changes(&collector.scene.known->sites[i]))
            collect_at(&collector, i);
    Span pairs = {builder->compiled->sizes.pairs, 0},
         triples = {builder->compiled->sizes.triples, 0};
    pairs.count = build_pairs(builder, collector.pairs[0], reads);
    triples.count = build_pairs(builder, collector.pairs[1], reads);
    Span bonds = build_bonds(builder, collector.bonds);
    return (EnergyChange){.pairs = pairs,
                          .triples = triples,
                          .bonds = bonds,
                          .certain = append_sum(builder, collector.certain),
                          .others = build_matcher(builder, collector.others),
                          .other_items = {first, collector.others.count}};
}

EnergyChange build_energy_change(Builder *builder, const Placement *placement, SiteRef anchor,
                                 ReadList *reads) {
    return collect_all(
        (Collector){.builder = builder, .scene = {placement, anchor, false}, .reads = reads});
}

EnergyChange build_energy_correction(Builder *builder, const Placement *placement, SiteRef anchor,
                                     ReadList *reads) {
    return collect_all((Collector){.builder = builder,
                                   .scene = {placement, anchor, false},
                                   .is_correction = true,
                                   .reads = reads});
}

double energy_change_reads(const Builder *builder, const EnergyChange *change) {
    double reads =
        change->pairs.count + 2 * change->triples.count + edge_reads(builder, change->others);
    for (int i = 0; i < change->bonds.count; i++)
        reads += builder->compiled->tables.bonds[change->bonds.first + i].count.sites.count;
    return reads;
}
