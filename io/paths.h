// Questions about paths. Those that ask the file system follow symbolic links.
#ifndef KMC_PATHS_H
#define KMC_PATHS_H

#include "physics/base/arena.h"

bool path_exists(const char *path);
bool path_is_folder(const char *path);
// Whether both exist, and are one file or folder.
bool path_is_same(const char *one, const char *other);
// Case does not count. `ending` starts with its dot.
bool path_has_ending(const char *path, const char *ending);
// What follows the last slash.
const char *path_last_name(const char *path);
// A file of this name in the same folder. The arena owns it.
const char *path_beside(const char *path, const char *name, Arena *arena);

#endif
