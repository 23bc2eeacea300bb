#include "app/published.h"
#include "io/report/report.h"

static bool check_name(const char *path, Error *error) {
    return path_has_ending(path, ".html") || path_has_ending(path, ".htm") ||
           fail_input(error, "the report is a web page, so end the name %s in .html", path);
}

Outcome command_report(const Options *options, Error *error) {
    Arena arena = {};
    const char *results = published_path(options->operand, &arena, error);
    bool ok = results != NULL;
    if (ok) {
        const char *path =
            options->file ? options->file : path_beside(results, "report.html", &arena);
        ok = check_name(path, error) && report_write(path, results, error);
        if (ok)
            printf("Wrote %s\n", path);
    }
    arena_free(&arena);
    return ok ? OUTCOME_FINISHED : OUTCOME_FAILED;
}
