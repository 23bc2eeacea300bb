#include "app/claim.h"
#include "app/execute.h"

// The model's name plus ".out", in the working directory.
static const char *default_folder(const char *model_path, Arena *arena) {
    const char *slash = strrchr(model_path, '/');
    const char *name = slash ? slash + 1 : model_path;
    const char *dot = strrchr(name, '.');
    size_t length = dot && dot > name ? (size_t)(dot - name) : strlen(name);
    return arena_format(arena, "%.*s.out", (int)length, name);
}

Outcome command_run(const Options *options, Error *error) {
    Job job = {0};
    RunFolder folder = run_folder_at(
        options->folder ? options->folder : default_folder(options->operand, &job.arena));
    Outcome outcome = OUTCOME_FAILED;
    if (job_read_model(&job, options, error) &&
        claim_folder(&folder, &job, options->overwrite, error))
        outcome = execute(&job, &folder, options, error);
    run_folder_free(&folder);
    job_free(&job);
    return outcome;
}
