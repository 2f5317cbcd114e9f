/* SPDX-License-Identifier: MIT */
/* Endings that only a card or a broken runtime gives. harness/test_explain.py provokes the rest. */
#include <stdlib.h>

#include "driver/base/memory.h"
#include "driver/explain/explanation.h"
#include "tests/driver/timeline/support_record.h"
#include "tests/unit.h"

#define QUEUE_ERROR(status, more)                                                                  \
    "{'fact':'queue-error','queue':1,'status':" #status ",'message':'boom'" more "}\n"
#define SETTING(name, value) "{'fact':'setting','name':'" name "','value':'" value "'}\n"
#define KILLED "{'fact':'end','signal':6}\n"
#define DYNAMIC ",'dynamic_stack':true"
#define FAILED USE_ONCE ",'failed':true"

struct scenario {
    const char *name;
    const char *facts[8];
    enum conclusion conclusion;
    const char *mentions[3]; /* in the causes, remedies or notes */
};

static const struct scenario scenarios[] = {
    {"a frame over the per-wave maximum",
     {ONE_QUEUE, PACKET(0, 131072, ""), ALLOC(0, 67108864, FAILED)},
     CONCLUSION_FAILURE,
     {"frame-too-large", "Bring the frame down to 131056"}},
    {"a refusal with retention forced",
     {ONE_QUEUE SETTING("HSA_NO_SCRATCH_RECLAIM", "1"), PACKET(0, 16016, ""),
      ALLOC(0, 3411279872, FAILED ",'free_bytes':1000000000")},
     CONCLUSION_FAILURE,
     {"vram-exhausted", "(3411279872 bytes) of scratch", "Unset HSA_NO_SCRATCH_RECLAIM"}},
    {"a refusal by a runtime without events",
     {HEADER PROCESS(",'has_events':false") QUEUE(1, ""), PACKET(0, 16016, ""),
      QUEUE_ERROR(4104, ",'read_index':0,'free_bytes':4096")},
     CONCLUSION_FAILURE,
     {"vram-exhausted", "(8200192 bytes) of scratch", "(4096 bytes) of VRAM was free"}},
    {"a request without an answer",
     {ONE_QUEUE, PACKET(0, 64, ""), EVENT(alloc, start, ",'index':0"), KILLED},
     CONCLUSION_FAILURE,
     {"request-unanswered"}},
    {"a request whose END is lost although its packet ran",
     {ONE_QUEUE, PACKET(0, 64, ""), EVENT(alloc, start, ",'index':0"), PROGRESS(1), CLEAN_END},
     CONCLUSION_UNKNOWN,
     {"are unobserved: 1"}},
    {"a low limit and a small pool, which need two changes",
     {ONE_QUEUE SETTING("HSA_SCRATCH_SINGLE_LIMIT", "0") SETTING("HSA_SCRATCH_MEM", "1"),
      PACKET(0, 64, ""), ALLOC(0, 32768, USE_ONCE), RETURN},
     CONCLUSION_SLOWDOWN,
     {"Set HSA_SCRATCH_SINGLE_LIMIT=13631488 and unset HSA_SCRATCH_MEM:"}},
    {"a limit that the program set",
     {ONE_QUEUE, "{'fact':'async-limit','agent':0,'bytes':4096,'edge':'start'}\n",
      PACKET(0, 64, ""), ALLOC(0, 32768, USE_ONCE), RETURN},
     CONCLUSION_SLOWDOWN,
     {"limit of 4 KiB", "Pass 13631488 or more"}},
    {"a crash under a dynamic stack",
     {ONE_QUEUE, PACKET(0, 512, DYNAMIC), ALLOC(0, 109051904, ""), KILLED},
     CONCLUSION_FAILURE,
     {"may have run past", "hipLimitStackSize, 2048"}},
    {"a fault after the read index has moved on",
     {ONE_QUEUE, PACKET(0, 512, DYNAMIC), ALLOC(0, 109051904, ""),
      QUEUE_ERROR(41, ",'read_index':1")},
     CONCLUSION_FAILURE,
     {"may have run past"}},
    {"a reclaim",
     {ONE_QUEUE, PACKET(0, 64, ""), ALLOC(0, 13631488, ""), EVENT(reclaim, start, ""),
      EVENT(reclaim, end, ""), PACKET(1, 64, ""), ALLOC(1, 13631488, "")},
     CONCLUSION_SLOWDOWN,
     {"reclaimed"}},
    {"use-once against the rules",
     {ONE_QUEUE, PACKET(0, 64, ""), ALLOC(0, 13631488, USE_ONCE), RETURN},
     CONCLUSION_SLOWDOWN,
     {"pool-crowded"}},
    {"out of resources in a kernel without scratch",
     {ONE_QUEUE, PACKET(0, 0, ""), QUEUE_ERROR(4104, ",'read_index':0"), KILLED},
     CONCLUSION_NOT_SCRATCH,
     {"no scratch request caused: boom"}},
    {"no trouble in a runtime without events",
     {HEADER PROCESS(",'has_events':false") QUEUE(1, ""), PACKET(0, 64, ""), CLEAN_END},
     CONCLUSION_UNKNOWN,
     {"no scratch events"}},
    {"facts that cannot be used",
     {ONE_QUEUE, "{'fact':'weather'}\n", "{'fact':'event','queue':0}\n"},
     CONCLUSION_UNKNOWN,
     {"were skipped: 1", "left out: 1"}},
    {"a request of a packet that the tap did not record",
     {ONE_QUEUE, ALLOC(0, 524288, USE_ONCE), RETURN},
     CONCLUSION_UNKNOWN,
     {"match no recorded launch"}},
    {"an unknown release",
     {HEADER PROCESS(",'version':'9.9.9'") QUEUE(1, ""), PACKET(0, 64, ""), ALLOC(0, 13631488, "")},
     CONCLUSION_NOT_SCRATCH,
     {"ROCr 9.9.9 is not a known release"}},
};

static char *all_text(const struct explanation *explanation)
{
    struct words parts = {0};
    words_add_all(&parts, &explanation->notes);
    for (size_t i = 0; i < explanation->diagnosis_count; i++) {
        const struct diagnosis *diagnosis = &explanation->diagnoses[i];
        words_add(&parts, trouble_name(diagnosis->trouble));
        words_add(&parts, diagnosis->text);
        for (size_t r = 0; r < diagnosis->remedy_count; r++)
            words_add(&parts, diagnosis->remedies[r].text);
    }
    char *text = words_join(&parts, "\n");
    words_free(&parts);
    return text;
}

static void scenario_is_explained(void **state)
{
    const struct scenario *scenario = *state;
    struct error error;
    struct policies *policies = memory_require(policies_load(SOURCE_ROOT "/expected", &error));
    struct timeline *timeline = read_parts(scenario->facts, COUNT_OF(scenario->facts));
    struct explanation explanation;
    explanation_build(&explanation, timeline, policies, NULL);

    char *text = all_text(&explanation);
    assert_int_equal(explanation.conclusion, scenario->conclusion);
    for (size_t i = 0; i < COUNT_OF(scenario->mentions) && scenario->mentions[i]; i++)
        assert_contains(text, scenario->mentions[i]);
    free(text);
    explanation_free(&explanation);
    timeline_free(timeline);
    policies_free(policies);
}

int main(void)
{
    struct CMUnitTest tests[COUNT_OF(scenarios)];
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        tests[i] = (struct CMUnitTest){
            .name = scenarios[i].name,
            .test_func = scenario_is_explained,
            .initial_state = (void *)&scenarios[i],
        };
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
