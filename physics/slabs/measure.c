#include "physics/slabs/measure.h"

#include "physics/base/index_map.h"
#include "physics/slabs/stack.h"

enum { WORDS_AT_ONCE = 1 << 18 };

typedef struct {
    Measurer *measurer;
    const SlabCut *cut;
    int index;       // of the measurement at hand
    uint64_t *words; // that rank 0 adds to the sample
    Arena arena;     // for that measurement
    Link *links;
    int64_t link_count;
    Error *error;
} Survey;

// The sites are whole lines along x, unless each is a strip.
static int64_t strips_in(const Measurer *measurer, int64_t sites) {
    const Gauge *gauge = measurer->gauges;
    return gauge->shift ? sites / gauge->length * gauge->strips.size[0].value : sites;
}

static int64_t column_count(const Gauge *gauge) {
    return (int64_t)gauge->length * (gauge->up == 2 ? gauge->strips.size[1].value : 1);
}

bool slabs_open_measurer(Measurer *measurer, Error *error) {
    Processor *processor = measurer->processor;
    StructureJob *job = &measurer->job;
    Stack work = stack_of_sites(measurer->cut, NULL, sizeof(uint32_t), 1);
    Stack bits = stack_of_sites(measurer->cut, NULL, 1, 1);
    bits.plane_bytes = strips_in(measurer, bits.plane_bytes) * (int64_t)sizeof(StripBits);
    bool ok = stack_allocate(processor, &work, (Planes){0, 0}, error) &&
              stack_allocate(processor, &bits, slab_scanned_cells(measurer->cut), error);
    job->work = (uint32_t *)work.data;
    job->bits = (StripBits *)bits.data;
    for (int i = 0; ok && i < measurer->model->measurement_count; i++) {
        const Gauge *gauge = &measurer->gauges[i];
        if (gauge->first_pass == PASS_START_CLUSTERS)
            ok = stack_back(processor, work, slab_scanned_cells(measurer->cut), error);
        else if (gauge->first_pass == PASS_START_COLUMNS)
            ok = processor->back(processor, job->work, column_count(gauge) * sizeof(uint32_t),
                                 error);
    }
    return ok && processor->mirror(processor, (void **)&job->links, NULL,
                                   WORDS_AT_ONCE * sizeof(Link), error);
}

static bool run_pass(const Survey *survey, Pass pass, Planes planes) {
    Measurer *measurer = survey->measurer;
    Extent sites;
    for (int64_t next = 0; slab_next_sites(survey->cut, planes, &next, &sites);)
        if (!measurer_run(measurer, survey->index,
                          (Sweep){pass, pass, strips_in(measurer, sites.first),
                                  strips_in(measurer, sites.end), 1},
                          survey->error))
            return false;
    return true;
}

// Runs a pass that tallies sizes or heights on the host, which stand for a chain of sites.
static void tally_on_host(const Survey *survey, Pass pass, const uint32_t *values, int32_t count) {
    Arena arena = {};
    int64_t strips = (count + STRIP_SITES - 1) / STRIP_SITES;
    StructureJob job = {.gauge = survey->measurer->gauges[survey->index],
                        .store.payload = (const char *)values,
                        .replicas = &(int32_t){},
                        .end_strip = strips,
                        .strips_an_item = strips,
                        .items_a_lattice = 1,
                        .first_pass = pass,
                        .last_pass = pass,
                        .bits = ARENA_NEW(&arena, StripBits, strips),
                        .work = (uint32_t *)values,
                        .samples = survey->words};
    for (int32_t i = 0; i < count; i++)
        job.bits[i / STRIP_SITES].second |= (uint64_t)1 << i % STRIP_SITES;
    gauge_fit(&job.gauge, &(Box){{count ? count : 1, 1, 1}, .basis_count = 1}, STRIP_SHIFT);
    job.gauge.has_heights = true;
    job.gauge.bin_starts = survey->measurer->model->measurements[survey->index].bin_starts;
    uint32_t scratch[MOST_GAUGE_WORDS];
    measure_item(&(Task){TASK_MEASURE_SITES, &job.plan, 1, sizeof scratch}, 0, (char *)scratch);
    arena_free(&arena);
}

static bool is_own(const SlabCut *cut, int64_t site) {
    Stack stack = stack_of_sites(cut, NULL, 1, 1);
    return slab_owner(cut, site / stack.plane_bytes % stack.planes) == cut->ranks->index;
}

