/* SPDX-License-Identifier: MIT */
#include "driver/model/allocator.h"

#include "driver/model/arithmetic.h"

enum {
    ALTERNATE_LIMIT_DIVISOR = 4,
};

/* Occupancy is lowered in whole waves per compute unit. */
struct occupancy_steps {
    uint64_t bytes_per_step;
    uint64_t first;
    uint64_t waves_per_group;
    uint64_t fine_step; /* below one group per compute unit; 0 if there is no going below */
};

static struct occupancy_steps occupancy_steps(const struct scratch_rules *rules,
                                              const struct dispatch_shape *shape,
                                              uint64_t waves_per_group, uint64_t wanted_bytes)
{
    const struct gpu_geometry *gpu = &rules->gpu;
    uint64_t bytes_per_step = saturating_multiply(sizing_native_wave_bytes(rules, shape), gpu->cus);
    uint64_t engines_per_xcc = gpu->engines / gpu->xccs;
    bool divides = engines_per_xcc < waves_per_group && waves_per_group % engines_per_xcc == 0;
    return (struct occupancy_steps){
        .bytes_per_step = bytes_per_step,
        .first = round_up(wanted_bytes / bytes_per_step, waves_per_group),
        .waves_per_group = waves_per_group,
        .fine_step = divides ? engines_per_xcc : 0,
    };
}

/* The first size that lowering the occupancy tries within `room`, or 0 if it gives up. */
static uint64_t reduced_size(const struct occupancy_steps *steps, uint64_t room)
{
    uint64_t most = smaller(steps->first, room / steps->bytes_per_step);
    uint64_t waves = round_down(most, steps->waves_per_group);
    if (waves == 0 && steps->fine_step)
        waves = round_down(most, steps->fine_step);
    return waves * steps->bytes_per_step;
}

uint64_t allocator_reduce(const struct scratch_rules *rules, const struct dispatch_shape *shape,
                          uint64_t wanted, uint64_t room)
{
    const struct occupancy_steps steps =
        occupancy_steps(rules, shape, sizing_demand(rules, shape).waves_per_group, wanted);
    return reduced_size(&steps, room);
}

static uint64_t work_items(const struct dispatch_shape *shape, size_t axis)
{
    return saturating_multiply(shape->groups[axis], shape->block[axis]);
}

static bool is_wide_enough(const struct scratch_rules *rules, const struct scratch_binding *binding,
                           const struct dispatch_shape *shape)
{
    return binding->bytes && sizing_demand(rules, shape).wave_bytes <=
                                 sizing_demand(rules, &binding->shape).wave_bytes;
}

bool allocator_fits(const struct scratch_rules *rules, const struct queue_scratch *queue,
                    const struct dispatch_shape *shape)
{
    if (is_wide_enough(rules, &queue->main, shape))
        return true;
    for (size_t axis = 0; axis < 3; axis++) {
        if (work_items(shape, axis) > work_items(&queue->alternate.shape, axis))
            return false;
    }
    return is_wide_enough(rules, &queue->alternate, shape);
}

/* Why main scratch is retained or not, while `held` bytes are bound elsewhere. */
static enum path_cause main_cause(const struct scratch_rules *rules,
                                  const struct scratch_demand *demand, uint64_t held)
{
    uint64_t whole_device = saturating_multiply(demand->wave_bytes, geometry_slots(&rules->gpu));
    if (rules->always_retain)
        return CAUSE_RECLAIM_OFF;
    if (whole_device > rules->use_once_limit)
        return CAUSE_OVER_LIMIT;
    if (rules->limits_pool_share &&
        saturating_add(whole_device, held) > rules->pool_bytes / POOL_SHARE_DIVISOR)
        return CAUSE_OVER_POOL_SHARE;
    return CAUSE_WITHIN_LIMIT;
}

