/* SPDX-License-Identifier: MIT */
#include "driver/judge/search.h"

#include <stdlib.h>
#include <string.h>

#include "common/size.h"
#include "driver/base/memory.h"
#include "driver/judge/cache.h"
#include "driver/model/allocator.h"
#include "driver/model/arithmetic.h"

enum {
    ATTEMPTS = 3, /* at the full size: at once, and after each trim */
};

enum progress {
    SEARCH_GOES_ON,
    SEARCH_FOUND,
    SEARCH_FAILED,
    SEARCH_DIFFERS,
    SEARCH_UNDECIDED,
};

struct replay {
    const struct cache *cache;
    struct scratch_rules rules;
    struct dispatch_shape shape;
    bool may_reduce;
    struct block *blocks;
    size_t count;
    size_t next_change;

    /* What the request has, or is after. */
    uint64_t base, bytes;
    bool is_use_once, is_from_top;
    bool has_marked;
    struct error expected; /* where the record differs */
};

void search_begin(struct cache *cache, uint64_t given_up)
{
    struct search *search = &cache->search;
    search->is_exact = cache->rules && cache->knows_holders && !cache->releasers &&
                       cache->open_requests == 1 && search->knows_limit;
    search->given_up = given_up;
    search->change_count = search->block_count = 0;
    for (size_t i = 0; search->is_exact && i < cache->count; i++) {
        const struct block *block = &cache->blocks[i];
        *ARRAY_APPEND(search->blocks, search->block_count) = *block;
        search->is_exact = block->kind != BLOCK_OF_UNKNOWN_KIND && !block->is_leaving &&
                           (block->base | cache->rules->reserve_bytes) % PAGE_BYTES == 0;
    }
}

void search_take_change(struct search *search, const struct timeline_block *change)
{
    search->is_exact &= change->requested;
    if (search->is_exact)
        *ARRAY_APPEND(search->changes, search->change_count) = *change;
}

void search_take_limit(struct search *search, const struct timeline_limit *limit, bool ends)
{
    if (limit->status != 0 || !limit->start_line)
        return;
    search->is_exact = search->knows_limit = false;
    if (!ends) {
        search->limit_changes_overlap = search->limit_changes_open++ > 0;
    } else if (--search->limit_changes_open == 0 && !search->limit_changes_overlap) {
        search->limit = limit->bytes;
        search->knows_limit = true;
    }
}

static bool is_cached(const struct block *block)
{
    return block->holder == TIMELINE_NONE && block->kind != BLOCK_RESERVE;
}

static const struct timeline_block *next_change(const struct replay *replay)
{
    const struct search *search = &replay->cache->search;
    return replay->next_change < search->change_count ? &search->changes[replay->next_change]
                                                      : NULL;
}

/* Takes the next change if it unmaps a cached block, and that at `base` unless it is 0. */
static bool take_unmapping(struct replay *replay, uint64_t base)
{
    const struct timeline_block *change = next_change(replay);
    for (size_t i = 0; change && change->change == BLOCK_UNMAPPED && i < replay->count; i++) {
        struct block *block = &replay->blocks[i];
        if (block->base != change->base || !is_cached(block) || (base && block->base != base))
            continue;
        memmove(block, block + 1, (--replay->count - i) * sizeof *block);
        replay->next_change++;
        return true;
    }
    return false;
}

static enum progress trim(struct replay *replay)
{
    while (take_unmapping(replay, 0)) {
    }
    for (size_t i = 0; i < replay->count; i++) {
        if (is_cached(&replay->blocks[i])) {
            error_set(&replay->expected, "to unmap an idle block of %s",
                      size_format(replay->blocks[i].bytes).text);
            return SEARCH_DIFFERS;
        }
    }
    return SEARCH_GOES_ON;
}

/* Among idle blocks of one size the runtime goes by their age, which makes no difference here. */
static enum progress look_in_cache(struct replay *replay, const struct block *taken)
{
    const struct block *best = NULL;
    for (const struct block *block = replay->blocks; block < replay->blocks + replay->count;
         block++) {
        if (is_cached(block) && cache_block_serves(block, replay->is_use_once, replay->bytes) &&
            (!best || block->bytes < best->bytes ||
             (block->bytes == best->bytes && taken && block->base == taken->base)))
            best = block;
    }
    replay->base = best ? best->base : 0;
    return best ? SEARCH_FOUND : SEARCH_GOES_ON;
}

