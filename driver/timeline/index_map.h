/* SPDX-License-Identifier: MIT */
/* A hash table from a number within a scope, such as a queue id within a process, to an index. */
#ifndef DRIVER_TIMELINE_INDEX_MAP_H
#define DRIVER_TIMELINE_INDEX_MAP_H

#include <stddef.h>
#include <stdint.h>

/* All zeros is an empty map. */
struct index_map {
    struct index_entry *entries;
    size_t capacity;
    size_t count;
};

/* TIMELINE_NONE if there is no such key. */
uint32_t index_map_get(const struct index_map *map, uint32_t scope, uint64_t key);
/* Setting TIMELINE_NONE frees the key's room. */
void index_map_set(struct index_map *map, uint32_t scope, uint64_t key, uint32_t index);
void index_map_free(struct index_map *map);

#endif