static enum scratch_path main_path(enum path_cause cause)
{
    return cause == CAUSE_OVER_LIMIT || cause == CAUSE_OVER_POOL_SHARE ? PATH_USE_ONCE
                                                                       : PATH_PRIMARY;
}

bool allocator_retains(const struct scratch_rules *rules, const struct scratch_demand *demand,
                       uint64_t held)
{
    return main_path(main_cause(rules, demand, held)) == PATH_PRIMARY;
}

static uint64_t full_size(const struct scratch_demand *demand, enum scratch_path path)
{
    return path == PATH_PRIMARY ? demand->retained_bytes : demand->use_once_bytes;
}

static bool suits_alternate(const struct scratch_rules *rules, const struct scratch_demand *demand)
{
    return rules->alternate && demand->slots < geometry_slots(&rules->gpu) &&
           saturating_multiply(demand->wave_bytes, demand->slots) <
               rules->use_once_limit / ALTERNATE_LIMIT_DIVISOR;
}

/* A gap that the pool is sure to have, wherever the blocks in use lie. */
static uint64_t surest_gap(const struct scratch_rules *rules, const struct request_context *context)
{
    uint64_t reserve = rules->reserve_bytes <= rules->pool_bytes ? rules->reserve_bytes : 0;
    uint64_t unused = saturating_subtract(rules->pool_bytes - reserve, context->others_hold_most);
    return unused / (context->other_bindings + 1);
}

/* The usual outcome when the full size has no room in the pool or in memory. */
static void predict_overflow(const struct scratch_rules *rules,
                             const struct request_context *context,
                             const struct dispatch_shape *shape, struct prediction *prediction)
{
    uint64_t room = sizing_room(rules, context->others_hold_least);
    if (prediction->bound_bytes <= larger(room, sizing_usual_reserve(rules)))
        return;

    bool may_reduce = rules->may_reduce && !context->cooperative;
    prediction->bound_bytes =
        may_reduce ? allocator_reduce(rules, shape, prediction->bound_bytes, room) : 0;
    prediction->allowed |= PATH_BIT(prediction->bound_bytes ? PATH_REDUCED : PATH_REFUSED);
    prediction->path = prediction->bound_bytes ? path_of_use_once(prediction->bound_bytes,
                                                                  prediction->demand.wave_bytes,
                                                                  prediction->demand.slots)
                                               : PATH_REFUSED;
    prediction->cause = CAUSE_OVER_POOL;
}

static unsigned main_outcomes(const struct scratch_rules *rules,
                              const struct request_context *context,
                              const struct dispatch_shape *shape,
                              const struct scratch_demand *demand, enum scratch_path path)
{
    uint64_t bytes = full_size(demand, path);
    uint64_t gap = context->memory_may_be_short ? 0 : surest_gap(rules, context);
    unsigned outcomes = bytes <= rules->pool_bytes ? PATH_BIT(path) : 0;
    if (bytes <= gap)
        return outcomes;

    bool may_reduce = rules->may_reduce && !context->cooperative;
    if (may_reduce && allocator_reduce(rules, shape, bytes, rules->pool_bytes))
        outcomes |= PATH_BIT(PATH_REDUCED);
    /* While another block is in use, the runtime may give up without lowering the occupancy. */
    if (!may_reduce || !allocator_reduce(rules, shape, bytes, gap) || context->other_bindings)
        outcomes |= PATH_BIT(PATH_REFUSED);
    return outcomes;
}

static void predict_main(const struct scratch_rules *rules, const struct request_context *context,
                         const struct dispatch_shape *shape, struct prediction *prediction)
{
    const struct scratch_demand *demand = &prediction->demand;
    enum scratch_path when_busiest =
        main_path(main_cause(rules, demand, context->others_hold_most));

    prediction->cause = main_cause(rules, demand, context->others_hold_least);
    prediction->path = main_path(prediction->cause);
    prediction->bound_bytes = full_size(demand, prediction->path);
    prediction->allowed = main_outcomes(rules, context, shape, demand, prediction->path) |
                          main_outcomes(rules, context, shape, demand, when_busiest);
    if (prediction->path == PATH_PRIMARY && context->pool_may_be_crowded && !rules->always_retain) {
        prediction->whole_device_use_once = true;
        prediction->allowed |= PATH_BIT(PATH_USE_ONCE);
    }
    predict_overflow(rules, context, shape, prediction);
}

