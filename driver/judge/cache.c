/* SPDX-License-Identifier: MIT */
#include "driver/judge/cache.h"

#include <inttypes.h>
#include <string.h>

#include "common/size.h"
#include "driver/base/memory.h"
#include "driver/model/arithmetic.h"
#include "driver/model/sizing.h"

enum {
    /* The second attempt that fails marks the blocks in use. */
    REFUSALS_THAT_MARK = 2,
};

static uint64_t end_of(const struct block *block)
{
    return block->base + block->bytes;
}

struct block *cache_block_at(const struct cache *cache, uint64_t address)
{
    for (size_t i = 0; i < cache->count; i++) {
        if (address - cache->blocks[i].base < cache->blocks[i].bytes)
            return &cache->blocks[i];
    }
    return NULL;
}

struct free_places cache_free_places(const struct timeline_pool *pool, const struct block *blocks,
                                     size_t count, uint64_t bytes)
{
    struct free_places places = {0};
    uint64_t start = pool->base;
    for (size_t i = 0; i <= count; i++) {
        const uint64_t end = i < count ? blocks[i].base : pool->base + pool->bytes;
        if (saturating_subtract(end, start) >= bytes)
            places = (struct free_places){places.lowest ? places.lowest : start, end - bytes};
        start = i < count ? end_of(&blocks[i]) : end;
    }
    return places;
}

static const struct timeline_operation *operation_of(const struct cache *cache, uint32_t index,
                                                     enum operation_kind kind)
{
    const struct timeline_operation *operations = cache->trial->timeline->operations;
    return index != TIMELINE_NONE && operations[index].kind == kind ? &operations[index] : NULL;
}

static size_t launch_of(const struct cache *cache, const struct timeline_operation *request)
{
    return trial_launch_of_dispatch(cache->trial, request ? request->dispatch : TIMELINE_NONE);
}

/* A request for the whole device that ends as use-once may have begun as either. */
static enum block_kind kind_asked(const struct cache *cache,
                                  const struct timeline_operation *request, uint64_t bytes)
{
    if (request->path == PATH_PRIMARY)
        return BLOCK_FOR_RETAINING;
    const uint64_t whole_device =
        saturating_multiply(geometry_slots(&cache->agent->geometry), request->wave_bytes);
    return bytes < whole_device ? BLOCK_FOR_USE_ONCE : BLOCK_OF_UNKNOWN_KIND;
}

/* Retained blocks go first-fit from the bottom, and use-once ones from the top. */
static void check_place(const struct cache *cache, const struct timeline_block *change,
                        const struct timeline_operation *request)
{
    const struct timeline_pool *pool = &cache->agent->pool;
    const struct free_places places =
        cache_free_places(pool, cache->blocks, cache->count, change->bytes);
    const uint64_t lowest = places.lowest, highest = places.highest;
    bool is_in_pages = change->base % PAGE_BYTES == 0;
    for (size_t i = 0; i < cache->count; i++)
        is_in_pages &= end_of(&cache->blocks[i]) % PAGE_BYTES == 0;
    const enum block_kind kind = kind_asked(cache, request, cache->attempts.first_bytes);
    if (!is_in_pages || cache->releasers || cache->attempts.met_release ||
        (change->base == lowest && kind != BLOCK_FOR_USE_ONCE) ||
        (change->base == highest && kind != BLOCK_FOR_RETAINING))
        return;
    const bool from_top = kind == BLOCK_FOR_USE_ONCE;
    struct finding *finding =
        trial_find(cache->trial, SYMPTOM_WRONG_POOL, launch_of(cache, request),
                   "a block was not put in the pool's %s free range, so that may have been lost",
                   from_top ? "last" : "first");
    finding_compare(finding, (from_top ? highest : lowest) - pool->base, change->base - pool->base,
                    "bytes from its start");
}

static void check_range_is_free(const struct cache *cache, const struct timeline_block *change,
                                const struct timeline_operation *request)
{
    for (size_t i = 0; i < cache->count; i++) {
        const struct block *block = &cache->blocks[i];
        if (block->base >= change->base + change->bytes || change->base >= end_of(block))
            continue;
        trial_find(cache->trial, SYMPTOM_SCRATCH_LEAKED, launch_of(cache, request),
                   "the runtime reused the addresses of a block of %s that it never unmapped",
                   size_format(block->bytes).text);
        return;
    }
}

