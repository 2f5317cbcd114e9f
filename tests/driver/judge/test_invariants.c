/* SPDX-License-Identifier: MIT */
#include <signal.h>

#include "tests/driver/judge/support_script.h"
#include "tests/unit.h"

static unsigned begin_with_pending(unsigned frame)
{
    script_begin((struct script_setup){0});
    return script_submit((struct script_launch){.frame = frame});
}

/* Invariants hold for any runtime, so these tests use no policy. */
static const struct verdict *judge(void)
{
    return script_judge_with((struct judge_options){.policy = POLICY_NONE});
}

static const struct verdict *finish_and_judge(void)
{
    script_finish();
    return judge();
}

static void each_way_of_dying_has_its_own_symptom(void **state)
{
    static const struct {
        int signal;
        enum symptom symptom;
        const char *log;
    } rows[] = {
        {SIGSEGV, SYMPTOM_CRASH, ""},
        {SIGABRT, SYMPTOM_ABORT, "free(): invalid pointer"},
        {SIGABRT, SYMPTOM_ASSERTION, "a\\nworker: queue.cpp:9: f(): Assertion `waves` failed.\\n"},
        {SIGABRT, SYMPTOM_MEMORY_FAULT, "Memory access fault by GPU node-1"},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        script_alloc_start(begin_with_pending(SMALL_FRAME));
        script_die(rows[i].signal, rows[i].log);
        assert_int_equal(assert_finds(judge(), rows[i].symptom)->launch, 0);
    }

    script_alloc_start(begin_with_pending(SMALL_FRAME));
    script_fact("queue-created", "'queue':9,'agent':0");
    script_fact("queue-destroyed", "'queue':9,'edge':'end'");
    script_die(SIGSEGV, "");
    assert_contains(assert_finds(judge(), SYMPTOM_CRASH)->message,
                    "after a queue was destroyed during a scratch request");

    script_complete(begin_with_pending(0));
    script_fact("finished", "'seq':0");
    script_die(SIGABRT, "");
    assert_finds(judge(), SYMPTOM_CRASH_AT_EXIT);
}

static void a_deadline_that_passes_is_a_hang(void **state)
{
    begin_with_pending(0);
    script_fact("end", "'signal':9,'timed_out':true");
    assert_null(strstr(assert_finds(judge(), SYMPTOM_HANG)->message, "reclaimed"));

    script_alloc(begin_with_pending(USE_ONCE_FRAME), true, USE_ONCE_BYTES, SLOTS);
    script_event(1, "reclaim", "start", false);
    script_event(1, "reclaim", "end", false);
    script_fact("end", "'signal':9,'timed_out':true");
    assert_contains(assert_finds(judge(), SYMPTOM_HANG)->message,
                    "after use-once scratch was reclaimed");

    begin_with_pending(0);
    script_event(0, "reclaim", "start", false);
    script_fact("end", "'signal':9,'timed_out':true");
    assert_contains(assert_finds(judge(), SYMPTOM_HANG)->message, "a queue that is gone");

    script_result(begin_with_pending(0));
    script_fact("settled", "'settled':false");
    assert_finds(finish_and_judge(), SYMPTOM_UNSETTLED);
}

static void an_abort_after_a_stopped_queue_is_not_a_second_symptom(void **state)
{
    begin_with_pending(0);
    script_fact("queue-error", "'queue':1,'status':42,'message':'illegal instruction'");
    script_fact("call-failed", "'call':'hipStreamSynchronize'");
    script_die(SIGABRT, "");
    assert_finds(judge(), SYMPTOM_QUEUE_ERROR);

    begin_with_pending(0);
    script_fact("violation", "'symptom':'outside-slot','fatal':true,'address':1,'index':0");
    script_die(SIGABRT, "");
    assert_int_equal(judge()->finding_count, 1);
    assert_true(verdict_has_symptom(judge(), "outside-slot"));
}

static void a_violation_that_the_simulator_survives_hides_nothing(void **state)
{
    begin_with_pending(0);
    script_fact("violation", "'symptom':'uneven-wave-count'");
    script_fact("end", "'signal':9,'timed_out':true");
    assert_true(verdict_has_symptom(judge(), "uneven-wave-count"));
    assert_true(verdict_has_symptom(judge(), "hang"));
}

