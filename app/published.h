// Reads the results that a run has published.
#ifndef KMC_APP_PUBLISHED_H
#define KMC_APP_PUBLISHED_H

#include "app/commands.h"
#include "app/run_folder.h"
#include "io/text_output.h"

// `path` is a run's folder or a results file. Gives the file, or NULL.
const char *published_path(const char *path, Arena *arena, Error *error);

Outcome print_published(const char *path, void (*print)(FILE *, const Results *), Error *error);

// Reads the folder's results if they are whole, and are those of this job at its end. The caller
// frees the results in any case.
bool published_are_final(const RunFolder *folder, Job *job, Results *results);

#endif
