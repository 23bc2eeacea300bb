#include <sys/stat.h>

#include "app/commands.h"
#include "app/model_source.h"
#include "io/export/draft.h"
#include "io/paths.h"

// What is written must load, and a fault is easiest to mend while it points into the source.
static bool check_loads(const ModelSource *source, Error *error) {
    Model model;
    bool loads = config_load(source, &model, error);
    model_free(&model);
    return loads;
}

static bool check_may_write(const char *path, const Options *options, Error *error) {
    struct stat file;
    if (lstat(path, &file) != 0)
        return true;
    if (path_is_same(path, options->operand))
        return fail_input(error, "%s is the source itself. Name another file with -o", path);
    return options->overwrite ||
           fail_input(error, "%s exists. Name another file with -o, or add --overwrite", path);
}

static bool write_model(const char *path, const char *text, Error *error) {
    Draft draft;
    if (!draft_open(&draft, path, error))
        return false;
    fputs(text, draft.stream);
    if (!draft_publish(&draft, error))
        return false;
    printf("Wrote %s\n", path);
    return true;
}

Outcome command_import(const Options *options, Error *error) {
    Arena arena = {};
    const char *path = options->file
                           ? options->file
                           : arena_format(&arena, "%s.cfg", model_name(options->operand, &arena));
    bool prints = !strcmp(path, "-");
    ModelSource source;
    bool ok = model_source_import(options, &arena, &source, error) && check_loads(&source, error) &&
              (prints ||
               (check_may_write(path, options, error) && write_model(path, source.text, error)));
    if (ok && prints)
        fputs(source.text, stdout);
    arena_free(&arena);
    return ok ? OUTCOME_FINISHED : OUTCOME_FAILED;
}
