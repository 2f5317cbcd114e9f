/* SPDX-License-Identifier: MIT */
#include "driver/report/held.h"

#include <stdlib.h>

#include "driver/base/memory.h"
#include "driver/timeline/held_scratch.h"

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

static void follow_events(struct series *series, const struct timeline *timeline)
{
    struct held_scratch held;
    held_scratch_init(&held, timeline);
    for (size_t i = 0; i < timeline->moment_count; i++) {
        const struct timeline_moment moment = timeline->moments[i];
        if (moment.kind == MOMENT_RESULT)
            advance(series, timeline->launches[moment.item].result_ns);
        const uint32_t changed = held_scratch_advance(&held, moment);
        advance(series, held.booked_ns);
        if (changed == TIMELINE_NONE)
            continue;
        series->now.bytes = 0;
        for (size_t agent = 0; agent < timeline->agent_count; agent++)
            series->now.bytes += held.agents[agent].bytes;
        *ARRAY_APPEND(series->samples, series->count) = series->now;
    }
    held_scratch_free(&held);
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
