/* SPDX-License-Identifier: MIT */
#include "driver/timeline/index_map.h"

#include <stdlib.h>

#include "common/random.h"
#include "driver/base/memory.h"
#include "driver/timeline/timeline.h"

enum {
    FIRST_CAPACITY = 16
};

struct index_entry {
    uint64_t key;
    uint32_t scope_plus_one; /* 0 marks a free entry */
    uint32_t index;
};

/* The key's entry, or the free one where it would go. */
static struct index_entry *find(const struct index_map *map, uint32_t scope, uint64_t key)
{
    uint64_t state = key + ((uint64_t)scope << 40);
    for (size_t at = random_next(&state);; at++) {
        struct index_entry *entry = &map->entries[at & (map->capacity - 1)];
        if (!entry->scope_plus_one || (entry->scope_plus_one == scope + 1 && entry->key == key))
            return entry;
    }
}

static void grow(struct index_map *map)
{
    const struct index_map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    map->entries = memory_zeroed(map->capacity, sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++) {
        const struct index_entry *entry = &old.entries[i];
        if (entry->scope_plus_one)
            *find(map, entry->scope_plus_one - 1, entry->key) = *entry;
    }
    free(old.entries);
}

uint32_t index_map_get(const struct index_map *map, uint32_t scope, uint64_t key)
{
    if (!map->capacity)
        return TIMELINE_NONE;
    const struct index_entry *entry = find(map, scope, key);
    return entry->scope_plus_one ? entry->index : TIMELINE_NONE;
}

/* Those behind it are placed anew, since a search ends at the first free entry. */
static void take_out(struct index_map *map, struct index_entry *entry)
{
    entry->scope_plus_one = 0;
    map->count--;
    for (size_t at = (size_t)(entry - map->entries) + 1;; at++) {
        struct index_entry *next = &map->entries[at & (map->capacity - 1)];
        const struct index_entry moved = *next;
        if (!moved.scope_plus_one)
            return;
        next->scope_plus_one = 0;
        *find(map, moved.scope_plus_one - 1, moved.key) = moved;
    }
}

void index_map_set(struct index_map *map, uint32_t scope, uint64_t key, uint32_t index)
{
    if (index == TIMELINE_NONE) {
        if (index_map_get(map, scope, key) != TIMELINE_NONE)
            take_out(map, find(map, scope, key));
        return;
    }
    if (4 * map->count >= 3 * map->capacity)
        grow(map);
    struct index_entry *entry = find(map, scope, key);
    map->count += !entry->scope_plus_one;
    *entry = (struct index_entry){.key = key, .scope_plus_one = scope + 1, .index = index};
}

void index_map_free(struct index_map *map)
{
    free(map->entries);
    *map = (struct index_map){0};
}
