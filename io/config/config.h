// Reads a model from libconfig text.
#ifndef KMC_CONFIG_CONFIG_H
#define KMC_CONFIG_CONFIG_H

#include "physics/model/model.h"

// All that the user gave to define a model. Output files store it, so a restart reads no other
// file.
typedef struct {
    const char *path; // as typed; only for messages
    const char *text;
    const char **overrides; // "PATH=VALUE", applied in order
    int override_count;
} ModelSource;

// Reads the file into `source->text`, which the arena owns.
bool config_read_file(const char *path, Arena *arena, ModelSource *source, Error *error);

// The caller frees the model, also after a failure.
bool config_load(const ModelSource *source, Model *model, Error *error);

// The settings after overrides, one "path = value" a line, sorted by path. Two sources give the
// same text if and only if they describe the same job, whatever their comments, spacing, order of
// settings and spelling of numbers. NULL on failure.
const char *config_canonical(const ModelSource *source, Arena *arena, Error *error);

#endif
