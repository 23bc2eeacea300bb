#include "app/job.h"

#include <errno.h>
#include <sys/random.h>

#include "app/job_difference.h"
#include "app/model_source.h"
#include "io/paths.h"
#include "io/start/start.h"
#include "physics/control/choice.h"
#include "physics/control/lattices.h"
#include "physics/control/start.h"
#include "physics/slabs/remote.h"
#include "physics/spread/transfer.h"

ModelSource source_with_overrides(const ModelSource *source, const char *const *overrides,
                                  int count, Arena *arena) {
    ModelSource result = {.path = source->path, .text = source->text, .files = source->files};
    for (int i = 0; i < source->override_count; i++)
        ARENA_APPEND(arena, result.overrides, result.override_count, source->overrides[i]);
    for (int i = 0; i < count; i++)
        ARENA_APPEND(arena, result.overrides, result.override_count, overrides[i]);
    return result;
}

static bool load_model(const ModelSource *source, Model *model, double held_bytes, Error *error) {
    return config_load(source, model, error) && results_check_model(model, error) &&
           plan_check_state_fits(model, held_bytes, error);
}

bool job_load_model(Job *job, Error *error) {
    job->model = ARENA_NEW(&job->arena, Model, 1);
    return load_model(&job->provenance.source, job->model, 0, error);
}

// Below 2^53, so that it can be typed into a model as a plain number.
static bool draw_seed(uint64_t *seed, Error *error) {
    if (getentropy(seed, sizeof *seed) != 0)
        return fail_system(error, "cannot draw a seed: %s. Set run.seed", strerror(errno));
    *seed >>= 64 - 53;
    return true;
}

bool job_read_model(Job *job, const Options *options, Error *error) {
    return model_source_read(options, &job->arena, &job->provenance.source, error) &&
           job_take_source(job, options, error);
}

bool job_take_source(Job *job, const Options *options, Error *error) {
    Provenance *provenance = &job->provenance;
    job->method = options->method;
    provenance->method = method_names[job->method];
    provenance->source.overrides = options->overrides;
    provenance->source.override_count = options->override_count;
    if (!job_load_model(job, error) || !start_prepare(job->model, &provenance->source, error))
        return false;
    provenance->seed = job->model->seed;
    return job->model->has_seed || draw_seed(&provenance->seed, error);
}

bool job_read_checkpoint(Job *job, const char *path, Error *error) {
    if (!provenance_read(path, &job->arena, &job->provenance, error))
        return false;
    if (!method_find(job->provenance.method, &(Origin){.file = path}, &job->method, error) ||
        !job_load_model(job, error))
        return false;
    ensemble_init_bare(&job->ensemble, job->model, job->provenance.seed);
    job->is_restart = true;
    job->read_from = ARENA_NEW(&job->arena, File, 1);
    job->earlier_snapshots = path_beside(path, SNAPSHOTS_NAME, &job->arena);
    file_open(job->read_from, arena_format(&job->arena, "%s", path), FILE_CHECKPOINT, error);
    return !job->read_from->failed && checkpoint_read(path, job->model, &job->ensemble, error);
}

static bool read_lattices(Job *job, Error *error) {
    File *checkpoint = job->read_from;
    job->read_from = NULL;
    return checkpoint_read_lattices(checkpoint, &job->ensemble, error);
}

// Each rank gets its slabs, and all of the rest of the state.
static bool restart_in_slabs(Job *job, const Ranks *ranks, Error *error) {
    Ensemble *ensemble = &job->ensemble;
    if ((ranks_leads(ranks) && !read_lattices(job, error)) || !slabs_serve(ensemble, error))
        return false;
    for (int rank = 1; rank < ranks->count; rank++)
        if (ranks_leads(ranks) || rank == ranks->index)
            transfer_replicas(ranks, ensemble, (ReplicaRange){0, ensemble->replica_count}, 0, rank);
    return true;
}

