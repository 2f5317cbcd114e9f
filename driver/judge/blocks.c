/* SPDX-License-Identifier: MIT */
/* Follows which queue holds which block of the pool, from events and the queues' own fields. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/memory.h"
#include "driver/judge/cache.h"
#include "driver/judge/checks.h"
#include "driver/judge/registers.h"
#include "driver/model/arithmetic.h"

enum {
    INITIAL_WAVE_WIDTH = 64
};

struct tenant {
    uint64_t base;       /* of what it holds, or 0 */
    unsigned operations; /* that are open, not counting those inside another */
    /* Two threads have been at work on it since it was last quiet, so its fields may be torn. */
    bool is_contested;
    bool has_released; /* and has not asked since */
    bool has_stopped;
    bool holds_use_once;
    bool is_empty; /* it was seen at rest with no scratch, and nothing has happened to it since */
};

struct estate {
    struct trial *trial;
    const struct timeline *timeline;
    struct cache *caches;   /* by agent */
    struct tenant *tenants; /* by queue */
};

static struct cache *cache_of(const struct estate *estate, uint32_t queue)
{
    return &estate->caches[estate->timeline->queues[queue].agent];
}

static struct block *block_of(const struct estate *estate, uint32_t queue)
{
    struct block *block = cache_block_at(cache_of(estate, queue), estate->tenants[queue].base);
    return block && block->holder == queue ? block : NULL;
}

static void begin_leaving(const struct estate *estate, uint32_t queue)
{
    struct block *block = block_of(estate, queue);
    if (block)
        block->is_leaving = true;
}

static void vacate(const struct estate *estate, uint32_t queue, uint32_t line)
{
    struct block *block = block_of(estate, queue);
    estate->tenants[queue].base = 0;
    if (!block)
        return;
    block->holder = TIMELINE_NONE;
    block->is_leaving = false;
    block->since = line;
}

static void occupy(const struct estate *estate, const struct timeline_program *program,
                   uint64_t bytes, size_t launch)
{
    const struct cache *cache = cache_of(estate, program->queue);
    struct block *block = cache_block_at(cache, program->base);
    const uint32_t id = estate->timeline->queues[program->queue].id;
    const uint64_t mapped = block ? block->base + block->bytes - program->base : 0;
    if (mapped < bytes)
        finding_compare(trial_find(estate->trial, SYMPTOM_BINDING_UNMAPPED, launch,
                                   "queue %u's scratch at 0x%" PRIx64 " is not all mapped", id,
                                   program->base),
                        bytes, mapped, "bytes");
    if (!block)
        return;
    if (block->holder != TIMELINE_NONE && block->holder != program->queue && !block->is_leaving)
        trial_find(estate->trial, SYMPTOM_BINDINGS_OVERLAP, launch,
                   "queue %u was given the block that queue %u holds", id,
                   estate->timeline->queues[block->holder].id);
    block->holder = program->queue;
    block->is_leaving = false;
    estate->tenants[program->queue].base = program->base;
}

static void take_grant(const struct estate *estate, const struct timeline_program *program,
                       const struct timeline_operation *request)
{
    struct cache *cache = cache_of(estate, program->queue);
    if (request->failed) {
        estate->tenants[program->queue].has_stopped = true;
        cache_check_answer(cache, request, NULL);
        return;
    }
    estate->tenants[program->queue].holds_use_once = request->use_once;
    /* An empty grant is the audit's to report. */
    if (request->bytes)
        registers_check(estate->trial, program, request);
    if (!cache->is_watched && request->bytes) {
        trial_note(estate->trial,
                   "the driver was not seen to map scratch, so its memory was not judged");
        return;
    }
    const struct block *block = cache_block_at(cache, program->base);
    if (block && request->bytes)
        cache_check_answer(cache, request, block);
    occupy(estate, program, request->bytes,
           trial_launch_of_dispatch(estate->trial, request->dispatch));
}

/* ROCr's own flaw leaves such a queue with no bytes at all, unless all scratch is retained. */
static void check_initial_size(const struct estate *estate, const struct timeline_program *program)
{
    const struct timeline_queue *queue = &estate->timeline->queues[program->queue];
    const struct gpu_geometry *gpu = &estate->timeline->agents[queue->agent].geometry;
    const uint64_t slots = (uint64_t)gpu->cus * gpu->slots_per_cu;
    const uint64_t bytes = saturating_multiply(slots, (uint64_t)queue->frame * INITIAL_WAVE_WIDTH);
    const uint32_t xcc_bytes = (uint32_t)(round_up(bytes, PAGE_BYTES) / larger(gpu->xccs, 1));
    const struct scratch_rules *rules = cache_of(estate, program->queue)->rules;
    const bool is_owed = program->tmpring_size || (rules && rules->always_retain);
    if (is_owed && program->descriptor[2] != xcc_bytes)
        finding_compare(trial_find(estate->trial, SYMPTOM_WRONG_SIZE, NO_LAUNCH,
                                   "queue %u was created with another amount of scratch than a "
                                   "frame of %u bytes in every slot",
                                   queue->id, queue->frame),
                        xcc_bytes, program->descriptor[2], "bytes for each XCC");
}

