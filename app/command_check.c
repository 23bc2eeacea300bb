#include "app/commands.h"
#include "app/describe.h"
#include "app/job.h"
#include "app/machine.h"

static void print_plan(const Model *model, const Plan *plan) {
    printf("\nrun: %d sweep point%s, %d replica%s of each\n", model->point_count,
           model->point_count == 1 ? "" : "s", model->replicas, model->replicas == 1 ? "" : "s");
    printf("memory: about %s", format_bytes(plan->host_bytes).text);
    if (plan->on_gpu)
        printf(", and %s on the GPU", format_bytes(plan->gpu_bytes).text);
    printf("\nmethod: %s, with rates %s\n", plan->method->runs_as,
           plan->estimate.uses_lookup ? "from a look-up table" : "worked out for each event");
    printf("device: %s", plan->device_text);
    if (plan->no_gpu.kind != ERROR_NONE)
        printf("; %s", plan->no_gpu.message);
    putchar('\n');
}

Outcome command_check(const Options *options, Error *error) {
    Job job = {0};
    bool ok = job_read_model(&job, options, error);
    Plan plan = {.method = job.method};
    ok = ok && plan_make(&plan, job.model, options->device, options->threads, error);
    if (ok) {
        describe_lattice(stdout, job.model);
        putchar('\n');
        describe_processes(stdout, job.model);
        print_plan(job.model, &plan);
    }
    job_free(&job);
    return ok ? OUTCOME_FINISHED : OUTCOME_FAILED;
}