static enum block_kind kind_mapped(struct cache *cache, const struct timeline_block *change,
                                   const struct timeline_operation *request)
{
    if (request && request->end_line)
        return request->use_once ? BLOCK_FOR_USE_ONCE : BLOCK_FOR_RETAINING;
    if (change->requested || cache->has_had_reserve ||
        (cache->rules && !cache->rules->reserve_bytes))
        return BLOCK_OF_UNKNOWN_KIND;
    cache->has_had_reserve = true;
    /* Without events, the first block may as well be a request's, on a GPU too full for a reserve.
     */
    const uint64_t wanted = cache->rules ? cache->rules->reserve_bytes : change->bytes;
    const bool has_events = cache->trial->timeline->processes[cache->agent->process].has_events;
    if (divide_up(change->bytes, PAGE_BYTES) == divide_up(wanted, PAGE_BYTES)) {
        if (has_events && cache->rules && change->driver_free_bytes &&
            !sizing_reserve(cache->rules, change->driver_free_bytes))
            trial_find(cache->trial, SYMPTOM_WRONG_POOL, NO_LAUNCH,
                       "a reserve of %s was made, though only %s was free",
                       size_format(wanted).text, size_format(change->driver_free_bytes).text);
        else if (has_events && cache->agent->pool.bytes && !cache->count &&
                 change->base != cache->agent->pool.base)
            trial_find(cache->trial, SYMPTOM_WRONG_POOL, NO_LAUNCH,
                       "the reserve is not at the start of the pool");
        return BLOCK_RESERVE;
    }
    if (!has_events)
        return BLOCK_OF_UNKNOWN_KIND;
    finding_compare(
        trial_find(cache->trial, SYMPTOM_WRONG_POOL, NO_LAUNCH, "the reserve has the wrong size"),
        wanted, change->bytes, "bytes");
    return BLOCK_RESERVE;
}

static void add_block(struct cache *cache, const struct timeline_block *change,
                      const struct timeline_operation *request)
{
    const struct block added = {
        .base = change->base,
        .bytes = change->bytes,
        .kind = kind_mapped(cache, change, request),
        .origin = request && request->use_once ? ORIGIN_UNKNOWN : ORIGIN_BOTTOM,
        .mark = request ? TRIM_UNMARKED : TRIM_MAYBE_MARKED,
        .holder = TIMELINE_NONE,
        .since = change->line,
    };
    struct block *place = ARRAY_APPEND(cache->blocks, cache->count);
    for (; place > cache->blocks && place[-1].base > added.base; place--)
        *place = place[-1];
    *place = added;
}

static void remove_block(struct cache *cache, const struct timeline_block *change)
{
    struct block *block = cache_block_at(cache, change->base);
    if (!block)
        return;
    const struct timeline_operation *release =
        operation_of(cache, change->operation, OPERATION_FREE);
    if (block->holder != TIMELINE_NONE && !block->is_leaving)
        trial_find(cache->trial, SYMPTOM_RELEASED_IN_USE, NO_LAUNCH,
                   "the runtime unmapped the scratch that queue %u holds",
                   cache->trial->timeline->queues[block->holder].id);
    else if (release && block->mark == TRIM_UNMARKED && !cache->open_requests &&
             !cache->unseen_requests)
        trial_find(cache->trial, SYMPTOM_CACHE_MISSED, launch_of(cache, release),
                   "a block of %s went back to the driver, though memory was never short",
                   size_format(block->bytes).text);
    const struct block *end = cache->blocks + --cache->count;
    memmove(block, block + 1, (size_t)(end - block) * sizeof *block);
}

void cache_allow_marks(struct cache *cache)
{
    for (size_t i = 0; i < cache->count; i++) {
        if (cache->blocks[i].mark == TRIM_UNMARKED)
            cache->blocks[i].mark = TRIM_MAYBE_MARKED;
    }
}

