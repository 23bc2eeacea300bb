// Works what a move's pattern tells of the lattice into the placements that it meets.
#include "physics/compile/builder.h"
#include "physics/model/payload_test.h"

const PatternSite *known_site(const Builder *builder, const Scene *scene, SiteRef site) {
    for (int i = 0; i < scene->known->site_count; i++) {
        const PatternSite *known = &scene->known->sites[i];
        if (known->site.basis == site.basis &&
            is_same_site(&builder->compiled->box, site_relative_to(known->site, scene->anchor),
                         site))
            return known;
    }
    return NULL;
}

typedef enum { NEVER, SOMETIMES, ALWAYS } Truth;

// A site that holds one of a set only sometimes does not change species, so it can be read.
static Truth holds(const Scene *scene, const PatternSite *known, const SpeciesSet *set) {
    if (!known)
        return SOMETIMES;
    if (scene->is_after && known->after != UNCHANGED)
        return species_set_has(set, known->after) ? ALWAYS : NEVER;
    int common = species_set_size(species_set_common(known->before, *set));
    return !common ? NEVER : common == species_set_size(known->before) ? ALWAYS : SOMETIMES;
}

bool resolve_sites(Builder *builder, const Scene *scene, Laid laid, ReadList *conditions) {
    for (int i = 0; i < laid.placement->site_count; i++) {
        const PatternSite *own = &laid.placement->sites[i];
        SiteRef site = site_relative_to(own->site, laid.origin);
        Truth truth = holds(scene, known_site(builder, scene, site), &own->before);
        if (truth == NEVER)
            return false;
        if (truth == SOMETIMES)
            add_read(builder, conditions,
                     (Read){wrap_site(&builder->compiled->box, site), &own->before, false});
    }
    return true;
}

// Where the payload that a site has in the scene stands before the event.
typedef struct {
    SiteRef site;
    int32_t add;
    bool is_fresh;
} PayloadSource;

static PayloadSource payload_source(const Builder *builder, const Scene *scene, SiteRef site) {
    const PatternSite *known = known_site(builder, scene, site);
    if (!known || !scene->is_after || known->payload_from == PAYLOAD_KEPT)
        return (PayloadSource){site, 0, false};
    if (known->payload_from == PAYLOAD_FRESH)
        return (PayloadSource){site, 0, true};
    SiteRef source = scene->known->sites[known->payload_from - 1].site;
    return (PayloadSource){site_relative_to(source, scene->anchor), known->payload_add, false};
}

int32_t members_of(Builder *builder, const SpeciesSet *set) {
    int length = builder->model->species_count + 1;
    int32_t first = length * index_map_add(&builder->member_sets, set);
    if (first == builder->compiled->sizes.members)
        for (int species = 0; species < length; species++)
            TABLE_APPEND(builder, members, species < length - 1 && species_set_has(set, species));
    return first;
}

// Compiles the sites that must be read. Returns how many others count for certain.
static int resolve_counted_sites(Builder *builder, const Scene *scene, const NeighbourCount *source,
                                 SiteRef origin, Count *count, ReadList *reads) {
    PayloadSource reference = {};
    if (count->test.kind != TEST_NONE) {
        reference = payload_source(builder, scene, site_relative_to(source->reference, origin));
        count->reference = make_offset(builder, reference.site);
        add_read(builder, reads, (Read){reference.site, NULL, true});
    }
    // A fresh label is unlike every other.
    bool unlike_passes = count->test.kind == TEST_OUTSIDE;
    if (reference.is_fresh && !unlike_passes)
        return 0;
    if (reference.is_fresh)
        count->test.kind = TEST_NONE;

    int certain = 0;
    for (int i = 0; i < source->site_count; i++) {
        SiteRef site = site_relative_to(source->sites[i], origin);
        Truth truth = holds(scene, known_site(builder, scene, site), &source->species);
        bool is_tested = count->test.kind != TEST_NONE;
        PayloadSource payload =
            is_tested ? payload_source(builder, scene, site) : (PayloadSource){site, 0, false};
        if (truth == NEVER || (payload.is_fresh && !unlike_passes))
            continue;
        // After a site takes another's label, the two are known to be alike.
        bool is_decided = !is_tested || payload.is_fresh;
        if (!is_decided && !site_compare(&payload.site, &reference.site)) {
            if (!payload_test_passes(count->test, payload.add - reference.add))
                continue;
            is_decided = true;
        }
        if (truth == ALWAYS && is_decided) {
            certain++;
            continue;
        }
        const SpeciesSet *species = truth == ALWAYS ? &any_species : &source->species;
        CountedSite counted = {make_offset(builder, payload.site), members_of(builder, species),
                               payload.add - reference.add};
        TABLE_APPEND(builder, counted_sites, counted);
        add_read(builder, reads, (Read){payload.site, species, is_tested});
        count->sites.count++;
    }
    return certain;
}

bool resolve_counts(Builder *builder, const Scene *scene, Laid laid, Term *term, ReadList *reads) {
    const TableSizes *sizes = &builder->compiled->sizes;
    term->counts = (Span){sizes->counts, 0};
    for (int i = 0; i < laid.placement->count_count; i++) {
        const NeighbourCount *source = &laid.placement->counts[i];
        Count count = {.sites.first = sizes->counted_sites,
                       .role = source->role,
                       .test = source->test,
                       .stride = source->role == COUNT_INDEXES ? source->stride : 0};
        int certain = resolve_counted_sites(builder, scene, source, laid.origin, &count, reads);
        term->value += certain * count.stride;
        if (count.role == COUNT_FORBIDS
                ? certain > 0
                : count.role == COUNT_REQUIRES && !certain && !count.sites.count)
            return false;
        if (count.sites.count && !(count.role == COUNT_REQUIRES && certain)) {
            TABLE_APPEND(builder, counts, count);
            term->counts.count++;
        }
    }
    return true;
}

double count_reads(const Builder *builder, Span counts) {
    double reads = 0;
    for (int i = 0; i < counts.count; i++)
        reads += builder->compiled->tables.counts[counts.first + i].sites.count;
    return reads;
}
