// Reads a model from libconfig text.
#ifndef KMC_CONFIG_CONFIG_H
#define KMC_CONFIG_CONFIG_H

#include "physics/model/model.h"

typedef struct {
    const char *path; // as it was opened
    const char *text;
    bool is_included; // as a part of the model; known once the settings are parsed
} NamedFile;

// The files that a model names, in the order in which it first does. Loading adds them.
typedef struct {
    Arena *arena; // for new ones; NULL if they were stored by a run, so that no other is read
    NamedFile *items;
    int count;
} FileStore;

// All that the user gave to define a model. Output files store it, so a restart reads no other
// file.
typedef struct {
    const char *path; // as typed
    const char *text;
    const char **overrides; // "PATH=VALUE", applied in order
    int override_count;
    FileStore *files; // NULL if the model can name none
    // For imported text, where the user wrote what each line says; otherwise NULL. Not stored.
    const Origin *line_origins;
    int line_count;
} ModelSource;

// Reads the file into `source->text`. The arena owns that, and the files that it names.
bool config_read_file(const char *path, Arena *arena, ModelSource *source, Error *error);

// The caller frees the model, also after a failure.
bool config_load(const ModelSource *source, Model *model, Error *error);

// The settings after overrides, one "path = value" a line, sorted by path; then such lines for the
// orders that count, and for the files. Two sources give the same text if and only if they describe
// the same job, whatever their comments, spacing, order of settings and spelling of numbers. The
// source must have been loaded, so that it holds its files. NULL on failure.
const char *config_canonical(const ModelSource *source, Arena *arena, Error *error);

#endif
