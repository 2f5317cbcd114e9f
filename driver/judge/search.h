/* SPDX-License-Identifier: MIT */
/*
 * Repeats the runtime's search for a block: through the cache, the pool, two trims, the reserve and
 * lower occupancies. When one thread is at work and every holder is known, each call of the driver
 * follows from the answers to those before it.
 */
#ifndef DRIVER_JUDGE_SEARCH_H
#define DRIVER_JUDGE_SEARCH_H

#include "driver/timeline/timeline.h"

struct block;
struct cache;

struct search {
    /* Of the open request. */
    bool is_exact;        /* nothing else has happened in the pool since it started */
    struct block *blocks; /* as they were then */
    size_t block_count;
    uint64_t given_up; /* the address of what its queue held, or 0 */
    struct timeline_block *changes;
    size_t change_count;

    uint64_t limit; /* for use-once, if `knows_limit` */
    bool knows_limit;
    unsigned limit_changes_open;
    bool limit_changes_overlap;
};

/* Once the queue has let go of the block at `given_up`. */
void search_begin(struct cache *cache, uint64_t given_up);
void search_take_change(struct search *search, const struct timeline_block *change);
void search_take_limit(struct search *search, const struct timeline_limit *limit, bool ends);
/* `taken` is NULL if the request failed. A search that matches leaves the marks certain. */
void search_check(struct cache *cache, const struct timeline_operation *request,
                  const struct block *taken);
void search_free(struct search *search);

#endif
