// Tells whether two jobs are the same, and where they differ.
#ifndef KMC_APP_JOB_DIFFERENCE_H
#define KMC_APP_JOB_DIFFERENCE_H

#include "app/job.h"

// The first setting that differs. It is one that a restart may change only if no other does.
typedef struct {
    const char *path; // NULL if there is no difference
    const char *before, *after;
    bool is_only_length; // run.time, run.events or run.precision
} SettingDifference;

// The arena owns the strings.
bool settings_compare(const ModelSource *before, const ModelSource *after, Arena *arena,
                      SettingDifference *difference, Error *error);
// Also compares the methods, and the seeds unless `wanted` has only just drawn its own.
bool jobs_compare(const Provenance *stored, const Job *wanted, Arena *arena,
                  SettingDifference *difference, Error *error);

#endif