static void a_call_may_fail_only_if_the_case_wants_it_to(void **state)
{
    script_complete(begin_with_pending(0));
    script_fact("call-failed", "'call':'hipMalloc','expected':true");
    assert_passes(finish_and_judge());
    script_fact("call-failed", "'call':'hipStreamCreate'");
    assert_contains(assert_finds(judge(), SYMPTOM_CALL_FAILED)->message, "hipStreamCreate");

    script_begin((struct script_setup){0});
    script_fact("launch",
                "'launch':0,'frame':200000,'expect':'refused','grid':[1,1,1],'block':[1,1,1]");
    script_fact("call-failed", "'call':'hipModuleLaunchKernel','launch':0");
    script_fact("end", "'exit_code':1");
    assert_passes(script_judge());
}

static void a_refusal_needs_a_cause(void **state)
{
    script_refuse(begin_with_pending(USE_ONCE_FRAME));
    script_die(SIGABRT, "");
    assert_finds(judge(), SYMPTOM_UNEXPECTED_REFUSAL);

    script_refuse(begin_with_pending(131060));
    script_die(SIGABRT, "");
    assert_passes(judge());
    assert_int_equal(judge()->launches[0].path, PATH_REFUSED);
}

static void a_refusal_explains_an_abort_that_has_no_queue_error(void **state)
{
    unsigned launch = begin_with_pending(131060);
    script_alloc_start(launch);
    script_fact("event",
                "'queue':1,'operation':'alloc','edge':'end','index':0,'bytes':1,'failed':true");
    script_die(SIGABRT, "");
    assert_passes(judge());

    script_begin((struct script_setup){.version = ROCM_6_0});
    script_submit((struct script_launch){.frame = 131060, .keys = "'expect':'refused',"});
    script_die(SIGABRT, "Queue inactivated: HSA_STATUS_ERROR_OUT_OF_RESOURCES");
    assert_passes(judge());
}

static void refuse_with_no_memory(const char *launch_keys)
{
    script_begin((struct script_setup){0});
    script_fact("memory", "'free_bytes':4096");
    script_refuse(
        script_submit((struct script_launch){.frame = USE_ONCE_FRAME, .keys = launch_keys}));
}

static void full_memory_excuses_a_refusal_but_not_a_hang(void **state)
{
    refuse_with_no_memory(NULL);
    script_die(SIGABRT, "");
    assert_passes(judge());

    refuse_with_no_memory("'expect':'reduced',");
    script_die(SIGABRT, "");
    assert_finds(judge(), SYMPTOM_UNEXPECTED_REFUSAL);

    refuse_with_no_memory("'expect':'refused',");
    script_fact("end", "'signal':9,'timed_out':true");
    assert_finds(judge(), SYMPTOM_HANG_AFTER_REFUSAL);
}

static void a_request_must_wait_for_use_once_scratch_to_come_back(void **state)
{
    script_begin((struct script_setup){0});
    script_alloc(script_submit((struct script_launch){1, 16016, .groups = 10000}), true, 3411279872,
                 3328);
    script_refuse(script_submit((struct script_launch){2, 16016, .groups = 10000}));
    script_die(SIGABRT, "");
    assert_int_equal(assert_finds(judge(), SYMPTOM_REFUSED_INSTEAD_OF_WAITING)->launch, 1);

    /* With room for both there was nothing to wait for, so this is another bug. */
    script_begin((struct script_setup){0});
    script_alloc(script_submit((struct script_launch){1, USE_ONCE_FRAME, .groups = 1}), true,
                 USE_ONCE_BYTES, SLOTS);
    script_refuse(script_submit((struct script_launch){2, USE_ONCE_FRAME, .groups = 1}));
    script_die(SIGABRT, "");
    assert_finds(judge(), SYMPTOM_UNEXPECTED_REFUSAL);

    script_begin((struct script_setup){.version = ROCM_6_0});
    script_submit((struct script_launch){1, 16016, .groups = 10000});
    script_submit((struct script_launch){2, 16016, .groups = 10000});
    script_fact("queue-error", "'queue':2,'status':4104,'read_index':1");
    script_die(SIGABRT, "");
    assert_finds(judge(), SYMPTOM_REFUSED_INSTEAD_OF_WAITING);
}

