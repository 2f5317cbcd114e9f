/* SPDX-License-Identifier: MIT */
/* Any record that can be read must get a verdict. */
#include <stdlib.h>

#include "driver/judge/judge.h"
#include "driver/timeline/timeline.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct judge *judge;
    struct error error;
    if (!judge)
        judge =
            judge_load(&(struct judge_options){.expected_folder = SOURCE_ROOT "/expected"}, &error);
    if (!judge)
        abort();

    FILE *stream = fmemopen((void *)data, size, "r");
    if (!stream)
        return 0;
    struct timeline *timeline = timeline_read_stream(stream, "input", &error);
    fclose(stream);
    if (timeline) {
        struct verdict verdict;
        judge_timeline(judge, timeline, &verdict);
        verdict_free(&verdict);
        timeline_free(timeline);
    }
    return 0;
}
