/* SPDX-License-Identifier: MIT */
#include "driver/judge/holdings.h"

#include "driver/model/arithmetic.h"

bool holdings_are_certain(const struct queue_holdings *queue)
{
    return !queue->unknown && !queue->releases_begun;
}

struct held_bytes holdings_of_others(const struct queue_holdings *queue)
{
    const struct held_bytes *total = &queue->gpu->total;
    return (struct held_bytes){
        .least = total->least - queue->counted.least,
        .most = total->most - queue->counted.most,
        .bindings = total->bindings - queue->counted.bindings,
        .use_once_bindings = total->use_once_bindings - queue->counted.use_once_bindings,
    };
}

/* A binding can occupy more of the pool than its size: a larger cached block, or the reserve. */
static struct held_bytes count_queue(const struct queue_holdings *queue)
{
    const struct gpu_holdings *gpu = queue->gpu;
    uint64_t main = queue->retained.main.bytes + queue->use_once_bytes;
    uint64_t alternate = queue->retained.alternate.bytes;
    uint64_t main_block = queue->use_once_bytes ? larger(main, gpu->pool.largest_block) : main;
    if (main && gpu->reserve_may_be_used)
        main_block = larger(main_block, gpu->rules.reserve_bytes);
    if (queue->unknown)
        main_block = gpu->rules.pool_bytes;

    return (struct held_bytes){
        .least = holdings_are_certain(queue) ? main + alternate : 0,
        .most = main_block + alternate,
        .bindings = (uint64_t)(main_block != 0) + (alternate != 0),
        .use_once_bindings = queue->use_once_bytes != 0,
    };
}

void holdings_recount(struct queue_holdings *queue)
{
    struct held_bytes others = holdings_of_others(queue);
    queue->counted = count_queue(queue);
    queue->gpu->total = (struct held_bytes){
        .least = others.least + queue->counted.least,
        .most = others.most + queue->counted.most,
        .bindings = others.bindings + queue->counted.bindings,
        .use_once_bindings = others.use_once_bindings + queue->counted.use_once_bindings,
    };
}

void holdings_open_queue(struct queue_holdings *queue, struct gpu_holdings *gpu)
{
    queue->gpu = gpu;
    LIST_INSERT_HEAD(&gpu->queues, queue, link);
}

void holdings_close_queue(struct queue_holdings *queue)
{
    holdings_release_main(queue);
    holdings_release_alternate(queue);
    LIST_REMOVE(queue, link);
    queue->gpu = NULL;
}

void holdings_release_main(struct queue_holdings *queue)
{
    pool_give_back(&queue->gpu->pool, queue->retained.main.bytes + queue->use_once_bytes);
    queue->retained.main = (struct scratch_binding){0};
    queue->use_once_bytes = 0;
    queue->unknown = false;
    holdings_recount(queue);
}

void holdings_release_alternate(struct queue_holdings *queue)
{
    pool_give_back(&queue->gpu->pool, queue->retained.alternate.bytes);
    queue->retained.alternate = (struct scratch_binding){0};
    holdings_recount(queue);
}

void holdings_grant(struct queue_holdings *queue, const struct dispatch_shape *shape,
                    enum scratch_path path, uint64_t bytes)
{
    struct gpu_holdings *gpu = queue->gpu;
    bool use_once = path == PATH_USE_ONCE || path == PATH_REDUCED;
    if (path == PATH_ALTERNATE)
        holdings_release_alternate(queue);
    else
        holdings_release_main(queue);

    if (path == PATH_REDUCED || path == PATH_REFUSED)
        gpu->pool.layout_unknown = true;
    if (path != PATH_REFUSED)
        pool_take(&gpu->pool, &gpu->rules, bytes, use_once);
    allocator_apply(&gpu->rules.gpu, &queue->retained, shape, path, bytes);
    if (use_once)
        queue->use_once_bytes = bytes;
    holdings_recount(queue);
}

void holdings_forget(struct queue_holdings *queue)
{
    holdings_release_main(queue);
    queue->gpu->pool.layout_unknown = true;
    queue->unknown = true;
    holdings_recount(queue);
}