static void predict_grant(const struct scratch_rules *rules, const struct queue_scratch *queue,
                          const struct request_context *others, const struct dispatch_shape *shape,
                          struct prediction *prediction)
{
    /* The queue gives up its main binding before it asks, but keeps its alternate one. */
    struct request_context context = *others;
    context.others_hold_least = saturating_add(context.others_hold_least, queue->alternate.bytes);
    context.others_hold_most = saturating_add(context.others_hold_most, queue->alternate.bytes);
    context.other_bindings += queue->alternate.bytes != 0;
    predict_main(rules, &context, shape, prediction);
    if (!suits_alternate(rules, &prediction->demand))
        return;

    context = *others;
    context.others_hold_most = saturating_add(context.others_hold_most, queue->main.bytes);
    context.other_bindings += queue->main.bytes != 0;
    uint64_t bytes = prediction->demand.use_once_bytes;
    if (bytes > rules->pool_bytes)
        return;
    if (!context.memory_may_be_short && bytes <= surest_gap(rules, &context))
        prediction->allowed = 0;
    prediction->path = PATH_ALTERNATE;
    prediction->cause = CAUSE_SMALL_GRID;
    prediction->bound_bytes = bytes;
}

static struct prediction certain(const struct scratch_rules *rules,
                                 const struct dispatch_shape *shape, enum scratch_path path,
                                 enum path_cause cause)
{
    return (struct prediction){path, cause, .allowed = PATH_BIT(path),
                               .demand = sizing_demand(rules, shape)};
}

struct prediction allocator_predict_request(const struct scratch_rules *rules,
                                            const struct queue_scratch *queue,
                                            const struct request_context *context,
                                            const struct dispatch_shape *shape)
{
    if (shape->frame == 0)
        return certain(rules, shape, PATH_NONE, CAUSE_NO_FRAME);
    if (sizing_native_wave_bytes(rules, shape) > rules->max_wave_bytes)
        return certain(rules, shape, PATH_REFUSED, CAUSE_OVER_WAVE_MAXIMUM);
    struct prediction prediction = {.demand = sizing_demand(rules, shape)};
    predict_grant(rules, queue, context, shape, &prediction);
    if (prediction.cause != CAUSE_OVER_POOL)
        prediction.allowed |= PATH_BIT(prediction.path);
    return prediction;
}

struct prediction allocator_predict(const struct scratch_rules *rules,
                                    const struct queue_scratch *queue,
                                    const struct request_context *context,
                                    const struct dispatch_shape *shape)
{
    return shape->frame && allocator_fits(rules, queue, shape)
               ? certain(rules, shape, PATH_REUSED, CAUSE_FITS_BINDING)
               : allocator_predict_request(rules, queue, context, shape);
}

struct prediction allocator_predict_first(const struct scratch_rules *rules,
                                          const struct dispatch_shape *shape)
{
    return allocator_predict(rules, &(struct queue_scratch){0}, &(struct request_context){0},
                             shape);
}

static bool is_reduced_size(const struct scratch_rules *rules, const struct prediction *prediction,
                            const struct dispatch_shape *shape, uint64_t bytes)
{
    const struct scratch_demand *demand = &prediction->demand;
    enum scratch_path wanted = main_path(main_cause(rules, demand, 0));
    struct occupancy_steps steps =
        occupancy_steps(rules, shape, demand->waves_per_group, full_size(demand, wanted));
    return bytes != 0 && reduced_size(&steps, bytes) == bytes;
}

