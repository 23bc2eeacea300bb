// Reads the results that a run has published.
#ifndef KMC_APP_PUBLISHED_H
#define KMC_APP_PUBLISHED_H

#include "app/commands.h"
#include "io/text_output.h"

// `path` is a run's folder or a results file.
Outcome print_published(const char *path, void (*print)(FILE *, const Results *), Error *error);

#endif
