/* SPDX-License-Identifier: MIT */
#include "driver/report/held.h"

#include <stdlib.h>

#include "driver/base/memory.h"

struct queue_bindings {
    uint64_t main, alternate;
};

struct series {
    struct result_sample *samples;
    size_t count;
    struct result_sample now;
    uint64_t start_ns;
};

static void advance(struct series *series, uint64_t ns)
{
    if (ns > series->start_ns + series->now.ns)
        series->now.ns = ns - series->start_ns;
}

static void rebind(struct series *series, uint64_t *binding, uint64_t bytes)
{
    if (*binding == bytes)
        return;
    series->now.bytes += bytes - *binding;
    *binding = bytes;
    *ARRAY_APPEND(series->samples, series->count) = series->now;
}

/* Older runtimes announce no FREE for a binding that is replaced, so an ALLOC ends the last one. */
static void follow_events(struct series *series, const struct timeline *timeline)
{
    struct queue_bindings *queues = memory_zeroed(timeline->queue_count, sizeof *queues);
    for (size_t i = 0; i < timeline->moment_count; i++) {
        const struct timeline_moment *moment = &timeline->moments[i];
        if (moment->kind == MOMENT_OPERATION_END) {
            const struct timeline_operation *operation = &timeline->operations[moment->item];
            struct queue_bindings *queue = &queues[operation->queue];
            const bool binds = operation->kind == OPERATION_ALLOC && !operation->failed;
            advance(series, operation->end_ns);
            rebind(series, operation->alternate ? &queue->alternate : &queue->main,
                   binds ? operation->bytes : 0);
        } else if (moment->kind == MOMENT_DISPATCH) {
            advance(series, timeline->dispatches[moment->item].submit_ns);
        } else if (moment->kind == MOMENT_QUEUE_DESTROYED) {
            rebind(series, &queues[moment->item].main, 0);
            rebind(series, &queues[moment->item].alternate, 0);
        }
    }
    free(queues);
}

static void keep_extremes(struct result *result, const struct result_sample *first,
                          const struct result_sample *end)
{
    const struct result_sample *lowest = first;
    const struct result_sample *highest = first;
    for (const struct result_sample *sample = first; sample < end; sample++) {
        lowest = sample->bytes < lowest->bytes ? sample : lowest;
        highest = sample->bytes > highest->bytes ? sample : highest;
    }
    *ARRAY_APPEND(result->held, result->held_count) = lowest < highest ? *lowest : *highest;
    if (lowest != highest)
        *ARRAY_APPEND(result->held, result->held_count) = lowest < highest ? *highest : *lowest;
}

void result_trace_held(struct result *result, const struct timeline *timeline)
{
    if (!timeline->dispatch_count)
        return;
    struct series series = {.start_ns = timeline->dispatches[0].submit_ns};
    follow_events(&series, timeline);
    if (!series.count)
        return;

    const size_t per_bucket = series.count / (MAX_HELD_SAMPLES / 2 - 1) + 1;
    for (size_t first = 0; first < series.count; first += per_bucket) {
        const size_t end = first + per_bucket < series.count ? first + per_bucket : series.count;
        keep_extremes(result, series.samples + first, series.samples + end);
    }
    advance(&series, timeline->end.ns);
    *ARRAY_APPEND(result->held, result->held_count) = series.now;
    free(series.samples);
}
