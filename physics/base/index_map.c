#include "physics/base/index_map.h"

#include <stdint.h>
#include <string.h>

static const char *key_at(const IndexMap *map, int index) {
    return map->keys + (size_t)index * map->key_size;
}

static int *find_bucket(const IndexMap *map, const void *key) {
    uint64_t hash = 0xcbf29ce484222325; // FNV-1a
    for (size_t i = 0; i < map->key_size; i++)
        hash = (hash ^ ((const unsigned char *)key)[i]) * 0x100000001b3;
    for (hash ^= hash >> 32;; hash++) {
        int *bucket = &map->buckets[hash & (map->bucket_count - 1)];
        if (!*bucket || memcmp(key_at(map, *bucket - 1), key, map->key_size) == 0)
            return bucket;
    }
}

int index_map_add(IndexMap *map, const void *key) {
    if (2 * (size_t)map->count >= map->bucket_count) {
        map->bucket_count = map->bucket_count ? 2 * map->bucket_count : 16;
        map->buckets = ARENA_NEW(map->arena, int, map->bucket_count);
        for (int i = 0; i < map->count; i++)
            *find_bucket(map, key_at(map, i)) = i + 1;
    }
    int *bucket = find_bucket(map, key);
    if (!*bucket) {
        map->keys = arena_grow(map->arena, map->keys, (size_t)map->count, map->key_size);
        memcpy(map->keys + (size_t)map->count * map->key_size, key, map->key_size);
        *bucket = ++map->count;
    }
    return *bucket - 1;
}
