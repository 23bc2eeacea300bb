// Where many moves share each site, works out the energy of a species on a site once for all of
// them. A move's energy change is then a few of these, and a correction for the clusters that hold
// more than one of its changing sites.
#include "physics/compile/builder.h"

enum { MOST_SITES = 1 << 22, MOST_BASIS_SITES = 1 << 12 };

// A site energy that reads a site.
typedef struct {
    int32_t basis, slot;
    Read read;
} Reader;

typedef struct SiteEnergyReads {
    ReadList *of_energy; // [basis][slot]
    struct {
        Reader *readers;
        int count;
    } *of_site; // [basis]
} SiteEnergyReads;

// The largest energy of a cluster. A correction takes back what a site energy holds, which leaves
// its rounding behind; so this is 0 if that could show beside kT or the smallest energy.
static double largest_safe_energy(const Compiled *compiled) {
    const Model *model = compiled->model;
    double of_all_rows = 0;
    for (int row = 0; row < compiled_row_count(compiled); row++) {
        const double *values = compiled->tables.values + (size_t)row * (model->value_count + 1);
        double smallest = INFINITY, largest = 0;
        for (const Cluster *cluster = model->clusters;
             cluster < model->clusters + model->cluster_count; cluster++)
            for (int i = cluster->energy.first; i < cluster->energy.first + cluster->energy.length;
                 i++) {
                if (row == 0 && value_has_formula(&compiled->tables, i))
                    return 0;
                smallest = values[i] != 0 ? fmin(smallest, fabs(values[i])) : smallest;
                largest = fmax(largest, fabs(values[i]));
            }
        if (largest > 1024 * fmax(smallest, values[VALUE_KT]))
            return 0;
        of_all_rows = fmax(of_all_rows, largest);
    }
    return of_all_rows;
}

static PatternSite change_from_first(int basis, int slot) {
    return (PatternSite){.site.basis = basis, .before = species_set_of(0), .after = slot + 1};
}

static double match_chance(const Placement *placement, const double *abundance, int species_count) {
    double chance = 1;
    for (int i = 0; i < placement->site_count; i++) {
        double share = 0, total = 0;
        for (int species = 0; species < species_count; species++) {
            share += abundance[species] * species_set_has(&placement->sites[i].before, species);
            total += abundance[species];
        }
        chance *= share / total;
    }
    return chance;
}

// Compares how many clusters an event has looked at with site energies and without.
static bool pays(const Builder *builder, const double *abundance) {
    // A move of several sites is evaluated again for changes this many times as far and wide.
    const double wider = 2.5, clusters_to_beat = 8;
    const Model *model = builder->model;
    double saved = 0;
    for (int i = 0; i < model->process_count; i++)
        for (int k = 0; k < model->processes[i].placement_count; k++) {
            const Placement *placement = &model->processes[i].placements[k];
            double clusters = -clusters_to_beat;
            for (int site = 0; site < placement->site_count; site++)
                clusters += count_clusters_at(builder, &placement->sites[site]);
            if (model->processes[i].law != LAW_CONSTANT)
                saved += match_chance(placement, abundance, model->species_count) * clusters *
                         (placement->site_count > 1 ? wider : 1);
        }
    for (int basis = 0; basis < model->lattice.site_count && saved > 0; basis++)
        for (int slot = 0; slot < model->species_count - 1; slot++) {
            PatternSite site = change_from_first(basis, slot);
            saved -= clusters_to_beat + count_clusters_at(builder, &site);
        }
    return saved > 0;
}

static void add_site_energy(Builder *builder, int basis, int slot) {
    SiteEnergyReads *known = builder->site_energy_reads;
    PatternSite site = change_from_first(basis, slot);
    ReadList reads = {};
    EnergyChange change = build_energy_change(
        builder, &(Placement){.sites = &site, .site_count = 1}, site.site, &reads);
    known->of_energy[builder->compiled->sizes.site_changes] = (ReadList){
        arena_copy(&builder->scratch, reads.reads, (size_t)reads.count, sizeof(Read)), reads.count};
    TABLE_APPEND(builder, site_changes, change);
    for (const Read *read = reads.reads; read < reads.reads + reads.count; read++)
        ARENA_APPEND(&builder->scratch, known->of_site[read->site.basis].readers,
                     known->of_site[read->site.basis].count, (Reader){basis, slot, *read});
    arena_free(&builder->transient);
}