/* The fields of a queue on which nothing is going on. */
static void take_resting(const struct estate *estate, const struct timeline_program *program)
{
    struct tenant *tenant = &estate->tenants[program->queue];
    const uint32_t agent = estate->timeline->queues[program->queue].agent;
    tenant->is_empty = !program->tmpring_size && !program->lane_bytes && !program->base &&
                       !program->descriptor[0] && !program->descriptor[2];
    if (tenant->has_released && !tenant->is_empty) {
        trial_find(estate->trial, SYMPTOM_BINDING_NOT_CLEARED, NO_LAUNCH,
                   "queue %u is still programmed with the scratch that it gave up",
                   estate->timeline->queues[program->queue].id);
        return;
    }
    if (tenant->has_released || (program->base && program->base == tenant->base))
        return;
    vacate(estate, program->queue, program->line);
    if (program->tmpring_size && !estate->timeline->queues[program->queue].frame)
        registers_check(estate->trial, program, NULL);
    if (program->base && estate->caches[agent].is_watched)
        occupy(estate, program, registers_reach(&estate->timeline->agents[agent].geometry, program),
               NO_LAUNCH);
}

static void take_program(const struct estate *estate, const struct timeline_program *program)
{
    const struct tenant *tenant = &estate->tenants[program->queue];
    if (tenant->is_contested || tenant->has_stopped)
        return;
    if (program->operation == TIMELINE_NONE) {
        if (program->is_initial) {
            check_initial_size(estate, program);
            registers_check_initial(estate->trial, program);
            cache_check_reserve(cache_of(estate, program->queue), program->driver_free_bytes);
        }
        if (!tenant->operations)
            take_resting(estate, program);
        return;
    }
    const struct timeline_operation *operation = &estate->timeline->operations[program->operation];
    if (program->restarted_early)
        trial_find(estate->trial, SYMPTOM_RESTARTED_EARLY,
                   trial_launch_of_dispatch(estate->trial, operation->dispatch),
                   "the runtime restarted queue %u before it had finished with its scratch fields",
                   estate->timeline->queues[program->queue].id);
    if (operation->kind == OPERATION_ALLOC && operation->end_line && !operation->alternate)
        take_grant(estate, program, operation);
}

static void lose_track(const struct estate *estate, uint32_t queue, uint32_t line)
{
    vacate(estate, queue, line);
    estate->tenants[queue].has_released = false;
    cache_of(estate, queue)->knows_holders = false;
    cache_allow_marks(cache_of(estate, queue));
}

static void start_reclaim(const struct estate *estate, const struct timeline_operation *reclaim)
{
    const struct tenant *tenant = &estate->tenants[reclaim->queue];
    struct cache *cache = cache_of(estate, reclaim->queue);
    cache->releasers++;
    cache->search.is_exact = false;
    cache->is_spoilt |= tenant->holds_use_once;
    if (tenant->is_empty && !reclaim->alternate)
        trial_find(estate->trial, SYMPTOM_UNEXPECTED_RECLAIM, NO_LAUNCH,
                   "a reclaim began on queue %u, which held no scratch",
                   estate->timeline->queues[reclaim->queue].id);
}

static void start_operation(const struct estate *estate, const struct timeline_operation *operation)
{
    struct tenant *tenant = &estate->tenants[operation->queue];
    struct cache *cache = cache_of(estate, operation->queue);
    if (operation->parent != TIMELINE_NONE)
        return;
    if (operation->kind == OPERATION_RECLAIM)
        start_reclaim(estate, operation);
    else
        cache->is_still = false;
    tenant->is_empty = false;
    tenant->is_contested |= tenant->operations++ > 0;
    cache->is_spoilt |= tenant->is_contested;
    if (tenant->is_contested || !operation->end_line)
        lose_track(estate, operation->queue, operation->start_line);
    if (operation->kind != OPERATION_ALLOC) {
        begin_leaving(estate, operation->queue);
        return;
    }
    /* A request gives up what its queue holds before it looks for memory. */
    cache->open_requests++;
    cache->knows_holders &= !cache->unseen_requests;
    cache->attempts = (struct attempts){.met_release = cache->releasers != 0};
    tenant->has_released = false;
    const uint64_t given_up = tenant->base;
    if (!operation->alternate)
        vacate(estate, operation->queue, operation->start_line);
    search_begin(cache, given_up);
}

