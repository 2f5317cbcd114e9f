/* SPDX-License-Identifier: MIT */
/* A record, and all that explain makes of one. */
#include <stdlib.h>

#include "driver/base/memory.h"
#include "driver/explain/perfetto.h"
#include "driver/explain/print.h"
#include "driver/explain/replay.h"

static void explain(const struct timeline *timeline)
{
    static struct policies *policies;
    static FILE *sink;
    struct error error;
    if (!policies) {
        policies = memory_require(policies_load(SOURCE_ROOT "/expected", &error));
        sink = memory_require(fopen("/dev/null", "we"));
    }
    struct explanation explanation;
    struct test_case replay;
    explanation_build(&explanation, timeline, policies, NULL);
    explanation_print(&explanation, "record", true, sink);
    json_decref(explanation_json(&explanation, "record", true));
    perfetto_write(&explanation, sink);
    if (replay_build(&explanation, &replay, &explanation.notes, &error))
        case_write(&replay, sink);
    case_free(&replay);
    explanation_free(&explanation);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *stream = size ? fmemopen((void *)data, size, "r") : NULL;
    if (!stream)
        return 0;
    struct error error;
    struct timeline *timeline = timeline_read_stream(stream, "record", &error);
    if (timeline)
        explain(timeline);
    timeline_free(timeline);
    fclose(stream);
    return 0;
}
