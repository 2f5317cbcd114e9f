/* SPDX-License-Identifier: MIT */
/* Damage excuses what follows it, so each kind must be seen where it is, and nowhere else. */
#include <signal.h>
#include <string.h>

#include "tests/driver/judge/support_script.h"
#include "tests/unit.h"

static void bind_unmapped(unsigned base)
{
    script_begin((struct script_setup){"1.21.0", .header = "'simulated':true,",
                                       .runtime = "'interface_major':1,'interface_minor':26,"});
    script_submit((struct script_launch){.frame = USE_ONCE_FRAME});
    script_fact("binding",
                "'address':1,'index':0,'which':'main','change':'granted','use_once':true,"
                "'base':%u,'waves':8,'wave_bytes':65536,'bytes':524288",
                base);
    script_fact("violation", "'symptom':'binding-unmapped','address':1,'index':0,'fatal':true");
    script_die(SIGABRT, "");
}

static void unmapped_scratch_is_known_only_at_address_zero(void **state)
{
    bind_unmapped(0);
    assert_string_equal(script_stress_status(), "xfail");
    bind_unmapped(1 << 20);
    assert_string_equal(script_stress_status(), "fail");
}

static void violate(const char *symptom, unsigned frame, unsigned waves, unsigned wave_bytes)
{
    script_begin((struct script_setup){.version = ROCM_6_0, .header = "'simulated':true,"});
    script_submit((struct script_launch){.frame = frame, .groups = 10000});
    script_fact("binding",
                "'address':1,'index':0,'which':'main','change':'granted','use_once':true,"
                "'waves':%u,'wave_bytes':%u,'bytes':%u",
                waves, wave_bytes, waves * wave_bytes);
    script_fact("violation", "'symptom':'%s','address':1,'index':0,'fatal':true", symptom);
    script_die(SIGABRT, "");
}

static void wrong_registers_are_known_only_for_their_known_causes(void **state)
{
    const unsigned wave_bytes = 64 * USE_ONCE_FRAME, all_waves = 104 * 32;
    violate("wave-size-too-small", USE_ONCE_FRAME, 0, 0);
    assert_string_equal(script_stress_status(), "xfail");
    violate("wave-size-too-small", 1 << 17, 8, 1024);
    assert_string_equal(script_stress_status(), "xfail");
    violate("wave-size-too-small", USE_ONCE_FRAME, all_waves, wave_bytes / 2);
    assert_string_equal(script_stress_status(), "fail");

    violate("uneven-wave-count", USE_ONCE_FRAME, 104, wave_bytes);
    assert_string_equal(script_stress_status(), "xfail");
    violate("uneven-wave-count", USE_ONCE_FRAME, all_waves, wave_bytes);
    assert_string_equal(script_stress_status(), "fail");
}

static const char *grant_nothing(unsigned asking_queue, bool has_end)
{
    script_begin((struct script_setup){.header = "'simulated':true,"});
    script_submit((struct script_launch){.queue = asking_queue});
    script_alloc_start(0);
    script_submit((struct script_launch){.frame = USE_ONCE_FRAME});
    if (has_end)
        script_alloc_end(0, true, 0, 0);
    script_fact("binding", "'address':1,'index':1,'which':'main','change':'granted',"
                           "'use_once':true,'waves':0,'wave_bytes':0,'bytes':0");
    script_fact("violation", "'symptom':'wave-size-too-small','address':1,'index':1,'fatal':true");
    script_die(SIGABRT, "");
    return script_stress_status();
}

/* The simulator can stop the process between the queue's restart and the END. */
static void an_empty_grant_dates_from_its_request_even_without_an_end(void **state)
{
    assert_string_equal(grant_nothing(1, true), "xfail");
    assert_string_equal(grant_nothing(1, false), "xfail");
    assert_string_equal(grant_nothing(2, false), "fail");
}

static void return_nothing(void)
{
    script_free(3, true);
}

static void reclaim_use_once(bool is_returned_too)
{
    const unsigned launch = script_submit((struct script_launch){.frame = 1 << 16});
    script_alloc(launch, true, (uint64_t)64 * 32 << 16, 32);
    script_event(1, "reclaim", "start", false);
    script_free(1, false);
    script_event(1, "reclaim", "end", false);
    if (is_returned_too)
        script_free(1, true);
    script_complete(launch);
}

static void damage_explains_what_follows_it_and_nothing_before(void **state)
{
    const struct script_setup setup = {.version = ROCM_7_2, .gpu = MI300X};
    script_begin(setup);
    reclaim_use_once(true);
    return_nothing();
    script_die(SIGSEGV, "");
    assert_string_equal(script_stress_status(), "xfail");

    script_begin(setup);
    return_nothing();
    reclaim_use_once(true);
    script_die(SIGSEGV, "");
    assert_string_equal(script_stress_status(), "fail");

    script_begin(setup);
    reclaim_use_once(false);
    script_die(SIGSEGV, "");
    assert_string_equal(script_stress_status(), "fail");
}

