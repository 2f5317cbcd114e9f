/* SPDX-License-Identifier: MIT */
/*
 * Known failures in expected/ match on these remarks. A remark that is missing turns a listed bug
 * red, and one that is out of place hides a new bug.
 */
#include <signal.h>
#include <string.h>

#include "driver/timeline/timeline.h"
#include "tests/driver/judge/support_script.h"
#include "tests/unit.h"

enum {
    /* The first that script_begin() has not created. */
    NEW_QUEUE = 6,
    SMALL_USE_ONCE_BYTES = 32768,
};

static bool says(enum symptom symptom, const char *remark)
{
    return strstr(assert_finds(script_judge(), symptom)->message, remark) != NULL;
}

static void fail_to_create_a_stream(const char *pool_bytes_per_lane)
{
    script_begin((struct script_setup){0});
    script_fact("setting", "'name':'HSA_MAX_QUEUES','value':'64'");
    script_fact("setting", "'name':'HSA_SCRATCH_SINGLE_LIMIT','value':'67108864'");
    script_fact("setting", "'name':'HSA_SCRATCH_MEM','value':'%s'", pool_bytes_per_lane);
    script_fact("call-failed", "'call':'hipStreamCreate'");
    script_fact("end", "'exit_code':1");
}

static void a_failed_call_names_a_reserve_that_cannot_fit(void **state)
{
    const char *remark = "the reserve is larger than the pool";
    fail_to_create_a_stream("1");
    assert_true(says(SYMPTOM_CALL_FAILED, remark));
    fail_to_create_a_stream("2048");
    assert_false(says(SYMPTOM_CALL_FAILED, remark));
}

static void grant_small_frame_once(bool limit_was_changing)
{
    script_begin((struct script_setup){0});
    script_fact("queue-created", "'queue':%d,'agent':0,'address':%d,'limit_was_changing':%s",
                NEW_QUEUE, NEW_QUEUE, limit_was_changing ? "true" : "false");
    script_grant((struct script_launch){NEW_QUEUE, SMALL_FRAME, .groups = 1}, true,
                 SMALL_USE_ONCE_BYTES, SLOTS);
    script_finish();
}

static void a_wrong_path_names_a_limit_that_changed_under_its_queue(void **state)
{
    const char *remark = "its queue was created while the limit changed";
    grant_small_frame_once(true);
    assert_true(says(SYMPTOM_WRONG_PATH, remark));
    grant_small_frame_once(false);
    assert_false(says(SYMPTOM_WRONG_PATH, remark));
}

static void a_refusal_says_if_no_allocation_had_failed(void **state)
{
    const char *remark = "no ALLOC had failed";
    const struct script_launch launch = {.frame = USE_ONCE_FRAME};
    script_begin((struct script_setup){0});
    script_submit(launch);
    script_fact("queue-error", "'queue':1,'read_index':0,'status':%d",
                QUEUE_STATUS_OUT_OF_RESOURCES);
    script_die(SIGABRT, "");
    assert_true(says(SYMPTOM_UNEXPECTED_REFUSAL, remark));

    script_begin((struct script_setup){0});
    script_refuse(script_submit(launch));
    script_die(SIGABRT, "");
    assert_false(says(SYMPTOM_UNEXPECTED_REFUSAL, remark));
}

static void crash_during_limit_change(bool creates_queue)
{
    script_begin((struct script_setup){.version = ROCM_6_4, .gpu = MI300X});
    script_fact("async-limit", "'agent':0,'bytes':0,'edge':'start'");
    if (creates_queue)
        script_fact("queue-created", "'queue':%d,'agent':0,'address':%d", NEW_QUEUE, NEW_QUEUE);
    script_die(SIGSEGV, "");
}

static void a_crash_names_a_queue_that_was_created_during_a_limit_change(void **state)
{
    crash_during_limit_change(true);
    assert_true(says(SYMPTOM_CRASH, "while the async limit was changing and a queue was created"));
    crash_during_limit_change(false);
    assert_true(says(SYMPTOM_CRASH, "while the async limit was changing:"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_call_names_a_reserve_that_cannot_fit),
        cmocka_unit_test(a_wrong_path_names_a_limit_that_changed_under_its_queue),
        cmocka_unit_test(a_refusal_says_if_no_allocation_had_failed),
        cmocka_unit_test(a_crash_names_a_queue_that_was_created_during_a_limit_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