bool job_place(Job *job, const Plan *plan, const EngineOptions *options, Error *error) {
    Ensemble *ensemble = &job->ensemble;
    if (!job->read_from)
        ensemble_init_bare(ensemble, job->model, job->provenance.seed);
    ProcessorOpen *open_holder = plan->gpu_holds_lattices ? processor_open_gpu
                                 : plan->cuts             ? processor_open_cpu
                                                          : NULL;
    job->holder = open_holder ? open_holder(options, &job->holder_progress, error) : NULL;
    ensemble->cuts = plan->cuts;
    if ((open_holder && !job->holder) || !ensemble_add_lattices(ensemble, job->holder, error))
        return false;
    if (!plan->cuts && !ranks_leads(plan->ranks))
        return true;
    if (!job->is_restart)
        return ensemble_start(ensemble, options->threads, error);
    return plan->cuts ? restart_in_slabs(job, plan->ranks, error) : read_lattices(job, error);
}

// The rows of `before`, apart from the one at its end, must also be the first rows of `after`.
static bool check_point_extends(const Point *before, const Point *after, Error *error) {
    if (after->end < before->end)
        return fail_input(error,
                          "run.time: %.15g is shorter than the run's %.15g, and a restart can only "
                          "extend a run. Use `kmc run` for a shorter one",
                          after->end, before->end);
    if (after->event_limit && (!before->event_limit || after->event_limit < before->event_limit))
        return fail_input(error, "run.events: a restart can only raise a limit that the run has. "
                                 "Use `kmc run` for a shorter run");
    size_t kept_bytes = (size_t)(before->row_count - 1) * sizeof(double);
    if (after->row_count < before->row_count ||
        memcmp(before->row_times, after->row_times, kept_bytes) != 0)
        return fail_input(error, "run.time: this would move output rows that are already recorded. "
                                 "Start a new run with `kmc run`");
    return true;
}

static bool check_extends(const Model *before, const Model *after, Error *error) {
    if (after->point_count != before->point_count || after->value_count != before->value_count ||
        after->instruction_count != before->instruction_count)
        return fail_input(error, "run.time: this would change the model itself. Start a new run "
                                 "with `kmc run`");
    if (!after->goal_count != !before->goal_count)
        return fail_input(error,
                          "run.precision: a restart can only change a precision that the run "
                          "has. Start a new run with `kmc run`");
    for (int i = 0; i < before->point_count; i++)
        if (!check_point_extends(&before->points[i], &after->points[i], error))
            return false;
    return true;
}

static bool check_only_length_differs(const SettingDifference *difference, Error *error) {
    if (!difference->path || difference->is_only_length)
        return true;
    return fail_input(error,
                      "a restart can change only run.time, run.events and run.precision, but %s is "
                      "%s in the checkpoint and "
                      "would become %s. Start a new run with `kmc run`",
                      difference->path, difference->before, difference->after);
}

bool job_extend(Job *job, const ModelSource *longer, Error *error) {
    SettingDifference difference;
    if (!settings_compare(&job->provenance.source, longer, &job->arena, &difference, error) ||
        !check_only_length_differs(&difference, error))
        return false;
    if (!difference.path)
        return true;
    Model *model = ARENA_NEW(&job->arena, Model, 1);
    if (!load_model(longer, model, ensemble_bytes(job->model) - lattice_bytes(job->model), error) ||
        !check_extends(job->model, model, error)) {
        model_free(model);
        return false;
    }
    // The checkpoint's rates stay in force, whatever this machine's maths library makes of them.
    memcpy(model->values, job->model->values,
           (size_t)model->point_count * model->stage_count * model->value_count *
               sizeof *model->values);
    for (int i = 0; i < model->instruction_count; i++)
        model->instructions[i] = job->model->instructions[i];
    ensemble_extend(&job->ensemble, model);
    model_free(job->model);
    job->model = model;
    job->provenance.source = *longer;
    job->is_saved = false;
    return true;
}

bool job_is_finished(const Job *job) {
    return job->ensemble.model &&
           !batch_is_running(&job->ensemble, (Batch){.point_count = job->model->point_count});
}

void job_free(Job *job) {
    if (job->ensemble.model)
        ensemble_free(&job->ensemble);
    Error ignored;
    if (job->read_from) {
        job->read_from->error = &ignored;
        file_close(job->read_from);
    }
    if (job->holder)
        job->holder->close(job->holder);
    if (job->model)
        model_free(job->model);
    arena_free(&job->arena);
    *job = (Job){};
}