static void the_packet_must_carry_the_whole_frame(void **state)
{
    script_begin((struct script_setup){.version = ROCM_6_0});
    script_complete(script_submit((struct script_launch){.frame = 32768, .packet_frame = 16384}));
    assert_contains(assert_finds(finish_and_judge(), SYMPTOM_FRAME_SHORTENED)->observed, "16384");
}

static void any_one_lost_event_gives_one_finding_that_names_it(void **state)
{
    static const char *const left_alone[] = {"ALLOC END", "ALLOC START", "FREE END", "FREE START"};
    for (unsigned lost = 0; lost < 4; lost++) {
        unsigned launch = begin_with_pending(USE_ONCE_FRAME);
        if (lost != 0)
            script_alloc_start(launch);
        if (lost != 1)
            script_alloc_end(launch, true, USE_ONCE_BYTES, SLOTS);
        if (lost != 2)
            script_event(1, "free", "start", true);
        if (lost != 3)
            script_event(1, "free", "end", true);
        script_complete(launch);
        script_use_once(1);
        const struct verdict *verdict = finish_and_judge();
        assert_int_equal(verdict->finding_count, 1);
        assert_contains(assert_finds(verdict, SYMPTOM_UNPAIRED_EVENT)->message, left_alone[lost]);
    }
}

static void a_request_ends_before_its_refusal_is_reported(void **state)
{
    script_begin((struct script_setup){0});
    script_alloc_start(
        script_submit((struct script_launch){.frame = 256 * 1024, .keys = "'expect':'refused',"}));
    script_fact("queue-error", "'queue':1,'status':%d", QUEUE_STATUS_OUT_OF_RESOURCES);
    script_die(SIGABRT, "");
    assert_contains(assert_finds(script_judge(), SYMPTOM_UNPAIRED_EVENT)->message, "has no END");
}

static void pairs_nest_and_a_queue_asks_once_at_a_time(void **state)
{
    script_begin((struct script_setup){0});
    script_primary(1, SMALL_FRAME, SMALL_BYTES);
    script_event(1, "reclaim", "start", false);
    script_event(2, "reclaim", "start", false);
    script_event(1, "reclaim", "end", false);
    script_event(2, "reclaim", "end", false);
    assert_finds(finish_and_judge(), SYMPTOM_CROSSED_EVENTS);

    unsigned launch = begin_with_pending(SMALL_FRAME);
    script_alloc_start(launch);
    script_alloc(launch, false, SMALL_BYTES, SLOTS);
    script_alloc_end(launch, false, SMALL_BYTES, SLOTS);
    script_complete(launch);
    assert_finds(finish_and_judge(), SYMPTOM_OVERLAPPING_ALLOCATIONS);
}

static void a_dispatch_asks_exactly_when_it_does_not_fit(void **state)
{
    script_begin((struct script_setup){0});
    script_primary(1, 0, SMALL_BYTES);
    assert_finds(finish_and_judge(), SYMPTOM_STRAY_ALLOCATION);

    script_begin((struct script_setup){0});
    script_primary(1, SMALL_FRAME, SMALL_BYTES);
    script_primary(1, SMALL_FRAME, SMALL_BYTES);
    assert_finds(finish_and_judge(), SYMPTOM_NEEDLESS_ALLOCATION);

    script_begin((struct script_setup){0});
    script_primary(1, SMALL_FRAME, SMALL_BYTES);
    script_complete(script_submit((struct script_launch){.frame = SMALL_FRAME + 4}));
    assert_finds(finish_and_judge(), SYMPTOM_MISSING_ALLOCATION);

    script_begin((struct script_setup){0});
    script_use_once(1);
    script_complete(script_submit((struct script_launch){.frame = 4}));
    assert_finds(finish_and_judge(), SYMPTOM_MISSING_ALLOCATION);
}

static void a_queued_dispatch_is_judged_by_what_is_bound_at_its_turn(void **state)
{
    unsigned first = begin_with_pending(SMALL_FRAME);
    unsigned fits = script_submit((struct script_launch){.frame = SMALL_FRAME});
    unsigned displaces = script_submit((struct script_launch){.frame = USE_ONCE_FRAME});
    script_alloc(first, false, SMALL_BYTES, SLOTS);
    unsigned late = script_submit((struct script_launch){.frame = SMALL_FRAME});
    script_alloc(displaces, true, USE_ONCE_BYTES, SLOTS);
    script_free(1, true);
    script_complete(first);
    script_complete(fits);
    script_complete(displaces);
    script_complete(late);
    const struct verdict *verdict = finish_and_judge();
    assert_int_equal(assert_finds(verdict, SYMPTOM_MISSING_ALLOCATION)->launch, late);
    assert_int_equal(verdict->finding_count, 1);
}

