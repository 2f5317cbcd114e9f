/* SPDX-License-Identifier: MIT */
#include <stdlib.h>

#include "driver/base/memory.h"
#include "driver/report/held.h"
#include "tests/unit.h"

static struct result trace(struct timeline_operation *operations, size_t count)
{
    struct timeline timeline = {.queues = (struct timeline_queue[2]){0},
                                .queue_count = 2,
                                .agent_count = 1,
                                .dispatches = &(struct timeline_dispatch){.wave = 64},
                                .dispatch_count = 1,
                                .operations = operations};
    for (uint32_t i = 0; i < count; i++) {
        operations[i].end_ns = i;
        operations[i].path = operations[i].failed      ? PATH_REFUSED
                             : operations[i].alternate ? PATH_ALTERNATE
                                                       : PATH_PRIMARY;
        *ARRAY_APPEND(timeline.moments, timeline.moment_count) =
            (struct timeline_moment){MOMENT_OPERATION_END, .item = i};
    }
    struct result result = {0};
    result_trace_held(&result, &timeline);
    free(timeline.moments);
    return result;
}

static void queues_add_up_and_a_new_binding_replaces_the_old(void **state)
{
    struct timeline_operation operations[] = {
        {.kind = OPERATION_ALLOC, .bytes = 10},
        {.kind = OPERATION_ALLOC, .bytes = 100, .queue = 1},
        {.kind = OPERATION_ALLOC, .bytes = 30, .alternate = true},
        {.kind = OPERATION_ALLOC, .bytes = 20, .use_once = true},
        {.kind = OPERATION_FREE, .use_once = true},
        {.kind = OPERATION_ALLOC, .bytes = 900, .queue = 1, .failed = true},
    };
    const uint64_t expected[] = {10, 110, 140, 150, 130, 30, 30};
    struct result result = trace(operations, COUNT_OF(operations));
    assert_int_equal(result.held_count, COUNT_OF(expected));
    for (size_t i = 0; i < result.held_count; i++)
        assert_int_equal(result.held[i].bytes, expected[i]);
    free(result.held);
}

static void a_long_series_is_thinned_and_keeps_its_peak(void **state)
{
    static struct timeline_operation operations[10000];
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        operations[i].bytes = i == 4321 ? 1000 : 1 + i % 2;
    struct result result = trace(operations, COUNT_OF(operations));
    size_t peaks = 0;
    for (size_t i = 0; i < result.held_count; i++)
        peaks += result.held[i].bytes == 1000;
    assert_int_equal(peaks, 1);
    assert_true(result.held_count <= MAX_HELD_SAMPLES);
    free(result.held);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(queues_add_up_and_a_new_binding_replaces_the_old),
        cmocka_unit_test(a_long_series_is_thinned_and_keeps_its_peak),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
