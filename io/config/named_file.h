// Files that a model names. Each is read once and kept with the model's source.
#ifndef KMC_CONFIG_NAMED_FILE_H
#define KMC_CONFIG_NAMED_FILE_H

#include "io/config/config.h"
#include "io/config/setting.h"

// Gives the text to keep for a file, which the arena owns, or NULL after a failure.
typedef const char *(*FileLoader)(const char *path, Arena *arena, Error *error);

// The loader of a text file. It drops a byte-order mark.
const char *load_text_file(const char *path, Arena *arena, Error *error);

// The setting holds a path from the folder of the file that it is in, or from the working folder
// if it came from an override. The source owns the strings of `file`.
bool named_file_read(const ModelSource *source, const Setting *setting, FileLoader load,
                     NamedFile *file, Error *error);
// Only its path, for a file that is not kept. NULL after a failure.
const char *named_file_path(const Setting *setting, Arena *arena, Error *error);

#endif