static void end_operation(const struct estate *estate, const struct timeline_operation *operation)
{
    struct tenant *tenant = &estate->tenants[operation->queue];
    struct cache *cache = cache_of(estate, operation->queue);
    if (operation->parent != TIMELINE_NONE || !operation->start_line)
        return;
    cache->releasers -= operation->kind == OPERATION_RECLAIM;
    cache->open_requests -= operation->kind == OPERATION_ALLOC;
    /* The answers to a queue that has stopped are not followed, but it can go on asking. */
    if (operation->failed)
        cache_allow_marks(cache);
    if (operation->kind != OPERATION_ALLOC && !operation->alternate && !tenant->is_contested) {
        vacate(estate, operation->queue, operation->end_line);
        tenant->has_released = true;
        tenant->holds_use_once = false;
        if (!cache->open_requests)
            cache_check_marks(cache);
    }
    tenant->is_contested &= --tenant->operations > 0;
}

static bool is_failed_allocation(const struct timeline_problem *problem)
{
    return problem->kind == PROBLEM_CALL_FAILED &&
           strcmp(problem->name, "hsa_amd_memory_pool_allocate") == 0;
}

/* A queue that is created with a frame looks for memory with no event, even if that fails. */
static bool searches_unseen(const struct timeline *timeline, struct timeline_moment moment)
{
    if (moment.kind == MOMENT_QUEUE_CREATED)
        return timeline->queues[moment.item].frame;
    return moment.kind == MOMENT_PROBLEM &&
           timeline->problems[moment.item].kind == PROBLEM_CALL_FAILED &&
           !is_failed_allocation(&timeline->problems[moment.item]);
}

static void take_census(const struct estate *estate, const struct timeline_census *census)
{
    const struct timeline *timeline = estate->timeline;
    struct cache *cache = &estate->caches[census->agent];
    if (census->has_hole)
        trial_find(
            cache->trial, SYMPTOM_POOL_NOT_RESERVED, NO_LAUNCH,
            "the scratch pool has a hole, where other memory can be mapped and then overwritten");
    if (cache->open_requests || cache->releasers || cache->is_opaque)
        return;
    cache->is_still = true;
    if (census->has_bytes && cache->is_watched)
        cache_check_census(cache, census);
    cache->knows_holders = timeline->processes[cache->agent->process].has_events;
    /* Without events, nothing tells when the holders let go. */
    for (size_t i = 0; !cache->knows_holders && i < cache->count; i++) {
        if (cache->blocks[i].holder != TIMELINE_NONE)
            vacate(estate, cache->blocks[i].holder, 0);
    }
}

/* Until its queue exists, nothing shows which blocks it has marked or taken. */
static void take_seeking(const struct estate *estate, uint32_t process, bool starts)
{
    for (size_t i = 0; i < estate->timeline->agent_count; i++) {
        struct cache *cache = &estate->caches[i];
        if (cache->agent->process != process)
            continue;
        cache->knows_holders &= !cache->open_requests;
        cache->is_still = false;
        cache->unseen_requests += starts ? 1 : -1;
    }
}

static void take_problem(const struct estate *estate, const struct timeline_problem *problem)
{
    if (!is_failed_allocation(problem) || problem->status != QUEUE_STATUS_OUT_OF_RESOURCES)
        return;
    for (size_t i = 0; i < estate->timeline->agent_count; i++) {
        const struct cache *cache = &estate->caches[i];
        if (cache->rules && cache->agent->process == problem->process && !cache->is_spoilt)
            cache_check_emptied(cache);
    }
}

static void take_limit(const struct estate *estate, const struct timeline_limit *limit, bool ends)
{
    if (limit->agent == TIMELINE_NONE)
        return;
    estate->caches[limit->agent].is_still = false;
    search_take_limit(&estate->caches[limit->agent].search, limit, ends);
}

static void check_stopped(struct trial *trial, const struct timeline_queue *queue)
{
    if (queue->stayed_on_gpu)
        trial_find(trial, SYMPTOM_QUEUE_NOT_STOPPED, NO_LAUNCH,
                   "queue %u stayed on the GPU after %s", queue->id,
                   queue->error == TIMELINE_NONE ? "it was destroyed" : "its request was refused");
    else if (queue->freed_on_gpu)
        trial_find(trial, SYMPTOM_RELEASED_IN_USE, NO_LAUNCH,
                   "queue %u gave back its scratch before it was taken off the GPU", queue->id);
}