/* Asks the pool, and then the driver. `base` stays 0 if the pool has no room. */
static enum progress attempt(struct replay *replay)
{
    const struct timeline_pool *pool = &replay->cache->agent->pool;
    const struct free_places places =
        cache_free_places(pool, replay->blocks, replay->count, replay->bytes);
    replay->base = replay->is_from_top ? places.highest : places.lowest;
    if (!replay->base)
        return SEARCH_GOES_ON;
    /* Whether the thunk or the driver minds such an address depends on their versions. */
    if (replay->base % PAGE_BYTES)
        return SEARCH_UNDECIDED;
    const struct timeline_block *change = next_change(replay);
    if (!change || change->change == BLOCK_UNMAPPED || change->base != replay->base ||
        change->bytes != replay->bytes) {
        error_set(&replay->expected, "to map %s, %s into the pool", size_format(replay->bytes).text,
                  size_format(replay->base - pool->base).text);
        return SEARCH_DIFFERS;
    }
    replay->next_change++;
    return change->change == BLOCK_MAPPED ? SEARCH_FOUND : SEARCH_GOES_ON;
}

/* A block that lands above one that was cut from the top is not retained. False if not known. */
static bool settle_use(struct replay *replay)
{
    bool may_be_above = false;
    for (size_t i = 0; i < replay->count && replay->blocks[i].base < replay->base; i++) {
        replay->is_use_once |= replay->blocks[i].origin == ORIGIN_TOP;
        may_be_above |= replay->blocks[i].origin == ORIGIN_UNKNOWN;
    }
    return replay->is_use_once || !may_be_above;
}

static enum progress try_full_size(struct replay *replay)
{
    const bool is_use_once = replay->is_use_once;
    enum progress progress = SEARCH_GOES_ON;
    for (unsigned i = 0; i < ATTEMPTS && progress == SEARCH_GOES_ON; i++) {
        replay->is_use_once = is_use_once;
        progress = attempt(replay);
        if (progress != SEARCH_DIFFERS && !settle_use(replay))
            return SEARCH_UNDECIDED;
        replay->has_marked |= progress == SEARCH_GOES_ON && i > 0;
        if (progress == SEARCH_GOES_ON)
            progress = trim(replay);
    }
    return progress;
}

static enum progress try_reserve(struct replay *replay)
{
    for (size_t i = 0; i < replay->count; i++) {
        const struct block *block = &replay->blocks[i];
        if (block->kind == BLOCK_RESERVE && block->holder == TIMELINE_NONE &&
            block->bytes >= replay->bytes) {
            replay->base = block->base;
            return SEARCH_FOUND;
        }
    }
    return SEARCH_GOES_ON;
}

static enum progress reduce(struct replay *replay)
{
    /* The runtime means to wait for use-once scratch. The audit judges what comes of that. */
    for (size_t i = 0; i < replay->count; i++) {
        if (replay->blocks[i].kind == BLOCK_FOR_USE_ONCE)
            return SEARCH_UNDECIDED;
    }
    const uint64_t wanted = replay->bytes;
    uint64_t room = replay->may_reduce ? replay->rules.pool_bytes : 0;
    replay->is_use_once = replay->is_from_top = true;
    while ((replay->bytes = allocator_reduce(&replay->rules, &replay->shape, wanted, room))) {
        const enum progress progress = attempt(replay);
        if (progress != SEARCH_GOES_ON)
            return progress;
        room = replay->bytes - 1;
    }
    replay->bytes = wanted;
    return SEARCH_FAILED;
}

static enum progress seek(struct replay *replay, const struct block *taken)
{
    uint64_t held = 0;
    for (size_t i = 0; i < replay->count; i++)
        held += replay->blocks[i].holder == TIMELINE_NONE ? 0 : replay->blocks[i].bytes;
    const struct scratch_demand demand = sizing_demand(&replay->rules, &replay->shape);
    replay->is_use_once = replay->is_from_top = !allocator_retains(&replay->rules, &demand, held);
    replay->bytes = replay->is_use_once ? demand.use_once_bytes : demand.retained_bytes;

    enum progress progress = look_in_cache(replay, taken);
    if (progress == SEARCH_GOES_ON)
        progress = try_full_size(replay);
    if (progress == SEARCH_GOES_ON)
        progress = try_reserve(replay);
    return progress == SEARCH_GOES_ON ? reduce(replay) : progress;
}

static enum progress compare_outcome(struct replay *replay, enum progress progress,
                                     const struct timeline_operation *request,
                                     const struct block *taken)
{
    const bool is_same = !next_change(replay) && request->bytes == replay->bytes &&
                         (progress == SEARCH_FAILED ? !taken
                                                    : taken && taken->base == replay->base &&
                                                          request->use_once == replay->is_use_once);
    if (is_same || progress == SEARCH_DIFFERS || progress == SEARCH_UNDECIDED)
        return progress;
    if (progress == SEARCH_FAILED)
        error_set(&replay->expected, "to give up on %s", size_format(replay->bytes).text);
    else
        error_set(&replay->expected, "to stop at %s of %s scratch, %s into the pool",
                  size_format(replay->bytes).text, replay->is_use_once ? "use-once" : "retained",
                  size_format(replay->base - replay->cache->agent->pool.base).text);
    return SEARCH_DIFFERS;
}

