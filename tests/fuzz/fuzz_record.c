/* SPDX-License-Identifier: MIT */
/* Any record that can be read must get a verdict, a report and an explanation. */
#include "driver/judge/judge.h"
#include "driver/judge/pinning.h"
#include "driver/report/held.h"
#include "driver/report/terminal.h"
#include "tests/fuzz/explain_all.h"
#include "tests/fuzz/fact_mutator.h"

static void judge_and_report(const struct timeline *timeline)
{
    static struct judge *judge;
    struct error error;
    if (!judge)
        judge = memory_require(judge_load(
            &(struct judge_options){.expected_folder = SOURCE_ROOT "/expected"}, &error));
    struct verdict verdict;
    judge_timeline(judge, timeline, &verdict);
    pinning_obstacle(timeline, &verdict);
    verdict_free(&verdict);

    struct result result = {0};
    result_trace_held(&result, timeline);
    result_free(&result);
    terminal_print_events(output_sink(), timeline);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *stream = size ? fmemopen((void *)data, size, "r") : NULL;
    if (!stream)
        return 0;
    struct error error;
    struct timeline *timeline = timeline_read_stream(stream, "record", &error);
    if (timeline) {
        judge_and_report(timeline);
        explain_timeline(timeline, NULL);
    }
    timeline_free(timeline);
    fclose(stream);
    return 0;
}
