/* SPDX-License-Identifier: MIT */
/*
 * The blocks that are mapped in one agent's pool, and the rules by which the runtime takes, keeps
 * and trims them. blocks.c tells it who holds what.
 */
#ifndef DRIVER_JUDGE_CACHE_H
#define DRIVER_JUDGE_CACHE_H

#include "driver/judge/search.h"
#include "driver/judge/trial.h"

enum {
    PAGE_BYTES = 4096
};

enum block_kind {
    BLOCK_OF_UNKNOWN_KIND,
    BLOCK_FOR_RETAINING,
    BLOCK_FOR_USE_ONCE,
    BLOCK_RESERVE,
};

/* A request that finds no memory marks the blocks in use, to be unmapped when they come back. */
enum trim_mark {
    TRIM_UNMARKED,
    TRIM_MAYBE_MARKED,
    TRIM_MARKED,
};

/* The end of the pool that a block was cut from. */
enum block_origin {
    ORIGIN_BOTTOM,
    ORIGIN_TOP,
    ORIGIN_UNKNOWN,
};

struct block {
    uint64_t base, bytes;
    enum block_kind kind;
    enum block_origin origin;
    enum trim_mark mark;
    uint32_t holder; /* a queue, or TIMELINE_NONE */
    bool is_leaving; /* the holder may have let it go already */
    uint32_t since;  /* the line from which it is mapped, and has had this holder or none */
};

/* What the driver saw of the request that is being answered. */
struct attempts {
    unsigned count, refusals;
    uint64_t first_bytes, least_bytes;
    bool has_unmapped;
    bool met_release; /* which can free a range after the request has chosen another */
};

struct cache {
    struct trial *trial;
    const struct timeline_agent *agent;
    const struct scratch_rules *rules; /* NULL unless it is the GPU under test */
    struct block *blocks;              /* by address */
    size_t count;
    struct attempts attempts;
    struct search search;
    /* The driver was seen to map a block. A runtime that has other means is not at fault. */
    bool is_watched;
    bool is_opaque; /* it has bindings that the tap cannot read: alternate ones, or a proxy's */
    bool has_queues;
    bool has_had_reserve;
    bool saw_unlocked_unmap;
    /* Every holder is known, so a block without one is idle. A census makes it so. */
    bool knows_holders;
    /* A reclaim has met use-once scratch or another thread, which can spoil ROCr's own books. */
    bool is_spoilt;
    bool is_still; /* since the last census, only reclaims for a failing allocation have happened */
    unsigned open_requests;
    int unseen_requests; /* of queues that are being created with a private size */
    unsigned releasers;  /* threads other than the handler's that may be releasing a block */
};

/* The first and the last address at which a block would fit, or 0. */
struct free_places {
    uint64_t lowest, highest;
};

struct free_places cache_free_places(const struct timeline_pool *pool, const struct block *blocks,
                                     size_t count, uint64_t bytes);
/* Whether a request could take the block, were it idle. */
bool cache_block_serves(const struct block *block, bool is_use_once, uint64_t bytes);
/* NULL if no block holds that address. */
struct block *cache_block_at(const struct cache *cache, uint64_t address);
void cache_take_change(struct cache *cache, const struct timeline_block *change);
/* Before the request's block gets its holder. `block` is NULL if it failed. */
void cache_check_answer(struct cache *cache, const struct timeline_operation *request,
                        const struct block *block);
/* Memory may have run short, so any block may have been marked. */
void cache_allow_marks(struct cache *cache);
/* After a release: a marked block must be gone. */
void cache_check_marks(struct cache *cache);
/* A device allocation has failed, for which the runtime empties the cache. */
void cache_check_emptied(const struct cache *cache);
/* A queue has been created while the driver had that much free. */
void cache_check_reserve(const struct cache *cache, uint64_t free_bytes);
void cache_check_census(const struct cache *cache, const struct timeline_census *census);
/* The pool's size, and what the runtime left of it. */
void cache_check_pool(const struct cache *cache);

#endif