/* A lowered occupancy can still hold a small grid, so either kind of size may be either path. */
static enum grant_check check_use_once(const struct scratch_rules *rules,
                                       const struct prediction *prediction,
                                       const struct dispatch_shape *shape, enum scratch_path path,
                                       uint64_t bytes)
{
    const struct scratch_demand *demand = &prediction->demand;
    const bool may_lower = prediction->allowed & PATH_BIT(PATH_REDUCED);
    if (may_lower && is_reduced_size(rules, prediction, shape, bytes))
        return GRANT_ALLOWED;
    if (!(prediction->allowed & PATH_BIT(PATH_USE_ONCE)))
        return may_lower && path == PATH_REDUCED ? GRANT_WRONG_SIZE : GRANT_WRONG_PATH;
    const bool is_full = bytes == demand->use_once_bytes ||
                         (prediction->whole_device_use_once && bytes == demand->retained_bytes);
    return is_full ? GRANT_ALLOWED : GRANT_WRONG_SIZE;
}

enum grant_check allocator_check_grant(const struct scratch_rules *rules,
                                       const struct prediction *prediction,
                                       const struct dispatch_shape *shape, enum scratch_path path,
                                       uint64_t bytes)
{
    if (path == PATH_USE_ONCE || path == PATH_REDUCED)
        return check_use_once(rules, prediction, shape, path, bytes);
    if (!(prediction->allowed & PATH_BIT(path)))
        return GRANT_WRONG_PATH;
    const bool binds = path == PATH_PRIMARY || path == PATH_ALTERNATE;
    return bytes == (binds ? full_size(&prediction->demand, path) : 0) ? GRANT_ALLOWED
                                                                       : GRANT_WRONG_SIZE;
}

struct prediction allocator_launch(const struct scratch_rules *rules, struct ledger *ledger,
                                   struct queue_scratch *queue, const struct dispatch_shape *shape,
                                   bool cooperative)
{
    /* A queue goes on to its next packet only once its use-once scratch is back. */
    ledger_return(ledger, queue);
    const struct ledger others = ledger_of_others(ledger, queue);
    const struct request_context context = {
        .others_hold_least = others.bytes,
        .others_hold_most = others.bytes,
        .other_bindings = others.bindings,
        .cooperative = cooperative,
    };
    const struct prediction prediction = allocator_predict(rules, queue, &context, shape);
    ledger_grant(ledger, queue, shape, prediction.path, prediction.bound_bytes);
    return prediction;
}

void allocator_reclaim(const struct scratch_rules *rules, struct ledger *ledger,
                       struct queue_scratch *queue, uint64_t limit)
{
    if (!rules->async_reclaim)
        return;
    if (queue->main.bytes > limit)
        ledger_release_main(ledger, queue);
    if (queue->alternate.bytes > limit / ALTERNATE_LIMIT_DIVISOR)
        ledger_release_alternate(ledger, queue);
}

const char *path_cause_text(enum path_cause cause)
{
    static const char *const texts[] = {
        [CAUSE_NO_FRAME] = "the kernel has no private memory",
        [CAUSE_FITS_BINDING] = "the frame fits what the queue holds",
        [CAUSE_WITHIN_LIMIT] = "the whole-device size is within the use-once limit",
        [CAUSE_RECLAIM_OFF] = "use-once scratch is switched off",
        [CAUSE_SMALL_GRID] =
            "the grid leaves slots empty and is small enough for alternate scratch",
        [CAUSE_OVER_LIMIT] = "the whole-device size is over the use-once limit",
        [CAUSE_OVER_POOL_SHARE] = "retaining it would fill over an eighth of the scratch pool",
        [CAUSE_OVER_POOL] = "the full size does not fit in the scratch pool or in memory",
        [CAUSE_OVER_WAVE_MAXIMUM] = "the frame is over the per-wave maximum",
    };
    return texts[cause];
}