static bool list_links(Survey *survey, Extent sites, Link *links) {
    Measurer *measurer = survey->measurer;
    Processor *processor = measurer->processor;
    int64_t last = strips_in(measurer, sites.end), most = WORDS_AT_ONCE >> measurer->shift;
    for (int64_t first = strips_in(measurer, sites.first), end; first < last; first = end) {
        end = first + most < last ? first + most : last;
        size_t count = (size_t)(end - first) << measurer->shift;
        if (!processor->clear(processor, measurer->job.links, count * sizeof(Link),
                              survey->error) ||
            !measurer_run(measurer, survey->index,
                          (Sweep){PASS_TAKE_ROOTS, PASS_TAKE_ROOTS, first, end, 1},
                          survey->error) ||
            !processor->copy(processor, links, measurer->job.links, count * sizeof(Link),
                             survey->error))
            return false;
        for (size_t i = 0; i < count; i++) {
            Link link = links[i];
            // A root counts itself, but one in the halo is another rank's to count.
            link.size -= link.size && !is_own(survey->cut, link.root);
            if (link.size || link.root != link.site)
                ARENA_APPEND(&survey->arena, survey->links, survey->link_count, link);
        }
    }
    return true;
}

// Takes every cluster that comes near a cut out of the rank's forest.
static bool link_across_cuts(Survey *survey) {
    const SlabCut *cut = survey->cut;
    Planes own = slab_own_cells(cut);
    Link *links = ARENA_NEW(&survey->arena, Link, WORDS_AT_ONCE);
    Extent sites;
    for (int side = 0; side < 2 && slab_has_neighbours(cut); side++)
        for (int64_t at = side ? own.end : own.first, next = 0;
             slab_next_sites(cut, (Planes){at - cut->halo, at + cut->halo}, &next, &sites);)
            if (!list_links(survey, sites, links))
                return false;
    return true;
}

// The clusters near all cuts, as a forest of the sites that links name.
typedef struct {
    IndexMap sites;
    int *parents;
    uint32_t *sizes; // 0 but at a root
    int count;
} Forest;

static int root_in(Forest *forest, uint32_t site) {
    int node = index_map_add(&forest->sites, &site), count = forest->count;
    if (node == count) {
        ARENA_APPEND(forest->sites.arena, forest->parents, count, node);
        ARENA_APPEND(forest->sites.arena, forest->sizes, forest->count, 0);
    }
    while (forest->parents[node] != node)
        node = forest->parents[node] = forest->parents[forest->parents[node]];
    return node;
}

static void add_links(Forest *forest, const Link *links, int64_t count) {
    for (const Link *link = links; link < links + count; link++) {
        int root = root_in(forest, link->root), other = root_in(forest, link->site);
        uint32_t brought = other == root ? 0 : forest->sizes[other];
        forest->sizes[other] -= brought;
        forest->sizes[root] += brought + link->size;
        forest->parents[other] = root;
    }
}

static void tally_linked_clusters(Survey *survey) {
    const Ranks *ranks = survey->cut->ranks;
    int64_t count = survey->link_count;
    if (!ranks_leads(ranks)) {
        ranks->exchange((Message){0, &count, sizeof count}, (Message){});
        ranks->exchange((Message){0, survey->links, (size_t)count * sizeof(Link)}, (Message){});
        return;
    }
    Forest forest = {.sites = {.arena = &survey->arena, .key_size = sizeof(uint32_t)}};
    if (count)
        add_links(&forest, survey->links, count);
    for (int rank = 1; rank < ranks->count; rank++) {
        Arena arena = {};
        ranks->exchange((Message){}, (Message){rank, &count, sizeof count});
        Link *links = ARENA_NEW(&arena, Link, count);
        ranks->exchange((Message){}, (Message){rank, links, (size_t)count * sizeof(Link)});
        add_links(&forest, links, count);
        arena_free(&arena);
    }
    tally_on_host(survey, PASS_TALLY_CLUSTERS, forest.sizes, forest.count);
}