void cache_take_change(struct cache *cache, const struct timeline_block *change)
{
    search_take_change(&cache->search, change);
    /* A marked block is unmapped by whoever releases it, which ROCr does without the agent's lock.
     */
    const bool is_unlocked = change->change == BLOCK_UNMAPPED && !change->requested &&
                             (change->operation != TIMELINE_NONE || cache->releasers);
    cache->saw_unlocked_unmap |= is_unlocked;
    cache->attempts.met_release |= is_unlocked;
    if (change->concurrent && !cache->releasers && !cache->saw_unlocked_unmap)
        trial_find(cache->trial, SYMPTOM_LOCK_NOT_HELD, NO_LAUNCH,
                   "two threads changed the scratch pool at once");
    if (change->change == BLOCK_UNMAPPED) {
        if (change->still_mapped)
            trial_find(cache->trial, SYMPTOM_SCRATCH_LEAKED, NO_LAUNCH,
                       "a block of %s was freed while it was mapped, which the driver refuses",
                       size_format(change->bytes).text);
        cache->attempts.has_unmapped |= change->requested;
        remove_block(cache, change);
        return;
    }

    const struct timeline_operation *request =
        operation_of(cache, change->operation, OPERATION_ALLOC);
    if (change->on_host)
        trial_find(cache->trial, SYMPTOM_WRONG_POOL, NO_LAUNCH,
                   "scratch was asked for in the host's memory, not the GPU's");
    check_range_is_free(cache, change, request);
    if (request) {
        struct attempts *attempts = &cache->attempts;
        attempts->first_bytes = attempts->count++ ? attempts->first_bytes : change->bytes;
        attempts->least_bytes = change->bytes;
        attempts->refusals += change->change == BLOCK_REFUSED;
        if (request->end_line && !request->alternate)
            check_place(cache, change, request);
    }
    if (change->change == BLOCK_MAPPED)
        add_block(cache, change, request);
    else
        cache_allow_marks(cache);
}

static bool was_idle(const struct block *block, const struct timeline_operation *request)
{
    return block->holder == TIMELINE_NONE && block->since <= request->start_line;
}

/* A retained request takes only a block of its very size that was not made for use-once. */
bool cache_block_serves(const struct block *block, bool is_use_once, uint64_t bytes)
{
    if (block->kind == BLOCK_RESERVE)
        return false;
    return is_use_once ? block->bytes >= bytes
                       : block->bytes == bytes && block->kind == BLOCK_FOR_RETAINING;
}

static void check_choice(const struct cache *cache, const struct timeline_operation *request,
                         const struct block *taken)
{
    const bool is_hit = taken && !cache->attempts.count && taken->kind != BLOCK_RESERVE;
    const uint64_t bytes = cache->attempts.count ? cache->attempts.first_bytes : request->bytes;
    const enum block_kind asked = kind_asked(cache, request, bytes);
    if (is_hit && asked == BLOCK_FOR_RETAINING &&
        (taken->bytes != bytes || taken->kind == BLOCK_FOR_USE_ONCE)) {
        trial_find(cache->trial, SYMPTOM_WRONG_BLOCK, launch_of(cache, request),
                   "the queue retains a cached block of %s that was made for another use",
                   size_format(taken->bytes).text);
        return;
    }
    for (size_t i = 0; i < cache->count; i++) {
        const struct block *block = &cache->blocks[i];
        if (block == taken || !was_idle(block, request) ||
            !cache_block_serves(block, asked == BLOCK_FOR_USE_ONCE, bytes) ||
            (is_hit && block->bytes >= taken->bytes))
            continue;
        trial_find(cache->trial, is_hit ? SYMPTOM_WRONG_BLOCK : SYMPTOM_CACHE_MISSED,
                   launch_of(cache, request), "the request for %s %s, though one of %s was idle",
                   size_format(bytes).text,
                   is_hit ? "took a larger block from the cache" : "went for a new block",
                   size_format(block->bytes).text);
        return;
    }
}

/* A size that the pool has no room for never reaches the driver, which may see only reduced ones.
 */
static bool first_attempt_was_whole(const struct cache *cache,
                                    const struct timeline_operation *request)
{
    if (!cache->rules || request->dispatch == TIMELINE_NONE)
        return false;
    const struct dispatch_shape shape =
        timeline_dispatch_shape(&cache->trial->timeline->dispatches[request->dispatch]);
    const struct scratch_demand demand = sizing_demand(cache->rules, &shape);
    return sizing_is_whole(&demand, cache->attempts.first_bytes);
}

/* While use-once memory is mapped the runtime waits for it instead. A wrong count does so for ever.
 */
