/* SPDX-License-Identifier: MIT */
/* Finds the record's dispatch for each one in a counter file. */
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/demangle.h"
#include "driver/base/memory.h"
#include "driver/explain/rocprof_counters.h"
#include "driver/model/arithmetic.h"

#define DESCRIPTOR_SUFFIX ".kd"

/* Dispatches that a counter file cannot tell apart are linked in the record's order. */
struct waiting {
    json_t *first_by_key;
    uint32_t *next;
};

/* rocprofv3 gives a name mangled or not, and a mangled one with the descriptor's suffix. */
static char *make_key(const char *kernel, uint64_t pid, uint64_t grid_items, uint64_t block_items)
{
    char *symbol = text_copy(kernel);
    char *suffix = strrchr(symbol, '.');
    if (suffix && strcmp(suffix, DESCRIPTOR_SUFFIX) == 0)
        *suffix = '\0';
    char *name = demangle(symbol);
    /* Its CSV writer multiplies the axes in 32 bits. */
    char *key =
        text_format("%" PRIu64 " %u %" PRIu64 " %s", pid, (uint32_t)grid_items, block_items, name);
    free(name);
    free(symbol);
    return key;
}

static void set_first(struct waiting *waiting, const char *key, uint32_t dispatch)
{
    json_object_set_new_nocheck(waiting->first_by_key, key, memory_require(json_integer(dispatch)));
}

static uint32_t first_waiting(const struct waiting *waiting, const char *key)
{
    const json_t *first = json_object_get(waiting->first_by_key, key);
    return first ? (uint32_t)json_integer_value(first) : TIMELINE_NONE;
}

static struct waiting list_dispatches(const struct timeline *timeline, bool by_pid)
{
    struct waiting waiting = {
        .first_by_key = memory_require(json_object()),
        .next = memory_zeroed(timeline->dispatch_count, sizeof *waiting.next),
    };
    for (uint32_t i = (uint32_t)timeline->dispatch_count; i-- > 0;) {
        const struct timeline_dispatch *dispatch = &timeline->dispatches[i];
        const uint32_t pid = timeline->processes[timeline->queues[dispatch->queue].process].pid;
        char *key =
            make_key(dispatch->kernel, by_pid ? pid : 0,
                     (uint64_t)dispatch->grid[0] * dispatch->grid[1] * dispatch->grid[2],
                     (uint64_t)dispatch->block[0] * dispatch->block[1] * dispatch->block[2]);
        waiting.next[i] = first_waiting(&waiting, key);
        set_first(&waiting, key, i);
        free(key);
    }
    return waiting;
}

static int compare_dispatches(const void *left, const void *right)
{
    const struct counter_value *a = left;
    const struct counter_value *b = right;
    if (a->pid != b->pid)
        return a->pid < b->pid ? -1 : 1;
    return (a->dispatch_id > b->dispatch_id) - (a->dispatch_id < b->dispatch_id);
}

static void store(struct timeline_detail *detail, const struct counter_value *values, size_t count)
{
    struct {
        bool has_sum, has_parts;
        uint64_t sum, parts;
    } totals[COUNTER_KIND_COUNT] = {0};
    for (const struct counter_value *value = values; value < values + count; value++) {
        uint64_t *total = value->is_sum ? &totals[value->kind].sum : &totals[value->kind].parts;
        *total = saturating_add(*total, value->value);
        totals[value->kind].has_sum |= value->is_sum;
        totals[value->kind].has_parts |= !value->is_sum;
    }
    bool *const known[] = {&detail->has_waves, &detail->has_valu_instructions};
    uint64_t *const figures[] = {&detail->waves, &detail->valu_instructions};
    for (size_t kind = 0; kind < COUNTER_KIND_COUNT; kind++) {
        if (!totals[kind].has_sum && !totals[kind].has_parts)
            continue;
        *known[kind] = true;
        *figures[kind] = totals[kind].has_sum ? totals[kind].sum : totals[kind].parts;
    }
}

static bool is_from_same_run(const struct counter_values *values, const struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->process_count && values->count; i++) {
        if (timeline->processes[i].pid == values->items[0].pid)
            return true;
    }
    return false;
}

struct counter_match counter_values_apply(struct counter_values *values, struct timeline *timeline)
{
    qsort(values->items, values->count, sizeof *values->items, compare_dispatches);
    const bool by_pid = is_from_same_run(values, timeline);
    struct waiting waiting = list_dispatches(timeline, by_pid);
    struct counter_match match = {0};
    for (size_t start = 0, end = 0; start < values->count; start = end) {
        const struct counter_value *first = &values->items[start];
        while (end < values->count && compare_dispatches(first, &values->items[end]) == 0)
            end++;
        char *key =
            make_key(first->kernel, by_pid ? first->pid : 0, first->grid_items, first->block_items);
        const uint32_t dispatch = first_waiting(&waiting, key);
        if (dispatch == TIMELINE_NONE) {
            match.unmatched++;
        } else {
            match.matched++;
            set_first(&waiting, key, waiting.next[dispatch]);
            store(timeline_add_detail(timeline, dispatch), first, end - start);
        }
        free(key);
    }
    json_decref(waiting.first_by_key);
    free(waiting.next);
    return match;
}
