/* SPDX-License-Identifier: MIT */

#include <inttypes.h>

#include "common/size.h"
#include "driver/base/memory.h"
#include "tests/driver/judge/support_script.h"
#include "tests/unit.h"

enum {
    /* For a frame of 64 and one group. */
    MI300X_BYTES = 41943040,
    MI300X_SLOTS = 32,
};

static const struct verdict *finish_and_judge(void)
{
    script_finish();
    return script_judge();
}

static const struct verdict *judge_one_grant(struct script_launch shape, bool use_once,
                                             uint64_t bytes, unsigned slots)
{
    script_grant(shape, use_once, bytes, slots);
    return finish_and_judge();
}

static void path_bytes_and_slots_must_be_the_models(void **state)
{
    const struct script_launch small = {.frame = SMALL_FRAME};
    script_begin((struct script_setup){0});
    const struct finding *finding =
        assert_finds(judge_one_grant(small, true, 32768, SLOTS), SYMPTOM_WRONG_PATH);
    assert_string_equal(finding->expected, "primary, 13631488 bytes");
    assert_string_equal(finding->observed, "use-once, 32768 bytes");

    script_begin((struct script_setup){0});
    assert_finds(judge_one_grant(small, false, SMALL_BYTES + 4096, SLOTS), SYMPTOM_WRONG_SIZE);
    assert_passes(script_judge_with((struct judge_options){.policy = POLICY_NONE}));

    script_begin((struct script_setup){0});
    assert_finds(judge_one_grant(small, false, SMALL_BYTES, 1), SYMPTOM_WRONG_SLOTS);
}

static void the_programmed_stride_must_be_the_models(void **state)
{
    script_begin((struct script_setup){0});
    unsigned launch = script_submit((struct script_launch){.frame = SMALL_FRAME});
    script_alloc_start(launch);
    script_fact("event",
                "'queue':1,'operation':'alloc','edge':'end','index':0,'bytes':%d,'slots':8,'wave_"
                "bytes':5120",
                SMALL_BYTES);
    script_complete(launch);
    assert_finds(finish_and_judge(), SYMPTOM_WRONG_STRIDE);
}

static void the_recorded_environment_is_what_counts(void **state)
{
    script_begin((struct script_setup){0});
    script_fact("setting", "'name':'HSA_SCRATCH_SINGLE_LIMIT','value':'140MiB'");
    assert_passes(
        judge_one_grant((struct script_launch){.frame = SMALL_FRAME}, true, 32768, SLOTS));
}

static void hold_most_of_the_share(void)
{
    script_begin((struct script_setup){0});
    for (unsigned queue = 1; queue <= 3; queue++)
        script_primary(queue, LARGEST_PRIMARY_FRAME, LARGEST_PRIMARY_BYTES);
}

static const struct verdict *judge_fourth_queue(bool use_once)
{
    return judge_one_grant((struct script_launch){4, LARGEST_PRIMARY_FRAME, .groups = 1}, use_once,
                           use_once ? 352256 : LARGEST_PRIMARY_BYTES, SLOTS);
}

static void the_pools_share_is_counted_across_queues(void **state)
{
    hold_most_of_the_share();
    assert_passes(judge_fourth_queue(true));
    hold_most_of_the_share();
    assert_contains(assert_finds(judge_fourth_queue(false), SYMPTOM_WRONG_PATH)->message, "eighth");
}

static void while_a_queue_is_being_destroyed_either_outcome_is_right(void **state)
{
    for (int use_once = 0; use_once <= 1; use_once++) {
        hold_most_of_the_share();
        script_fact("queue-destroyed", "'queue':1,'edge':'start'");
        assert_passes(judge_fourth_queue(use_once));
    }
    hold_most_of_the_share();
    script_fact("queue-destroyed", "'queue':1,'edge':'start'");
    script_fact("queue-destroyed", "'queue':1,'edge':'end'");
    assert_finds(judge_fourth_queue(true), SYMPTOM_WRONG_PATH);
}

static void occupancy_may_be_lowered_only_when_memory_is_short(void **state)
{
    const struct script_launch large = {.frame = 16016, .groups = 10000};
    script_begin((struct script_setup){0});
    assert_finds(judge_one_grant(large, true, 319807488, 3328), SYMPTOM_WRONG_SIZE);

    script_begin((struct script_setup){0});
    script_fact("memory", "'free_bytes':%" PRIu64, 400 * MIB);
    const struct verdict *verdict = judge_one_grant(large, true, 319807488, 3328);
    assert_passes(verdict);
    assert_int_equal(verdict->launches[0].path, PATH_REDUCED);
}