void build_site_energies(Builder *builder, const double *abundance) {
    const Model *model = builder->model;
    Compiled *compiled = builder->compiled;
    int basis_count = model->lattice.site_count, slots = model->species_count - 1;
    if (builder->rule == ANCHOR_ON_CORNER || payload_sways_rates(model->payload) ||
        basis_count > MOST_BASIS_SITES || box_site_count(&compiled->box) * slots > MOST_SITES)
        return;
    double largest = largest_safe_energy(compiled);
    if (largest == 0 || !pays(builder, abundance))
        return;
    compiled->tables.site_energy_slots = slots;
    compiled->tables.site_energy_size = 16 * largest;
    SiteEnergyReads *known = builder->site_energy_reads =
        ARENA_NEW(&builder->scratch, SiteEnergyReads, 1);
    known->of_energy = ARENA_NEW(&builder->scratch, ReadList, (size_t)basis_count * slots);
    known->of_site = arena_allocate(&builder->scratch, (size_t)basis_count, sizeof *known->of_site);
    for (int i = 0; i < basis_count * slots; i++)
        add_site_energy(builder, i / slots, i % slots);
}

// The first species has none: the others' are measured from it.
static void add_term(Builder *builder, SiteRef site, int species, double sign, ReadList *reads) {
    if (species == 0)
        return;
    TABLE_APPEND(builder, site_terms, (SiteTerm){make_offset(builder, site), species - 1, sign});
    ReadList own = builder->site_energy_reads
                       ->of_energy[site.basis * (builder->model->species_count - 1) + species - 1];
    for (int i = 0; i < own.count; i++) {
        Read read = own.reads[i];
        read.site = site_shifted_by(read.site, site);
        add_read(builder, reads, read);
    }
}

EnergyChange build_split_change(Builder *builder, const Placement *placement, SiteRef anchor,
                                ReadList *reads) {
    EnergyChange change = build_energy_correction(builder, placement, anchor, reads);
    change.site_terms.first = builder->compiled->sizes.site_terms;
    for (const PatternSite *site = placement->sites;
         site < placement->sites + placement->site_count; site++)
        if (site->after != UNCHANGED) {
            SiteRef seen = site_relative_to(site->site, anchor);
            add_term(builder, seen, species_set_first(site->before), -1, reads);
            add_term(builder, seen, site->after, 1, reads);
        }
    change.site_terms.count = builder->compiled->sizes.site_terms - change.site_terms.first;
    return change;
}

Span build_stale_energies(Builder *builder, const Placement *placement, SiteRef anchor) {
    typedef struct {
        SiteRef site;
        int32_t slot;
    } Name;
    IndexMap names = {.arena = &builder->transient, .key_size = sizeof(Name)};
    int32_t first = builder->compiled->sizes.site_terms;
    for (const PatternSite *site = placement->sites;
         site < placement->sites + placement->site_count; site++) {
        int count = builder->site_energy_reads->of_site[site->site.basis].count;
        for (int i = 0; i < count && site->after != UNCHANGED; i++) {
            const Reader *reader =
                &builder->site_energy_reads->of_site[site->site.basis].readers[i];
            if (species_set_has(reader->read.species, site->after) ==
                species_set_has(reader->read.species, species_set_first(site->before)))
                continue;
            SiteRef stale =
                site_relative_to(site_relative_to(site->site, anchor), reader->read.site);
            stale.basis = reader->basis;
            Name name = {wrap_site(&builder->compiled->box, stale), reader->slot};
            if (first + index_map_add(&names, &name) == builder->compiled->sizes.site_terms)
                TABLE_APPEND(builder, site_terms,
                             (SiteTerm){make_offset(builder, stale), reader->slot, 0});
        }
    }
    return (Span){first, names.count};
}