static bool should_have_reduced(const struct cache *cache, const struct timeline_operation *request)
{
    const struct timeline *timeline = cache->trial->timeline;
    for (size_t i = 0; i < cache->count; i++) {
        if (cache->blocks[i].kind != BLOCK_FOR_RETAINING && cache->blocks[i].kind != BLOCK_RESERVE)
            return false;
    }
    if (!cache->rules || !cache->rules->may_reduce || cache->releasers ||
        request->dispatch == TIMELINE_NONE || timeline->queues[request->queue].cooperative)
        return false;
    const struct timeline_dispatch *dispatch = &timeline->dispatches[request->dispatch];
    const uint64_t group_waves = divide_up(
        (uint64_t)dispatch->block[0] * dispatch->block[1] * dispatch->block[2], dispatch->wave);
    return cache->attempts.refusals && first_attempt_was_whole(cache, request) &&
           cache->attempts.least_bytes == cache->attempts.first_bytes &&
           request->slots / cache->rules->gpu.cus >= 2 * larger(group_waves, 1);
}

/* The request got less than a block of its own, so everything else must have been tried. */
static void check_shortage(const struct cache *cache, const struct timeline_operation *request,
                           const struct block *taken)
{
    const size_t launch = launch_of(cache, request);
    const uint64_t bytes = cache->attempts.count ? cache->attempts.first_bytes : request->bytes;
    const bool was_cut_short = request->path == PATH_REDUCED || request->path == PATH_REFUSED;
    for (size_t i = 0; i < cache->count; i++) {
        const struct block *block = &cache->blocks[i];
        if (block == taken || !was_idle(block, request))
            continue;
        if (block->kind != BLOCK_RESERVE)
            trial_find(cache->trial, SYMPTOM_CACHE_NOT_TRIMMED, launch,
                       "memory was short, yet an idle block of %s stayed in the cache",
                       size_format(block->bytes).text);
        else if (was_cut_short && first_attempt_was_whole(cache, request) &&
                 block->bytes >= bytes + PAGE_BYTES)
            trial_find(cache->trial, SYMPTOM_CACHE_MISSED, launch,
                       "the request for %s was %s, though the reserve was idle",
                       size_format(bytes).text, path_name(request->path));
    }
    if (!taken && should_have_reduced(cache, request))
        trial_find(cache->trial, SYMPTOM_UNEXPECTED_REFUSAL, launch,
                   "the runtime did not try fewer waves, though no use-once scratch was mapped");
}

void cache_check_marks(struct cache *cache)
{
    for (size_t i = 0; cache->knows_holders && i < cache->count; i++) {
        struct block *block = &cache->blocks[i];
        if (block->mark != TRIM_MARKED || block->holder != TIMELINE_NONE)
            continue;
        block->mark = TRIM_MAYBE_MARKED;
        trial_find(cache->trial, SYMPTOM_TRIM_FORGOTTEN, NO_LAUNCH,
                   "a block of %s that was in use when memory ran out stayed mapped on its release",
                   size_format(block->bytes).text);
    }
}

void cache_check_answer(struct cache *cache, const struct timeline_operation *request,
                        const struct block *block)
{
    /* A frame over the maximum is refused before any memory is sought. */
    const bool was_short = block ? block->kind == BLOCK_RESERVE || request->path == PATH_REDUCED
                                 : cache->attempts.count || cache->attempts.has_unmapped;
    cache_check_marks(cache);
    if (cache->knows_holders && (block || was_short))
        check_choice(cache, request, block);
    if (cache->knows_holders && was_short)
        check_shortage(cache, request, block);

    /* A request for the whole device can be reduced, and still hold every wave of its launch. */
    if (was_short || !block ||
        (request->use_once && cache->attempts.count && !first_attempt_was_whole(cache, request)))
        cache_allow_marks(cache);
    for (size_t i = 0; i < cache->count; i++) {
        struct block *held = &cache->blocks[i];
        if (held->holder != TIMELINE_NONE && !held->is_leaving && held->kind != BLOCK_RESERVE &&
            ((block && was_short) || cache->attempts.refusals >= REFUSALS_THAT_MARK))
            held->mark = TRIM_MARKED;
    }
    search_check(cache, request, block);
}

void cache_check_emptied(const struct cache *cache)
{
    for (size_t i = 0; cache->knows_holders && cache->is_still && i < cache->count; i++) {
        const struct block *block = &cache->blocks[i];
        if (block->holder == TIMELINE_NONE && block->kind != BLOCK_RESERVE)
            trial_find(cache->trial, SYMPTOM_CACHE_NOT_TRIMMED, NO_LAUNCH,
                       "an allocation failed, yet an idle block of %s stayed in the cache",
                       size_format(block->bytes).text);
        /* A queue that was created with a frame may hold a block that it does not count. */
        else if (block->holder != TIMELINE_NONE && cache->rules->async_reclaim &&
                 !cache->trial->timeline->queues[block->holder].frame)
            trial_find(cache->trial, SYMPTOM_MISSING_RECLAIM, NO_LAUNCH,
                       "an allocation failed, yet queue %u kept its scratch",
                       cache->trial->timeline->queues[block->holder].id);
    }
}