/* Lowering starts from the whole-device size, so a small grid can keep all its slots. */
static void a_lowered_size_that_still_holds_the_grid_is_use_once(void **state)
{
    const struct script_launch small = {.frame = LARGEST_PRIMARY_FRAME};
    const uint64_t two_waves_per_cu = UINT64_C(2) * 104 * 64 * LARGEST_PRIMARY_FRAME;
    script_begin((struct script_setup){0});
    script_fact("memory", "'free_bytes':%" PRIu64, 10 * MIB);
    const struct verdict *verdict = judge_one_grant(small, true, two_waves_per_cu, SLOTS);
    assert_passes(verdict);
    assert_int_equal(verdict->launches[0].path, PATH_USE_ONCE);

    script_begin((struct script_setup){0});
    assert_finds(judge_one_grant(small, true, two_waves_per_cu, SLOTS), SYMPTOM_WRONG_PATH);
}

static void memory_that_another_program_took_is_no_false_alarm(void **state)
{
    script_begin((struct script_setup){0});
    unsigned launch = script_submit((struct script_launch){.frame = 16016, .groups = 10000});
    script_alloc_start(launch);
    script_fact("event", "'queue':1,'operation':'alloc','edge':'end','index':0,'use_once':true,"
                         "'bytes':319807488,'slots':3328,'free_bytes':1000000");
    script_free(1, true);
    script_complete(launch);
    assert_passes(finish_and_judge());
}

static void a_case_that_misses_its_path_is_no_pass(void **state)
{
    script_begin((struct script_setup){0});
    struct script_launch launch = {.frame = SMALL_FRAME, .keys = "'expect':'use-once,reused',"};
    const struct finding *finding =
        assert_finds(judge_one_grant(launch, false, SMALL_BYTES, SLOTS), SYMPTOM_PATH_NOT_REACHED);
    assert_string_equal(finding->expected, "reused or use-once");

    script_begin((struct script_setup){0});
    launch.keys = "'expect_bytes':4096,";
    assert_finds(judge_one_grant(launch, false, SMALL_BYTES, SLOTS), SYMPTOM_WRONG_SIZE);
}

static void displace(const char *version, bool with_free)
{
    script_begin((struct script_setup){.version = version});
    script_primary(1, SMALL_FRAME, SMALL_BYTES);
    unsigned launch = script_submit((struct script_launch){.frame = LARGEST_PRIMARY_FRAME});
    script_alloc_start(launch);
    if (with_free)
        script_free(1, false);
    script_alloc_end(launch, false, LARGEST_PRIMARY_BYTES, SLOTS);
    script_complete(launch);
    script_finish();
}

static void frees_of_retained_scratch_depend_on_the_release(void **state)
{
    displace(ROCM_7_2, true);
    assert_passes(script_judge());
    displace(ROCM_7_2, false);
    assert_finds(script_judge(), SYMPTOM_MISSING_FREE);
    assert_passes(script_judge_with((struct judge_options){.policy = "6.4.3"}));
    displace(ROCM_6_3, true);
    assert_finds(script_judge(), SYMPTOM_UNEXPECTED_FREE);
}

static void an_unknown_release_is_held_to_no_policy_unless_one_is_named(void **state)
{
    displace("1.99.0", false);
    const struct verdict *verdict = script_judge();
    assert_passes(verdict);
    assert_string_equal(verdict->policy, "");
    assert_note(verdict, "ROCr 1.99.0 is of no known release");
    verdict = script_judge_with((struct judge_options){.policy = "10"});
    assert_finds(verdict, SYMPTOM_MISSING_FREE);
    assert_note(verdict, "no build of that release was run");

    script_begin((struct script_setup){.version = ROCM_6_0});
    script_finish();
    assert_finds(script_judge_with((struct judge_options){.policy = "6.1"}),
                 SYMPTOM_MISSING_EVENTS);
}

static void begin_with_async_binding(const char *version)
{
    script_begin((struct script_setup){.version = version, .gpu = MI300X});
    unsigned launch = script_submit((struct script_launch){.frame = SMALL_FRAME});
    script_alloc(launch, false, MI300X_BYTES, MI300X_SLOTS);
    script_complete(launch);
}