static void crash_after_reclaim_beside(unsigned queue)
{
    script_begin((struct script_setup){.gpu = MI300X});
    script_fact("event", "'queue':%u,'operation':'free','edge':'start','tid':7", queue);
    script_event(1, "reclaim", "start", false);
    script_die(SIGSEGV, "");
}

static void a_reclaim_overlaps_only_operations_of_its_own_queue(void **state)
{
    struct words names = {0};
    for (unsigned queue = 1; queue <= 2; queue++) {
        crash_after_reclaim_beside(queue);
        const struct verdict *verdict = script_judge();
        for (size_t i = 0; i < verdict->finding_count; i++)
            if (strcmp(verdict->findings[i].symptom, "crash") == 0)
                circumstances_list(verdict->findings[i].circumstances, &names);
        assert_true(words_contain(&names, "during-reclaim"));
        assert_int_equal(words_contain(&names, "reclaim-overlapped"), queue == 1);
        words_free(&names);
    }
}

/* In `order`, [ and ] are the edges of the call, and ( and ) those of a request that fails. */
static const char *lose_a_grant_beside_profiling(unsigned queue, const char *order)
{
    script_begin((struct script_setup){.version = ROCM_7_2});
    const unsigned launch = script_submit((struct script_launch){.frame = USE_ONCE_FRAME});
    for (const char *edge = order; *edge; edge++) {
        if (*edge == '(')
            script_alloc_start(launch);
        else if (*edge == ')')
            script_fact("event",
                        "'queue':1,'operation':'alloc','edge':'end','index':%u,'use_once':true,"
                        "'bytes':%d,'slots':%d,'failed':true,'free_bytes':60000000000",
                        launch, USE_ONCE_BYTES, SLOTS);
        else
            script_fact("queue-profiling", "'queue':%u,'edge':'%s','tid':7", queue,
                        *edge == '[' ? "start" : "end");
    }
    script_complete(launch);
    script_finish();
    return script_stress_status();
}

static void profiling_explains_a_lost_grant_only_during_its_request(void **state)
{
    assert_string_equal(lose_a_grant_beside_profiling(1, "([])"), "xfail");
    assert_string_equal(lose_a_grant_beside_profiling(1, "[(])"), "xfail");
    assert_string_equal(lose_a_grant_beside_profiling(1, "([)]"), "xfail");
    assert_string_equal(lose_a_grant_beside_profiling(1, "[]()"), "fail");
    assert_string_equal(lose_a_grant_beside_profiling(1, "()[]"), "fail");
    assert_string_equal(lose_a_grant_beside_profiling(2, "([])"), "fail");
}

static const char *hang_after_profiling_during_a_return(bool is_still_use_once)
{
    script_begin((struct script_setup){.version = ROCM_7_2});
    const unsigned launch = script_submit((struct script_launch){.frame = USE_ONCE_FRAME});
    script_alloc(launch, true, USE_ONCE_BYTES, SLOTS);
    script_event(1, "free", "start", true);
    script_fact("queue-profiling", "'queue':1,'edge':'start','tid':7");
    script_fact("queue-profiling", "'queue':1,'edge':'end','tid':7");
    script_fact("event",
                "'queue':1,'operation':'free','edge':'end','use_once':true,'still_use_once':%s",
                is_still_use_once ? "true" : "false");
    script_fact("end", "'signal':%d,'timed_out':true", SIGKILL);
    return script_stress_status();
}

static void profiling_explains_a_hang_only_if_the_bit_stayed_set(void **state)
{
    assert_string_equal(hang_after_profiling_during_a_return(true), "xfail");
    assert_string_equal(hang_after_profiling_during_a_return(false), "fail");
}

static void any_symptom_is_only_for_damage(void **state)
{
    struct error error;
    const struct judge_options options = {
        .expected_folder = expected_folder_with(
            "mine.yaml", "format: 1\nflakes:\n"
                         "  - {cases: '*', symptom: any, when: queue-destroyed, reason: Why.}\n")};
    assert_null(judge_load(&options, &error));
    assert_non_null(strstr(error.message, "names damage"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unmapped_scratch_is_known_only_at_address_zero),
        cmocka_unit_test(wrong_registers_are_known_only_for_their_known_causes),
        cmocka_unit_test(an_empty_grant_dates_from_its_request_even_without_an_end),
        cmocka_unit_test(damage_explains_what_follows_it_and_nothing_before),
        cmocka_unit_test(a_reclaim_overlaps_only_operations_of_its_own_queue),
        cmocka_unit_test(profiling_explains_a_lost_grant_only_during_its_request),
        cmocka_unit_test(profiling_explains_a_hang_only_if_the_bit_stayed_set),
        cmocka_unit_test(any_symptom_is_only_for_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
