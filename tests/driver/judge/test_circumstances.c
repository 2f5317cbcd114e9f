/* SPDX-License-Identifier: MIT */
/*
 * Known failures match on circumstances, and users' entries on their phrases too. One that is
 * missing turns a listed bug red, and one that is out of place hides a new bug.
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

static bool holds(enum symptom symptom, const char *name)
{
    struct words names = {0};
    circumstances_list(assert_finds(script_judge(), symptom)->circumstances, &names);
    const bool found = words_contain(&names, name);
    words_free(&names);
    return found;
}

static bool says(enum symptom symptom, const char *name, const char *phrase)
{
    const bool said = strstr(assert_finds(script_judge(), symptom)->message, phrase) != NULL;
    assert_int_equal(holds(symptom, name), said);
    return said;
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
    const char *phrase = "the reserve is larger than the pool";
    fail_to_create_a_stream("1");
    assert_true(says(SYMPTOM_CALL_FAILED, "reserve-exceeds-pool", phrase));
    fail_to_create_a_stream("2048");
    assert_false(says(SYMPTOM_CALL_FAILED, "reserve-exceeds-pool", phrase));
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
    const char *phrase = "its queue was created while the limit changed";
    grant_small_frame_once(true);
    assert_true(says(SYMPTOM_WRONG_PATH, "queue-missed-limit", phrase));
    grant_small_frame_once(false);
    assert_false(says(SYMPTOM_WRONG_PATH, "queue-missed-limit", phrase));
}

static void a_refusal_says_if_no_allocation_had_failed(void **state)
{
    const char *phrase = "no ALLOC had failed";
    const struct script_launch launch = {.frame = USE_ONCE_FRAME};
    script_begin((struct script_setup){0});
    script_submit(launch);
    script_fact("queue-error", "'queue':1,'read_index':0,'status':%d",
                QUEUE_STATUS_OUT_OF_RESOURCES);
    script_die(SIGABRT, "");
    assert_true(says(SYMPTOM_UNEXPECTED_REFUSAL, "no-failed-alloc", phrase));

    script_begin((struct script_setup){0});
    script_refuse(script_submit(launch));
    script_die(SIGABRT, "");
    assert_false(says(SYMPTOM_UNEXPECTED_REFUSAL, "no-failed-alloc", phrase));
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
    assert_true(says(SYMPTOM_CRASH, "limit-change-met-new-queue",
                     "while the async limit was changing and a queue was created"));
    crash_during_limit_change(false);
    assert_true(says(SYMPTOM_CRASH, "during-limit-change", "while the async limit was changing:"));
    assert_false(holds(SYMPTOM_CRASH, "limit-change-met-new-queue"));
}

static void hang_while_destroying_on(unsigned thread)
{
    script_begin((struct script_setup){0});
    script_fact("queue-destroyed", "'queue':1,'edge':'start','tid':%u", thread);
    script_fact("end", "'signal':9,'timed_out':true");
}

static void a_hang_tells_which_thread_was_destroying_a_queue(void **state)
{
    hang_while_destroying_on(700);
    assert_true(holds(SYMPTOM_HANG, "handler-destroys-queue"));
    hang_while_destroying_on(1);
    assert_false(holds(SYMPTOM_HANG, "handler-destroys-queue"));
}

static void destroy_queue(void)
{
    script_fact("queue-destroyed", "'queue':2,'edge':'start'");
    script_fact("queue-destroyed", "'queue':2,'edge':'end'");
}

static void overallocate(bool returns)
{
    script_fact("activity", "'name':'overallocation','edge':'start'");
    if (!returns)
        return;
    script_fact("activity", "'name':'overallocation','edge':'end'");
    script_fact("call-failed", "'call':'hsa_amd_memory_pool_allocate','expected':true");
}

static void a_crash_is_the_stale_queues_only_if_something_walked_the_list(void **state)
{
    script_begin((struct script_setup){0});
    overallocate(true);
    destroy_queue();
    script_die(SIGSEGV, "");
    assert_true(says(SYMPTOM_CRASH, "queue-destroyed", "died after a queue was destroyed: "));
    assert_string_equal(script_stress_status(), "fail");

    for (int returns = 0; returns <= 1; returns++) {
        script_begin((struct script_setup){0});
        destroy_queue();
        overallocate(returns);
        script_die(SIGSEGV, "");
        assert_string_equal(script_stress_status(), returns ? "fail" : "xfail");
    }

    script_begin((struct script_setup){.version = ROCM_6_4, .gpu = MI300X});
    destroy_queue();
    script_fact("async-limit", "'agent':0,'bytes':0,'edge':'start'");
    script_die(SIGSEGV, "");
    assert_string_equal(script_stress_status(), "xfail");
}

static void hang_after_refusal(const char *hip_version, bool in_destruction)
{
    script_begin((struct script_setup){.version = ROCM_7_2});
    script_fact("runtime", "'library':'hip','version':'%s'", hip_version);
    script_refuse(script_submit((struct script_launch){.frame = 1 << 20}));
    script_fact("activity", "'name':'stream-destruction','edge':'start'");
    if (!in_destruction)
        script_fact("activity", "'name':'stream-destruction','edge':'end'");
    script_fact("end", "'timed_out':true");
}

static void a_hang_after_a_refusal_is_known_only_while_hip_7_destroys_a_stream(void **state)
{
    hang_after_refusal("7.2.53211", true);
    assert_string_equal(script_stress_status(), "xfail");
    hang_after_refusal("7.2.53211", false);
    assert_string_equal(script_stress_status(), "fail");
    hang_after_refusal("6.4.43484", true);
    assert_string_equal(script_stress_status(), "fail");
}

static void a_hung_reclaim_is_known_only_on_the_refused_queue(void **state)
{
    enum {
        OF_REFUSED_QUEUE,
        OF_OTHER_QUEUE,
        ENDED
    };
    for (int reclaim = OF_REFUSED_QUEUE; reclaim <= ENDED; reclaim++) {
        script_begin((struct script_setup){.version = ROCM_7_2, .gpu = MI300X});
        const unsigned launch = script_submit((struct script_launch){.frame = 1 << 20});
        script_alloc(launch, true, USE_ONCE_BYTES, 32);
        script_fact("queue-error", "'queue':1,'status':%d", QUEUE_STATUS_OUT_OF_RESOURCES);
        script_fact("abandoned", "'launch':0");
        script_event(reclaim == OF_OTHER_QUEUE ? 2 : 1, "reclaim", "start", false);
        if (reclaim == ENDED)
            script_event(1, "reclaim", "end", false);
        script_fact("end", "'timed_out':true");
        assert_string_equal(script_stress_status(), reclaim == OF_REFUSED_QUEUE ? "xfail" : "fail");
    }
}

static void fail_assertion_in(const char *activity)
{
    script_begin((struct script_setup){ROCM_7_2, .runtime = "'has_assertions':true,"});
    script_fact("activity", "'name':'%s','edge':'start'", activity);
    script_die(SIGABRT,
               "agent.cpp:1: Release(): Assertion `scratch.main_queue_base\\u0027 failed.");
}

static void one_assertion_is_known_in_one_place_and_new_in_another(void **state)
{
    fail_assertion_in("queue-creation");
    assert_string_equal(script_stress_status(), "xfail");
    fail_assertion_in("stream-destruction");
    assert_string_equal(script_stress_status(), "fail");
}

static void crash_creating_a_queue(const char *fault)
{
    char header[64];
    snprintf(header, sizeof header, "'inject':'%s',", fault);
    script_begin((struct script_setup){ROCM_7_2, .header = header});
    script_fact("activity", "'name':'queue-creation','edge':'start'");
    script_die(SIGSEGV, "");
}

static void a_crash_in_creating_a_queue_is_known_only_if_the_queue_was_denied(void **state)
{
    crash_creating_a_queue("fail-queue");
    assert_string_equal(script_stress_status(), "xfail");
    crash_creating_a_queue("");
    assert_string_equal(script_stress_status(), "fail");
}

static void crash_beside_cooperative_launch(const char *hip_version, bool has_packet)
{
    script_begin((struct script_setup){0});
    script_fact("runtime", "'library':'hip','version':'%s'", hip_version);
    if (has_packet)
        script_submit((struct script_launch){.keys = "'cooperative':true,"});
    else
        script_fact("launch", "'launch':0,'cooperative':true,'grid':[1,1,1],'block':[64,1,1]");
    script_die(SIGSEGV, "");
}

static void a_crash_is_known_only_inside_a_new_hips_cooperative_launch(void **state)
{
    crash_beside_cooperative_launch("7.15.0", false);
    assert_string_equal(script_stress_status(), "xfail");
    crash_beside_cooperative_launch("7.15.0", true);
    assert_string_equal(script_stress_status(), "fail");
    crash_beside_cooperative_launch("7.2.53211", false);
    assert_string_equal(script_stress_status(), "fail");
}

static void stop_after_a_use_once_grant(bool is_reclaimed)
{
    script_begin((struct script_setup){.gpu = MI300X});
    const unsigned launch = script_submit((struct script_launch){.frame = USE_ONCE_FRAME});
    script_alloc_start(launch);
    script_fact("event", "'queue':1,'operation':'alloc','edge':'end','use_once':true,'index':0,"
                         "'bytes':2097152,'slots':32,'base':4096");
    if (is_reclaimed) {
        script_event(1, "reclaim", "start", false);
        script_event(1, "reclaim", "end", false);
    }
    script_fact("queue-error", "'queue':1,'read_index':0,'status':%d",
                QUEUE_STATUS_OUT_OF_RESOURCES);
    script_die(SIGABRT, "");
}

static void a_grant_that_was_reclaimed_is_not_taken_for_a_failed_one(void **state)
{
    for (int is_reclaimed = 0; is_reclaimed <= 1; is_reclaimed++) {
        stop_after_a_use_once_grant(is_reclaimed);
        const struct verdict *verdict = script_judge();
        struct words names = {0};
        circumstances_list(verdict->findings[0].circumstances, &names);
        assert_int_equal(words_contain(&names, "no-failed-alloc"), is_reclaimed);
        assert_int_equal(words_contain(&names, "reclaimed-since-request"), is_reclaimed);
        words_free(&names);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_call_names_a_reserve_that_cannot_fit),
        cmocka_unit_test(a_wrong_path_names_a_limit_that_changed_under_its_queue),
        cmocka_unit_test(a_refusal_says_if_no_allocation_had_failed),
        cmocka_unit_test(a_hang_tells_which_thread_was_destroying_a_queue),
        cmocka_unit_test(a_crash_names_a_queue_that_was_created_during_a_limit_change),
        cmocka_unit_test(a_crash_is_the_stale_queues_only_if_something_walked_the_list),
        cmocka_unit_test(a_hang_after_a_refusal_is_known_only_while_hip_7_destroys_a_stream),
        cmocka_unit_test(a_hung_reclaim_is_known_only_on_the_refused_queue),
        cmocka_unit_test(one_assertion_is_known_in_one_place_and_new_in_another),
        cmocka_unit_test(a_crash_in_creating_a_queue_is_known_only_if_the_queue_was_denied),
        cmocka_unit_test(a_crash_is_known_only_inside_a_new_hips_cooperative_launch),
        cmocka_unit_test(a_grant_that_was_reclaimed_is_not_taken_for_a_failed_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