static void set_limit(uint64_t bytes, const char *edge)
{
    script_fact("async-limit", "'agent':0,'bytes':%" PRIu64 ",'edge':'%s'", bytes, edge);
}

static void reclaim(void)
{
    script_event(1, "reclaim", "start", false);
    script_event(1, "reclaim", "end", false);
}

static void a_lower_limit_reclaims_and_then_applies(void **state)
{
    begin_with_async_binding(ROCM_6_4);
    set_limit(MIB, "start");
    reclaim();
    set_limit(MIB, "end");
    assert_passes(
        judge_one_grant((struct script_launch){.frame = SMALL_FRAME}, true, 131072, MI300X_SLOTS));

    begin_with_async_binding(ROCM_6_4);
    set_limit(MIB, "start");
    set_limit(MIB, "end");
    assert_finds(finish_and_judge(), SYMPTOM_MISSING_RECLAIM);
}

static void reject_limit(uint64_t reported)
{
    set_limit(64 * GIB, "start");
    script_fact("async-limit",
                "'agent':0,'bytes':%" PRIu64 ",'edge':'end','status':4097,'async_limit':%" PRIu64,
                64 * GIB, reported);
}

static void a_rejected_limit_leaves_the_one_that_held(void **state)
{
    const uint64_t reports[] = {GIB, 64 * GIB};
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        begin_with_async_binding(ROCM_6_4);
        set_limit(GIB, "start");
        set_limit(GIB, "end");
        reject_limit(reports[i]);
        if (reports[i] == GIB)
            assert_passes(finish_and_judge());
        else
            assert_contains(assert_finds(finish_and_judge(), SYMPTOM_WRONG_ASYNC_LIMIT)->message,
                            "rejected");
    }
}

static void during_a_change_of_limit_either_value_may_apply(void **state)
{
    for (int use_once = 0; use_once <= 1; use_once++) {
        script_begin((struct script_setup){.version = ROCM_6_4, .gpu = MI300X});
        unsigned launch = script_submit((struct script_launch){.frame = SMALL_FRAME});
        script_alloc_start(launch);
        set_limit(MIB, "start");
        set_limit(MIB, "end");
        script_alloc_end(launch, use_once, use_once ? 131072 : MI300X_BYTES, MI300X_SLOTS);
        if (use_once)
            script_free(1, true);
        script_complete(launch);
        assert_passes(finish_and_judge());
    }
}

static void async_reclaim_must_be_on_just_where_the_policy_says(void **state)
{
    begin_with_async_binding(ROCM_6_3);
    reclaim();
    assert_finds(finish_and_judge(), SYMPTOM_UNEXPECTED_RECLAIM);

    begin_with_async_binding(ROCM_6_3);
    set_limit(GIB, "start");
    set_limit(GIB, "end");
    assert_finds(finish_and_judge(), SYMPTOM_WRONG_ASYNC_LIMIT);

    script_begin((struct script_setup){.version = ROCM_6_4, .gpu = MI300X ",'async_limit':0"});
    assert_contains(assert_finds(finish_and_judge(), SYMPTOM_WRONG_ASYNC_LIMIT)->expected,
                    "25769803776");

    script_begin(
        (struct script_setup){.version = ROCM_6_4, .gpu = MI300X ",'max_async_limit':4294967296"});
    assert_contains(assert_finds(finish_and_judge(), SYMPTOM_WRONG_ASYNC_LIMIT)->expected,
                    "34359738368");
}

/* Two use-once launches and a control are inside the span, and a third use-once is outside. */
static const struct verdict *judge_bound(const char *header, const char *kind, unsigned limit)
{
    script_begin((struct script_setup){.header = header});
    script_use_once(1);
    script_fact("memory", "'label':'a','free_bytes':%" PRIu64, 60 * GIB);
    script_use_once(1);
    unsigned launch = script_submit((struct script_launch){.frame = USE_ONCE_FRAME});
    script_alloc_start(launch);
    script_alloc_end(launch - 1, true, USE_ONCE_BYTES, SLOTS);
    script_free(1, true);
    script_complete(launch);
    script_complete(script_submit((struct script_launch){.frame = 0}));
    script_fact("memory", "'label':'b','free_bytes':%" PRIu64, 60 * GIB);
    script_fact("check", "'kind':'%s','from':'a','to':'b','limit':%u", kind, limit);
    return finish_and_judge();
}

