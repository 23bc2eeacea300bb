#include "app/plan.h"

#include <stdio.h>

#include "app/machine.h"
#include "physics/base/names.h"
#include "physics/control/choice.h"
#include "physics/measure/results.h"
#include "physics/state/lattices.h"
#include "physics/state/start.h"

static const double PROGRAM_BYTES = 64e6; // code, libraries, stacks and buffers

static int choose(const char *name, const char *const *names, int count, const Origin *origin,
                  Error *error) {
    int index = names_find(names, count, name);
    if (index < 0) {
        error_set(error, ERROR_INPUT, origin, "unknown name \"%s\"", name);
        names_suggest(names, count, name, error);
    }
    return index;
}

bool method_find(const char *name, const Origin *origin, Method *method, Error *error) {
    int index = choose(name, method_names, METHOD_COUNT, origin, error);
    if (index >= 0)
        *method = (Method)index;
    return index >= 0;
}

bool device_find(const char *name, const Origin *origin, Device *device, Error *error) {
    static const char *const names[] = {
        [DEVICE_AUTO] = "auto", [DEVICE_CPU] = "cpu", [DEVICE_GPU] = "gpu"};
    int index = choose(name, names, LENGTH(names), origin, error);
    if (index >= 0)
        *device = (Device)index;
    return index >= 0;
}

static bool check_fits(const Model *model, double bytes, MemoryLimit limit, Error *error) {
    return bytes <= limit.bytes ||
           fail_at(error, &model->size_origin,
                   "the job needs %s of memory, but %s %s. Use a smaller lattice, or fewer "
                   "replicas, sweep points or output rows",
                   format_bytes(bytes).text, limit.source, format_bytes(limit.bytes).text);
}

static double state_bytes(const Model *model) {
    return PROGRAM_BYTES + ensemble_bytes(model) + results_bytes(model);
}

bool plan_check_host_holds(const Model *model, Error *error) {
    return check_fits(model, state_bytes(model), machine_memory(), error);
}

static bool gpu_can_draw(const Model *model) {
    for (int i = 0; i < model->point_count; i++)
        if (!scanner_draws(model, &model->points[i]))
            return false;
    return true;
}

bool plan_check_state_fits(const Model *model, double held_bytes, Error *error) {
    double bytes = held_bytes + state_bytes(model);
    MemoryLimit limit = machine_memory();
    Error ignored;
    // Whether a GPU does hold the lattices is left to plan_make.
    return (bytes > limit.bytes && bytes - lattice_bytes(model) <= limit.bytes &&
            gpu_can_draw(model) && gpu_has_driver(&ignored)) ||
           check_fits(model, bytes, limit, error);
}

static bool plan_gpu(Plan *plan, const Model *model, Error *error) {
    Error cause = {0};
    if (isinf(plan->estimate.gpu_seconds))
        return fail_input(error, "one event of this model could outlast the limit on a GPU launch");
    if (!gpu_start(&plan->gpu, &cause))
        return fail_system(error, "no usable GPU: %s", cause.message);
    plan->gpu_bytes = ensemble_bytes(model) + plan->estimate.work_bytes;
    MemoryLimit limit = {plan->gpu.free_bytes, "the GPU's free memory is"};
    if (!check_fits(model, plan->gpu_bytes, limit, error))
        return false;
    bool holds = plan->estimate.only_thins && (plan->is_restart || gpu_can_draw(model));
    double host_bytes =
        state_bytes(model) + plan->estimate.clock_bytes - (holds ? lattice_bytes(model) : 0);
    if (!check_fits(model, host_bytes, machine_memory(), error))
        return false;
    plan->on_gpu = true;
    plan->gpu_holds_lattices = holds;
    plan->host_bytes = host_bytes;
    snprintf(plan->device_text, sizeof plan->device_text, "gpu (%s)", plan->gpu.name);
    return true;
}

static bool plan_cpu(Plan *plan, const Model *model, Error *error) {
    snprintf(plan->device_text, sizeof plan->device_text, "cpu (%d thread%s)", plan->threads,
             plan->threads == 1 ? "" : "s");
    return check_fits(model, plan->host_bytes, machine_memory(), error);
}

static bool auto_takes_gpu(Plan *plan, const Model *model) {
    Error cause = {0};
    if (!gpu_has_driver(&cause))
        return fail_system(&plan->no_gpu, "no usable GPU: %s", cause.message);
    bool cpu_wins = plan->estimate.cpu_seconds / plan->threads <= plan->estimate.gpu_seconds;
    if (isinf(plan->estimate.gpu_seconds) ||
        (cpu_wins && plan->host_bytes <= machine_memory().bytes))
        return false;
    if (plan_gpu(plan, model, &plan->no_gpu))
        return true;
    if (plan->no_gpu.kind == ERROR_INPUT)
        return fail_system(&plan->no_gpu, "the job needs %s, and the GPU has only %s free",
                           format_bytes(plan->gpu_bytes).text,
                           format_bytes(plan->gpu.free_bytes).text);
    return false;
}

bool plan_make(Plan *plan, const Model *model, Device device, int threads, Error *error) {
    if (!estimate_run(model, &(EngineOptions){.threads = threads, .method = plan->method},
                      &plan->estimate, error))
        return false;
    plan->threads = (int)fmin(threads, plan->estimate.useful_threads);
    plan->host_bytes = state_bytes(model) + plan->estimate.clock_bytes + plan->estimate.work_bytes;
    if (device == DEVICE_GPU) {
        if (plan_gpu(plan, model, error))
            return true;
        error_append(error, ". Leave out --device gpu to run on the CPU");
        return false;
    }
    return (device == DEVICE_AUTO && auto_takes_gpu(plan, model)) || plan_cpu(plan, model, error);
}
