/* SPDX-License-Identifier: MIT */
#include "driver/model/pool.h"

#include "driver/model/arithmetic.h"

static bool middle_has_room(const struct pool *pool, const struct scratch_rules *rules,
                            uint64_t bytes)
{
    uint64_t used = saturating_add(pool->mapped_bytes, rules->reserve_bytes);
    return !pool->layout_unknown && saturating_add(used, bytes) <= rules->pool_bytes;
}

bool pool_may_be_crowded(const struct pool *pool, const struct scratch_rules *rules, uint64_t bytes)
{
    return pool->had_use_once && !middle_has_room(pool, rules, bytes);
}

/* A use-once request takes the smallest idle block that fits; a retained one, only its like. */
static struct pool_block *find_cached(struct pool *pool, uint64_t bytes, bool use_once)
{
    struct pool_block *best = NULL;
    for (size_t i = 0; i < pool->block_count; i++) {
        struct pool_block *block = &pool->blocks[i];
        bool suits =
            use_once ? block->bytes >= bytes : block->bytes == bytes && !block->made_for_use_once;
        if (suits && !block->bound_bytes && (!best || block->bytes < best->bytes))
            best = block;
    }
    return best;
}

void pool_take(struct pool *pool, const struct scratch_rules *rules, uint64_t bytes, bool use_once)
{
    pool->largest_block = larger(pool->largest_block, bytes);
    pool->had_use_once |= use_once;
    if (pool->layout_unknown)
        return;

    struct pool_block *cached = find_cached(pool, bytes, use_once);
    if (cached) {
        cached->bound_bytes = bytes;
    } else if (pool->block_count < POOL_MAX_BLOCKS && middle_has_room(pool, rules, bytes)) {
        pool->blocks[pool->block_count++] = (struct pool_block){bytes, bytes, use_once};
        pool->mapped_bytes += bytes;
    } else {
        pool->layout_unknown = true;
    }
}

void pool_give_back(struct pool *pool, uint64_t bytes)
{
    for (size_t i = 0; i < pool->block_count; i++) {
        if (pool->blocks[i].bound_bytes == bytes) {
            pool->blocks[i].bound_bytes = 0;
            return;
        }
    }
}
