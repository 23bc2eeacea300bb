// Numbers distinct keys 0, 1, 2, ... in the order in which they are first seen.
#ifndef KMC_BASE_INDEX_MAP_H
#define KMC_BASE_INDEX_MAP_H

#include "physics/base/arena.h"

// Set `arena` and `key_size`, and leave the rest zero. Keys are compared byte by byte, so they
// must have no padding.
typedef struct {
    Arena *arena;
    size_t key_size;
    char *keys; // by index
    int count;
    int *buckets; // index + 1, or 0 if empty
    size_t bucket_count;
} IndexMap;

// A key that is new gets the index `count`.
int index_map_add(IndexMap *map, const void *key);

#endif