static void a_grant_holds_a_group_and_all_of_a_cooperative_grid(void **state)
{
    script_begin((struct script_setup){0});
    script_primary(1, SMALL_FRAME, SMALL_FRAME * 64 - 1);
    assert_finds(finish_and_judge(), SYMPTOM_UNDERSIZED_ALLOCATION);

    script_begin((struct script_setup){0});
    script_fact("queue-created", "'queue':9,'agent':0,'cooperative':true");
    script_primary(9, SMALL_FRAME, UINT64_C(64) * SMALL_FRAME * 7);
    assert_finds(finish_and_judge(), SYMPTOM_COOPERATIVE_REDUCED);
}

static void use_once_scratch_is_returned_exactly_once(void **state)
{
    unsigned launch = begin_with_pending(USE_ONCE_FRAME);
    script_alloc(launch, true, USE_ONCE_BYTES, SLOTS);
    script_complete(launch);
    script_fact("queue-destroyed", "'queue':1,'edge':'start'");
    script_fact("queue-destroyed", "'queue':1,'edge':'end'");
    assert_finds(finish_and_judge(), SYMPTOM_USE_ONCE_NOT_RETURNED);

    launch = begin_with_pending(USE_ONCE_FRAME);
    script_alloc(launch, true, USE_ONCE_BYTES, SLOTS);
    script_use_once(1);
    script_complete(launch);
    assert_contains(assert_finds(finish_and_judge(), SYMPTOM_USE_ONCE_NOT_RETURNED)->message,
                    "next request");

    script_begin((struct script_setup){0});
    script_use_once(1);
    script_free(1, true);
    assert_finds(finish_and_judge(), SYMPTOM_FREE_WITHOUT_ALLOCATION);
}

static void memory_may_grow_up_to_the_cases_bound(void **state)
{
    script_begin((struct script_setup){0});
    script_fact("memory", "'label':'a','free_bytes':9000");
    script_fact("memory", "'label':'b','free_bytes':8000");
    script_fact("check", "'kind':'max-memory-growth','from':'a','to':'b','limit':1000");
    assert_passes(finish_and_judge());
    script_fact("check", "'kind':'max-memory-growth','from':'a','to':'b','limit':999");
    assert_finds(judge(), SYMPTOM_MEMORY_GROWTH);
}

static void a_symptom_that_repeats_is_counted_rather_than_listed(void **state)
{
    script_begin((struct script_setup){0});
    for (int i = 0; i < 10; i++)
        script_complete(script_submit((struct script_launch){.frame = 4}));
    const struct verdict *verdict = finish_and_judge();
    assert_int_equal(verdict->finding_count, 3);
    assert_int_equal(verdict->findings[2].occurrences, 8);
}

static void every_symptom_of_this_layer_has_been_shown(void **state)
{
    assert_every_symptom_seen(LAYER_INVARIANT);
}

static void both_ends_of_an_operation_have_its_flags(void **state)
{
    for (unsigned marked = 0; marked < 3; marked++) {
        script_begin((struct script_setup){.version = ROCM_7_2});
        const unsigned launch = script_submit((struct script_launch){.frame = USE_ONCE_FRAME});
        script_alloc(launch, true, USE_ONCE_BYTES, SLOTS);
        script_event(1, "free", "start", marked == 1);
        script_event(1, "free", "end", marked == 2);
        script_complete(launch);
        script_finish();
        assert_finds(script_judge(), SYMPTOM_WRONG_EVENT_FLAGS);
    }
}

static void a_request_ends_with_the_id_that_it_began_with(void **state)
{
    script_begin((struct script_setup){.version = ROCM_7_2});
    const unsigned launch = script_submit((struct script_launch){.frame = SMALL_FRAME});
    script_alloc_start(launch);
    script_fact("event",
                "'queue':1,'operation':'alloc','edge':'end','index':9,'bytes':%d,'slots':%d",
                SMALL_BYTES, SLOTS);
    script_complete(launch);
    script_finish();
    assert_finds(script_judge(), SYMPTOM_WRONG_DISPATCH_ID);
}

