#include "physics/scan/measurer.h"

#include "physics/slabs/measure.h"

static_assert(MOST_GAUGE_WORDS > MAX_EXACT_SIZES + 4 * 32 + 8 &&
                  MOST_GAUGE_WORDS > 2 * MAX_MEASURED_SHELLS + 1,
              "the scratch must hold any measurement's counts");

// Small lattices are taken together, up to about this many words of memory.
enum { WORDS_AT_ONCE = 1 << 23 };

// Clusters take a word for each site, and a film one for each column.
static int64_t work_words(const Model *model, const Box *box) {
    int64_t words = 1;
    for (int i = 0; i < model->measurement_count; i++) {
        if (measures_clusters(&model->measurements[i]))
            return box_site_count(box);
        if (measures_columns(&model->measurements[i]) && model->payload != PAYLOAD_HEIGHTS)
            words = box_cell_count(box) / box->size[model->lattice.dimensions - 1];
    }
    return words;
}

static int64_t strip_count(const Box *box, int32_t shift) {
    Box strips = box_of_strips(box, shift);
    return box_site_count(&strips);
}

static int64_t words_a_lattice(const Model *model, const Box *box) {
    return work_words(model, box) + 4 * strip_count(box, STRIP_SHIFT) +
           2 * (int64_t)model->sample_words + 1;
}

static int64_t lattices_at_once(const Model *model, const Box *box, int64_t lattices) {
    int64_t most = 1 + WORDS_AT_ONCE / words_a_lattice(model, box);
    return lattices < most ? lattices : most;
}

double measurer_bytes(const Model *model, const Box *box, int64_t lattices) {
    return model->measurement_count ? (double)lattices_at_once(model, box, lattices) *
                                          (double)words_a_lattice(model, box) * sizeof(uint32_t)
                                    : 0;
}

bool measurer_open(Measurer *measurer, const Ensemble *ensemble, Batch batch, Processor *processor,
                   Error *error) {
    const Model *model = ensemble->model;
    const SlabCut *cut = cut_of_batch(ensemble, batch);
    const Box *box = &model->points[batch.first_point].box;
    int64_t capacity = cut ? 1 : lattices_at_once(model, box, batch_replica_count(model, batch));
    int32_t shift = cut && cut->axis == 0 ? 0 : STRIP_SHIFT;
    *measurer = (Measurer){.model = model,
                           .processor = processor,
                           .cut = cut,
                           .shift = shift,
                           .job = {.strip_count = strip_count(box, shift),
                                   .work_words = work_words(model, box),
                                   .sample_words = model->sample_words},
                           .capacity = capacity};
    Arena *arena = &measurer->arena;
    StructureJob *job = &measurer->job;
    measurer->gauges = ARENA_NEW(arena, Gauge, model->measurement_count);
    measurer->replicas = ARENA_NEW(arena, int32_t, capacity);
    measurer->samples = ARENA_NEW(arena, uint64_t, (capacity * model->sample_words));
    for (int i = 0; i < model->measurement_count; i++)
        if (!gauge_make(measurer, &model->measurements[i], box, arena, &measurer->gauges[i], error))
            return false;
    return processor->mirror(processor, (void **)&job->replicas, measurer->replicas,
                             capacity * sizeof(int32_t), error) &&
           processor->mirror(processor, (void **)&job->samples, measurer->samples,
                             capacity * model->sample_words * sizeof(uint64_t), error) &&
           (cut ? slabs_open_measurer(measurer, error)
                : processor->mirror(processor, (void **)&job->bits, NULL,
                                    capacity * job->strip_count * sizeof(StripBits), error) &&
                      processor->mirror(processor, (void **)&job->work, NULL,
                                        capacity * job->work_words * sizeof(uint32_t), error));
}

// An item's counts of pairs fit 32 bits, and a GPU's launches stay short.
static int64_t strips_an_item(const Measurer *measurer, const Measurement *measurement,
                              int64_t lattices) {
    enum { FEW_NEIGHBOURS = 32, SMALL_LATTICE = 4 * MEASURING_THREADS };
    const Processor *processor = measurer->processor;
    int64_t strips = measurer->job.end_strip - measurer->job.first_strip;
    bool has_few =
        measurement->partner_count / measurer->model->lattice.site_count <= FEW_NEIGHBOURS;
    if (!processor->shares_memory)
        return has_few && strips <= SMALL_LATTICE ? strips : MEASURING_THREADS;
    // One thread alone on a lattice needs no atomic operations.
    bool keeps_whole = processor->workers == 1 || lattices >= 2 * (int64_t)processor->workers;
    return keeps_whole && !measures_pairs(measurement) ? strips : 1024;
}

bool measurer_run(Measurer *measurer, int index, Sweep sweep, Error *error) {
    int64_t lattices = sweep.lattices;
    StructureJob *job = &measurer->job;
    job->gauge = measurer->gauges[index];
    job->first_strip = sweep.first_strip;
    job->end_strip = sweep.end_strip;
    job->strips_an_item = strips_an_item(measurer, &measurer->model->measurements[index], lattices);
    job->items_a_lattice = (sweep.end_strip - sweep.first_strip - 1) / job->strips_an_item + 1;
    Task task = {TASK_MEASURE_SITES, &job->plan, lattices * job->items_a_lattice,
                 MOST_GAUGE_WORDS * sizeof(uint32_t)};
    for (Pass pass = sweep.first_pass; pass <= sweep.last_pass; pass = job->last_pass + 1) {
        job->first_pass = pass;
        job->last_pass = job->items_a_lattice == 1 ? sweep.last_pass : pass;
        if (!measurer->processor->run(measurer->processor, &task, error))
            return false;
    }
    return true;
}

bool measurer_sample(Measurer *measurer, const LatticeStore *store, int64_t count, Error *error) {
    Processor *processor = measurer->processor;
    StructureJob *job = &measurer->job;
    size_t bytes = (size_t)count * job->sample_words * sizeof(uint64_t);
    job->store = *store;
    bool ok = processor->copy(processor, (int32_t *)job->replicas, measurer->replicas,
                              (size_t)count * sizeof(int32_t), error) &&
              processor->clear(processor, job->samples, bytes, error);
    if (measurer->cut)
        return ok && slabs_measure(measurer, error);
    for (int i = 0; ok && i < measurer->model->measurement_count; i++) {
        const Gauge *gauge = &measurer->gauges[i];
        ok = measurer_run(measurer, i,
                          (Sweep){gauge->first_pass, gauge->last_pass, 0, job->strip_count, count},
                          error);
    }
    return ok && processor->copy(processor, measurer->samples, job->samples, bytes, error);
}
