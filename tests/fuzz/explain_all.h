/* SPDX-License-Identifier: MIT */
/* Makes all that explain can of what a reader has accepted. */
#ifndef TESTS_FUZZ_EXPLAIN_ALL_H
#define TESTS_FUZZ_EXPLAIN_ALL_H

#include "driver/base/memory.h"
#include "driver/clues/reconstruction.h"
#include "driver/explain/json.h"
#include "driver/explain/perfetto.h"
#include "driver/explain/print.h"
#include "driver/explain/queue_summary.h"
#include "driver/explain/replay.h"

static inline const struct policies *shipped_policies(void)
{
    static struct policies *policies;
    struct error error;
    if (!policies)
        policies = memory_require(policies_load(SOURCE_ROOT "/expected", &error));
    return policies;
}

static inline FILE *output_sink(void)
{
    static FILE *sink;
    if (!sink)
        sink = memory_require(fopen("/dev/null", "we"));
    return sink;
}

static inline void explain_timeline(const struct timeline *timeline, const struct clues *clues)
{
    FILE *sink = output_sink();
    struct error error;
    struct explanation explanation;
    struct test_case replay;
    explanation_build(&explanation, timeline, clues, shipped_policies(), NULL);
    explanation_print(&explanation, "input", true, sink);
    json_decref(explanation_json(&explanation, "input", true));
    perfetto_write(&explanation, sink);
    if (replay_build(&explanation, &replay, &explanation.notes, &error))
        case_write(&replay, sink);
    case_free(&replay);
    explanation_free(&explanation);
}

static inline void explain_clues(struct clues *clues)
{
    const struct assumptions assumptions = {.policies = shipped_policies(),
                                            .cards_folder = SOURCE_ROOT "/sim/gpus"};
    struct error error;
    struct timeline *timeline = reconstruct(clues, &assumptions, &error);
    if (timeline)
        explain_timeline(timeline, clues);
    json_decref(queue_summary_json(clues, "input"));
    timeline_free(timeline);
}

#endif
