// A file that is written under another name, and takes its own only once it is whole.
#ifndef KMC_EXPORT_DRAFT_H
#define KMC_EXPORT_DRAFT_H

#include <stdio.h>

#include "physics/base/arena.h"

typedef struct {
    FILE *stream;
    const char *path, *temporary_path;
    Arena arena;
} Draft;

// After a success, the caller ends with one of the two below.
bool draft_open(Draft *draft, const char *path, Error *error);
// Also reports any write to the stream that failed.
bool draft_publish(Draft *draft, Error *error);
void draft_discard(Draft *draft);

#endif