/* `was_marked`: what the queue held went back to the driver, and not into the cache. */
static enum progress run(struct replay *replay, const struct timeline_operation *request,
                         const struct block *taken, bool was_marked)
{
    const struct search *search = &replay->cache->search;
    replay->count = search->block_count;
    replay->next_change = 0;
    replay->has_marked = false;
    for (size_t i = 0; i < replay->count; i++)
        replay->blocks[i] = search->blocks[i];
    if (was_marked && !take_unmapping(replay, search->given_up)) {
        error_set(&replay->expected, "to unmap the marked block that the queue held");
        return SEARCH_DIFFERS;
    }
    return compare_outcome(replay, seek(replay, taken), request, taken);
}

static const struct block *block_before(const struct search *search, uint64_t base)
{
    for (size_t i = 0; i < search->block_count; i++) {
        if (search->blocks[i].base == base)
            return &search->blocks[i];
    }
    return NULL;
}

static void learn(struct cache *cache, const struct replay *replay, const struct block *taken)
{
    const struct search *search = &cache->search;
    const struct timeline_block *last =
        search->change_count ? &search->changes[search->change_count - 1] : NULL;
    for (struct block *block = cache->blocks; block < cache->blocks + cache->count; block++) {
        const struct block *before = block_before(search, block->base);
        if (block == taken && last && last->change == BLOCK_MAPPED)
            block->origin = replay->is_from_top ? ORIGIN_TOP : ORIGIN_BOTTOM;
        if (block->holder == TIMELINE_NONE || block->kind == BLOCK_RESERVE)
            block->mark = TRIM_UNMARKED;
        else if (before)
            block->mark = replay->has_marked ? TRIM_MARKED : before->mark;
    }
}

static bool can_be_repeated(const struct cache *cache, const struct timeline_operation *request)
{
    const struct timeline *timeline = cache->trial->timeline;
    if (!cache->search.is_exact || !cache->knows_holders || cache->is_spoilt ||
        request->dispatch == TIMELINE_NONE || timeline->queues[request->queue].limit_was_changing)
        return false;
    const struct dispatch_shape shape =
        timeline_dispatch_shape(&timeline->dispatches[request->dispatch]);
    const size_t launch = trial_launch_of_dispatch(cache->trial, request->dispatch);
    return shape.frame && launch != NO_LAUNCH && !cache->trial->launch_has_finding[launch] &&
           sizing_native_wave_bytes(cache->rules, &shape) <= cache->rules->max_wave_bytes;
}

void search_check(struct cache *cache, const struct timeline_operation *request,
                  const struct block *taken)
{
    /* A block that is too small, or is another's, has a finding of its own. */
    if (!can_be_repeated(cache, request) ||
        (taken && (taken->holder != TIMELINE_NONE || taken->bytes < request->bytes)))
        return;
    const struct timeline *timeline = cache->trial->timeline;
    const struct search *search = &cache->search;
    struct replay replay = {
        .cache = cache,
        .rules = *cache->rules,
        .shape = timeline_dispatch_shape(&timeline->dispatches[request->dispatch]),
        .may_reduce = cache->rules->may_reduce && !timeline->queues[request->queue].cooperative,
        .blocks = memory_zeroed(search->block_count, sizeof *replay.blocks),
    };
    replay.rules.use_once_limit = search->limit;
    const struct block *own = block_before(search, search->given_up);
    const enum trim_mark mark = own && own->kind != BLOCK_RESERVE ? own->mark : TRIM_UNMARKED;
    enum progress progress = run(&replay, request, taken, mark != TRIM_UNMARKED);
    if (progress == SEARCH_DIFFERS && mark == TRIM_MAYBE_MARKED)
        progress = run(&replay, request, taken, false);

    if (progress == SEARCH_DIFFERS) {
        struct finding *finding = trial_find(
            cache->trial, SYMPTOM_WRONG_SEARCH,
            trial_launch_of_dispatch(cache->trial, request->dispatch),
            "the request did not seek its block as %s does, from call %zu of the driver on",
            cache->trial->policy->name, replay.next_change + 1);
        finding_expected(finding, "%s", replay.expected.message);
    } else if (progress != SEARCH_UNDECIDED) {
        learn(cache, &replay, taken);
    }
    free(replay.blocks);
}

void search_free(struct search *search)
{
    free(search->blocks);
    free(search->changes);
}