static void bounds_count_what_happened_in_their_span(void **state)
{
    assert_passes(judge_bound(NULL, "max-allocations", 2));
    assert_finds(judge_bound(NULL, "max-allocations", 1), SYMPTOM_TOO_MANY_ALLOCATIONS);
    assert_passes(judge_bound(NULL, "min-reclaims", 0));
    assert_finds(judge_bound(NULL, "min-reclaims", 1), SYMPTOM_TOO_FEW_RECLAIMS);
    assert_passes(judge_bound(NULL, "max-wrong-dispatch-ids", 1));
    assert_finds(judge_bound(NULL, "max-wrong-dispatch-ids", 0), SYMPTOM_WRONG_DISPATCH_ID);
    assert_finds(judge_bound(NULL, "max-surprises", 0), SYMPTOM_MISSING_EVIDENCE);
}

static const struct verdict *judge_cache(const char *kind, unsigned limit, unsigned second_base)
{
    script_begin((struct script_setup){0});
    for (unsigned i = 0; i < 2; i++) {
        script_fact("memory", "'label':'a','free_bytes':%" PRIu64, 60 * GIB);
        const unsigned launch = script_submit((struct script_launch){.frame = USE_ONCE_FRAME});
        script_alloc_start(launch);
        script_fact("event",
                    "'queue':1,'operation':'alloc','edge':'end','index':%u,'use_once':true,"
                    "'bytes':%d,'slots':%d,'base':%u",
                    launch, USE_ONCE_BYTES, SLOTS, i ? second_base : 4096);
        script_free(1, true);
        script_complete(launch);
    }
    script_fact("memory", "'label':'b','free_bytes':%" PRIu64, 60 * GIB);
    script_fact("check", "'kind':'%s','from':'a','to':'b','limit':%u", kind, limit);
    return finish_and_judge();
}

static void a_cache_hit_is_a_grant_where_an_earlier_one_was(void **state)
{
    assert_passes(judge_cache("min-cache-hits", 1, 4096));
    assert_finds(judge_cache("min-cache-hits", 1, 8192), SYMPTOM_CACHE_MISSED);
    assert_passes(judge_cache("max-cache-hits", 0, 8192));
    assert_finds(judge_cache("max-cache-hits", 0, 4096), SYMPTOM_CACHE_NOT_TRIMMED);
}

static void stalls_are_judged_on_hardware_only(void **state)
{
    assert_passes(judge_bound(NULL, "max-stall-percent", 50));
    assert_finds(judge_bound(NULL, "max-stall-percent", 49), SYMPTOM_STALLED);
    const struct verdict *verdict = judge_bound("'simulated':true,", "max-stall-percent", 49);
    assert_passes(verdict);
    assert_note(verdict, "hardware only");
}

static void every_symptom_of_this_layer_has_been_shown(void **state)
{
    assert_every_symptom_seen(LAYER_POLICY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(path_bytes_and_slots_must_be_the_models),
        cmocka_unit_test(the_programmed_stride_must_be_the_models),
        cmocka_unit_test(the_recorded_environment_is_what_counts),
        cmocka_unit_test(the_pools_share_is_counted_across_queues),
        cmocka_unit_test(while_a_queue_is_being_destroyed_either_outcome_is_right),
        cmocka_unit_test(occupancy_may_be_lowered_only_when_memory_is_short),
        cmocka_unit_test(a_lowered_size_that_still_holds_the_grid_is_use_once),
        cmocka_unit_test(memory_that_another_program_took_is_no_false_alarm),
        cmocka_unit_test(a_case_that_misses_its_path_is_no_pass),
        cmocka_unit_test(frees_of_retained_scratch_depend_on_the_release),
        cmocka_unit_test(an_unknown_release_is_held_to_no_policy_unless_one_is_named),
        cmocka_unit_test(a_lower_limit_reclaims_and_then_applies),
        cmocka_unit_test(a_rejected_limit_leaves_the_one_that_held),
        cmocka_unit_test(during_a_change_of_limit_either_value_may_apply),
        cmocka_unit_test(async_reclaim_must_be_on_just_where_the_policy_says),
        cmocka_unit_test(bounds_count_what_happened_in_their_span),
        cmocka_unit_test(a_cache_hit_is_a_grant_where_an_earlier_one_was),
        cmocka_unit_test(stalls_are_judged_on_hardware_only),
        cmocka_unit_test(every_symptom_of_this_layer_has_been_shown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