static bool measure_clusters(Survey *survey) {
    Planes own = slab_own_cells(survey->cut);
    if (!run_pass(survey, PASS_START_CLUSTERS, slab_scanned_cells(survey->cut)) ||
        !run_pass(survey, PASS_JOIN_CLUSTERS, own) || !run_pass(survey, PASS_WEIGH_CLUSTERS, own) ||
        !link_across_cuts(survey) || !run_pass(survey, PASS_TALLY_CLUSTERS, own))
        return false;
    tally_linked_clusters(survey);
    return true;
}

// A column is as high as any rank sees it.
static bool measure_columns(Survey *survey) {
    Processor *processor = survey->measurer->processor;
    uint32_t *work = survey->measurer->job.work;
    int64_t columns = column_count(&survey->measurer->gauges[survey->index]);
    if (!processor->clear(processor, work, (size_t)columns * sizeof *work, survey->error) ||
        !run_pass(survey, PASS_START_COLUMNS, slab_own_cells(survey->cut)) ||
        !run_pass(survey, PASS_RAISE_COLUMNS, slab_own_cells(survey->cut)))
        return false;
    uint32_t *heights = ARENA_NEW(&survey->arena, uint32_t, WORDS_AT_ONCE);
    uint64_t *highest = ARENA_NEW(&survey->arena, uint64_t, WORDS_AT_ONCE);
    for (int64_t first = 0; first < columns; first += WORDS_AT_ONCE) {
        size_t count = (size_t)(columns - first < WORDS_AT_ONCE ? columns - first : WORDS_AT_ONCE);
        if (!processor->copy(processor, heights, work + first, count * sizeof *work, survey->error))
            return false;
        for (size_t i = 0; i < count; i++)
            highest[i] = heights[i];
        survey->cut->ranks->combine(COMBINE_LARGEST, highest, count);
        for (size_t i = 0; i < count; i++)
            heights[i] = (uint32_t)highest[i];
        if (ranks_leads(survey->cut->ranks))
            tally_on_host(survey, PASS_TALLY_COLUMNS, heights, (int32_t)count);
    }
    return true;
}

static bool measure_one(Survey *survey) {
    Pass first = survey->measurer->gauges[survey->index].first_pass;
    Planes own = slab_own_cells(survey->cut);
    bool ok = first == PASS_START_CLUSTERS  ? measure_clusters(survey)
              : first == PASS_START_COLUMNS ? measure_columns(survey)
              : first == PASS_PACK_PAIRS
                  ? run_pass(survey, first, slab_scanned_cells(survey->cut)) &&
                        run_pass(survey, PASS_TALLY_PAIRS, own)
                  : run_pass(survey, first, own);
    arena_free(&survey->arena);
    return ok;
}

// Every word is a sum over the ranks, but for MeasurementForm.maxima.
static void sum_samples(const Measurer *measurer, uint64_t *added) {
    const Model *model = measurer->model;
    const Ranks *ranks = measurer->cut->ranks;
    for (int i = 0; i < model->measurement_count; i++)
        for (uint32_t left = model->measurements[i].form->maxima; left; left &= left - 1) {
            int word = model->measurements[i].first_word + __builtin_ctz(left);
            uint64_t *own = &measurer->samples[word];
            uint64_t largest = ranks_largest(ranks, *own > added[word] ? *own : added[word]);
            *own = 0;
            added[word] = ranks_leads(ranks) ? largest : 0;
        }
    for (int word = 0; word < model->sample_words; word++)
        measurer->samples[word] += added[word];
    ranks->combine(COMBINE_SUM, measurer->samples, (size_t)model->sample_words);
}

bool slabs_measure(Measurer *measurer, Error *error) {
    const Model *model = measurer->model;
    Processor *processor = measurer->processor;
    LatticeStore store = store_from(measurer->job.store, measurer->replicas[0]);
    Arena arena = {};
    uint64_t *added = ARENA_NEW(&arena, uint64_t, model->sample_words);
    bool ok = slab_fill_halos(measurer->cut, processor,
                              (Sites){(uint8_t *)store.species, (uint32_t *)store.payload}, error);
    for (int i = 0; ok && i < model->measurement_count; i++)
        ok = measure_one(&(Survey){measurer, measurer->cut, i, added, .error = error});
    ok = ok && processor->copy(processor, measurer->samples, measurer->job.samples,
                               (size_t)model->sample_words * sizeof(uint64_t), error);
    if (ok)
        sum_samples(measurer, added);
    arena_free(&arena);
    return ok;
}