static void a_refusal_that_was_outlived_excuses_nothing_later(void **state)
{
    script_begin((struct script_setup){0});
    const unsigned launch = script_submit((struct script_launch){.frame = 1 << 20});
    script_refuse(launch);
    script_fact("abandoned", "'launch':%u", launch);
    script_die(SIGABRT, "");
    assert_finds(script_judge(), SYMPTOM_ABORT);
}

static void abandon_behind_a_refusal(const char *keys)
{
    script_begin((struct script_setup){0});
    const unsigned refused = script_submit((struct script_launch){.frame = 1 << 20});
    const unsigned next = script_submit((struct script_launch){.frame = SMALL_FRAME, .keys = keys});
    script_refuse(refused);
    script_fact("abandoned", "'launch':%u", refused);
    script_fact("abandoned", "'launch':%u", next);
    script_finish();
}

static void a_launch_behind_a_refusal_is_owed_a_result_only_if_it_expects_a_path(void **state)
{
    abandon_behind_a_refusal(NULL);
    assert_passes(script_judge());
    abandon_behind_a_refusal("'expect':'primary',");
    assert_finds(script_judge(), SYMPTOM_MISSING_EVIDENCE);
}

static void a_refusal_is_judged_where_no_worker_announced_the_launch(void **state)
{
    script_begin((struct script_setup){0});
    script_fact("packet", "'queue':1,'index':0,'frame':%d,'grid':[64,1,1],'block':[64,1,1]",
                1 << 20);
    script_fact("event", "'queue':1,'operation':'alloc','edge':'start','index':0");
    script_fact("event",
                "'queue':1,'operation':'alloc','edge':'end','index':0,'use_once':true,"
                "'bytes':%d,'slots':%d",
                USE_ONCE_BYTES, SLOTS);
    script_fact("queue-error", "'queue':1,'status':%d", QUEUE_STATUS_OUT_OF_RESOURCES);
    script_finish();
    const struct verdict *verdict = script_judge();
    assert_int_equal(verdict->launch_count, 1);
    assert_int_equal(verdict->launches[0].path, PATH_REFUSED);
    assert_passes(verdict);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_refusal_is_judged_where_no_worker_announced_the_launch),
        cmocka_unit_test(both_ends_of_an_operation_have_its_flags),
        cmocka_unit_test(a_request_ends_with_the_id_that_it_began_with),
        cmocka_unit_test(a_refusal_that_was_outlived_excuses_nothing_later),
        cmocka_unit_test(a_launch_behind_a_refusal_is_owed_a_result_only_if_it_expects_a_path),
        cmocka_unit_test(each_way_of_dying_has_its_own_symptom),
        cmocka_unit_test(a_deadline_that_passes_is_a_hang),
        cmocka_unit_test(an_abort_after_a_stopped_queue_is_not_a_second_symptom),
        cmocka_unit_test(a_violation_that_the_simulator_survives_hides_nothing),
        cmocka_unit_test(a_call_may_fail_only_if_the_case_wants_it_to),
        cmocka_unit_test(a_refusal_needs_a_cause),
        cmocka_unit_test(a_refusal_explains_an_abort_that_has_no_queue_error),
        cmocka_unit_test(full_memory_excuses_a_refusal_but_not_a_hang),
        cmocka_unit_test(a_request_must_wait_for_use_once_scratch_to_come_back),
        cmocka_unit_test(the_packet_must_carry_the_whole_frame),
        cmocka_unit_test(any_one_lost_event_gives_one_finding_that_names_it),
        cmocka_unit_test(a_request_ends_before_its_refusal_is_reported),
        cmocka_unit_test(pairs_nest_and_a_queue_asks_once_at_a_time),
        cmocka_unit_test(a_dispatch_asks_exactly_when_it_does_not_fit),
        cmocka_unit_test(a_queued_dispatch_is_judged_by_what_is_bound_at_its_turn),
        cmocka_unit_test(a_grant_holds_a_group_and_all_of_a_cooperative_grid),
        cmocka_unit_test(use_once_scratch_is_returned_exactly_once),
        cmocka_unit_test(memory_may_grow_up_to_the_cases_bound),
        cmocka_unit_test(a_symptom_that_repeats_is_counted_rather_than_listed),
        cmocka_unit_test(every_symptom_of_this_layer_has_been_shown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
