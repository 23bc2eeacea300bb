#include "physics/base/index_map.h"

#include <stdint.h>
#include <string.h>

static const char *key_at(const IndexMap *map, int index) {
    return map->keys + (size_t)index * map->key_size;
}

static uint64_t mix(uint64_t hash, uint32_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

static uint64_t hash_of(const unsigned char *key, size_t size) {
    uint64_t hash = 0;
    for (uint32_t word; size >= sizeof word; size -= sizeof word, key += sizeof word) {
        memcpy(&word, key, sizeof word);
        hash = mix(hash, word);
    }
    while (size--)
        hash = mix(hash, *key++);
    return hash;
}

static int *find_bucket(const IndexMap *map, const void *key) {
    for (uint64_t hash = hash_of(key, map->key_size);; hash++) {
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