void cache_check_reserve(const struct cache *cache, uint64_t free_bytes)
{
    bool is_there = false;
    for (size_t i = 0; i < cache->count; i++)
        is_there |= cache->blocks[i].kind == BLOCK_RESERVE;
    if (!is_there && cache->rules && cache->agent->pool.bytes && cache->is_watched &&
        !cache->rules->reserve_may_be_larger && sizing_reserve(cache->rules, free_bytes))
        trial_find(cache->trial, SYMPTOM_WRONG_POOL, NO_LAUNCH,
                   "there is no reserve, though %s was free when a queue was created",
                   size_format(free_bytes).text);
}

/*
 * ROCr's free memory is the driver's, plus idle blocks, less the reserve where that is in use, plus
 * what it caches of ordinary memory. That last is unknown, but is among the other allocations.
 */
void cache_check_census(const struct cache *cache, const struct timeline_census *census)
{
    uint64_t idle = 0;
    uint64_t lent = 0;
    for (size_t i = 0; i < cache->count; i++) {
        const struct block *block = &cache->blocks[i];
        const bool is_idle = block->holder == TIMELINE_NONE;
        idle += is_idle && block->kind != BLOCK_RESERVE ? block->bytes : 0;
        lent += !is_idle && block->kind == BLOCK_RESERVE ? block->bytes : 0;
    }
    if (census->stranded_bytes)
        trial_find(cache->trial, SYMPTOM_SCRATCH_LEAKED, NO_LAUNCH,
                   "%s of scratch that could not be mapped was never freed",
                   size_format(census->stranded_bytes).text);
    const uint64_t rounding = cache->count * PAGE_BYTES;
    const uint64_t most =
        saturating_add(census->driver_free_bytes, saturating_subtract(idle, lent));
    const uint64_t least =
        saturating_subtract(saturating_add(census->driver_free_bytes, idle), lent);
    if (census->free_bytes + rounding < least)
        finding_compare(
            trial_find(cache->trial, SYMPTOM_SCRATCH_LEAKED, NO_LAUNCH,
                       "%s of scratch that no queue holds does not count as free memory",
                       size_format(least - census->free_bytes).text),
            least, census->free_bytes, "bytes free");
    else if (saturating_subtract(census->free_bytes, most) > census->other_bytes + rounding)
        finding_compare(trial_find(cache->trial, SYMPTOM_FREE_MEMORY_OVERSTATED, NO_LAUNCH,
                                   "free memory counts scratch that is in use, or is not there"),
                        most, census->free_bytes, "bytes free");
}

void cache_check_pool(const struct cache *cache)
{
    const struct timeline_pool *pool = &cache->agent->pool;
    if (!pool->bytes)
        trial_find(cache->trial, SYMPTOM_WRONG_POOL, NO_LAUNCH,
                   "the driver was told that the pool is at 0x%" PRIx64 ", where there is none",
                   pool->base);
    else if (cache->rules && pool->bytes != cache->rules->pool_bytes)
        finding_compare(trial_find(cache->trial, SYMPTOM_WRONG_POOL, NO_LAUNCH,
                                   "the scratch pool has the wrong size"),
                        cache->rules->pool_bytes, pool->bytes, "bytes");
    if (cache->is_watched && !cache->has_queues && !cache->rules && cache->trial->has_rules)
        trial_find(cache->trial, SYMPTOM_WRONG_POOL, NO_LAUNCH,
                   "scratch was mapped on GPU %u, which never had a queue", cache->agent->ordinal);
    if (pool->leftover_mapped_bytes)
        trial_find(cache->trial, SYMPTOM_SCRATCH_LEAKED, NO_LAUNCH,
                   "%s of scratch stayed mapped when the runtime shut down",
                   size_format(pool->leftover_mapped_bytes).text);
    else if (pool->bytes && pool->leftover_reserved_bytes == pool->bytes)
        trial_find(cache->trial, SYMPTOM_SCRATCH_LEAKED, NO_LAUNCH,
                   "the scratch pool's addresses stayed reserved when the runtime shut down");
}