static void take_moment(const struct estate *estate, struct timeline_moment moment)
{
    const struct timeline *timeline = estate->timeline;
    if (moment.kind == MOMENT_PROGRAM) {
        const struct timeline_program program = timeline_program(timeline, moment.item);
        take_program(estate, &program);
    } else if (moment.kind == MOMENT_OPERATION_START) {
        start_operation(estate, &timeline->operations[moment.item]);
    } else if (moment.kind == MOMENT_OPERATION_END) {
        end_operation(estate, &timeline->operations[moment.item]);
    } else if (moment.kind == MOMENT_BLOCK) {
        const struct timeline_block *change = &timeline->blocks[moment.item];
        cache_take_change(&estate->caches[change->agent], change);
    } else if (moment.kind == MOMENT_CENSUS) {
        take_census(estate, &timeline->censuses[moment.item]);
    } else if (moment.kind == MOMENT_SEEKING_START || moment.kind == MOMENT_SEEKING_END) {
        take_seeking(estate, moment.item, moment.kind == MOMENT_SEEKING_START);
    } else if (searches_unseen(timeline, moment)) {
        for (size_t i = 0; i < timeline->agent_count; i++)
            cache_allow_marks(&estate->caches[i]);
    } else if (moment.kind == MOMENT_PROBLEM) {
        take_problem(estate, &timeline->problems[moment.item]);
    } else if (moment.kind == MOMENT_LIMIT_START || moment.kind == MOMENT_LIMIT_END) {
        take_limit(estate, &timeline->limits[moment.item], moment.kind == MOMENT_LIMIT_END);
    } else if (moment.kind == MOMENT_QUEUE_CLOSING) {
        struct cache *cache = cache_of(estate, moment.item);
        cache->releasers++;
        cache->is_still = cache->search.is_exact = false;
        begin_leaving(estate, moment.item);
    } else if (moment.kind == MOMENT_QUEUE_DESTROYED) {
        struct cache *cache = cache_of(estate, moment.item);
        cache->releasers -= cache->releasers > 0;
        vacate(estate, moment.item, timeline->queues[moment.item].destroyed_line);
        if (!cache->open_requests)
            cache_check_marks(cache);
    }
}

static void survey(const struct estate *estate)
{
    const struct timeline *timeline = estate->timeline;
    const struct timeline_agent *under_test = agent_under_test(timeline);
    for (size_t i = 0; i < timeline->agent_count; i++) {
        const struct timeline_agent *agent = &timeline->agents[i];
        const bool has_rules = estate->trial->has_rules && agent->ordinal == under_test->ordinal;
        estate->caches[i] = (struct cache){
            .trial = estate->trial,
            .agent = agent,
            .rules = has_rules ? &estate->trial->rules : NULL,
            .is_spoilt = timeline->stray_event_count != 0,
            .search = {.limit = estate->trial->rules.use_once_limit, .knows_limit = true},
        };
    }
    for (size_t i = 0; i < timeline->block_count; i++)
        estate->caches[timeline->blocks[i].agent].is_watched = true;
    for (uint32_t i = 0; i < timeline->queue_count; i++) {
        cache_of(estate, i)->is_opaque |= timeline->queues[i].intercepted;
        cache_of(estate, i)->has_queues = true;
    }
    for (size_t i = 0; i < timeline->operation_count; i++)
        cache_of(estate, timeline->operations[i].queue)->is_opaque |=
            timeline->operations[i].alternate;
}

void blocks_check(struct trial *trial)
{
    const struct timeline *timeline = trial->timeline;
    const struct estate estate = {
        .trial = trial,
        .timeline = timeline,
        .caches = memory_zeroed(timeline->agent_count, sizeof *estate.caches),
        .tenants = memory_zeroed(timeline->queue_count, sizeof *estate.tenants),
    };
    survey(&estate);
    for (size_t i = 0; trial_walk(trial, i); i++)
        take_moment(&estate, timeline->moments[i]);
    for (size_t i = 0; i < timeline->queue_count; i++)
        check_stopped(trial, &timeline->queues[i]);
    for (size_t i = 0; i < timeline->agent_count; i++) {
        if (timeline->agents[i].pool.line)
            cache_check_pool(&estate.caches[i]);
        free(estate.caches[i].blocks);
        search_free(&estate.caches[i].search);
    }
    free(estate.caches);
    free(estate.tenants);
}
