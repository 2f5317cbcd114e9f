/* SPDX-License-Identifier: MIT */
/*
 * Follows the blocks that the runtime caches for one GPU, to tell whether its pool can have become
 * crowded. Retained blocks are cut from the bottom and use-once blocks from the top. Until the two
 * meet, nothing is unmapped and where a block lies cannot affect a path.
 */
#ifndef DRIVER_MODEL_POOL_H
#define DRIVER_MODEL_POOL_H

#include "driver/model/policy.h"

enum {
    POOL_MAX_BLOCKS = 128,
};

struct pool_block {
    uint64_t bytes;
    uint64_t bound_bytes; /* what its user asked for; 0 while it is idle */
    bool made_for_use_once;
};

/* It starts zeroed. */
struct pool {
    struct pool_block blocks[POOL_MAX_BLOCKS];
    size_t block_count;
    uint64_t mapped_bytes;
    uint64_t largest_block; /* a use-once request may occupy a cached block of up to this size */
    bool had_use_once;
    bool layout_unknown; /* blocks were unmapped, or are too many to follow */
};

/* Whether a retained block of this size might end up above a use-once one. */
bool pool_may_be_crowded(const struct pool *pool, const struct scratch_rules *rules,
                         uint64_t bytes);
void pool_take(struct pool *pool, const struct scratch_rules *rules, uint64_t bytes, bool use_once);
void pool_give_back(struct pool *pool, uint64_t bytes);

#endif
