/* SPDX-License-Identifier: MIT */
/* The checks of reclaims and locks, each on a sound record and on one with a fault. */
#include <inttypes.h>

#include "tests/driver/judge/support_pool.h"
#include "tests/unit.h"

static void suspension(const char *edge, uint64_t cutoff, unsigned thread)
{
    script_fact("suspension", "'queue':1,'edge':'%s','cutoff':%" PRIu64 ",'last_used':7,'tid':%u",
                edge, cutoff, thread);
}

static void begin_reclaim(void)
{
    begin();
    fault = ",'has_cutoff':true,'read_index':8";
    retain_new(1, LOW);
    script_event(1, "reclaim", "start", false);
}

/* The MI210 of these records has no async reclaim, so its policy is left out. */
static const struct verdict *judged_reclaim(void)
{
    program(1, 0, 0, 0);
    script_event(1, "reclaim", "end", false);
    script_finish();
    return script_judge_with((struct judge_options){.policy = POLICY_NONE});
}

static void a_reclaim_keeps_to_the_protocol(void **state)
{
    begin_reclaim();
    suspension("start", NO_CUTOFF, 1);
    suspension("end", 7, 1);
    assert_passes(judged_reclaim());

    begin_reclaim();
    assert_finds(judged_reclaim(), SYMPTOM_RECLAIM_WITHOUT_SUSPEND);

    begin_reclaim();
    suspension("start", 7, 1);
    suspension("end", 7, 1);
    assert_contains(assert_finds(judged_reclaim(), SYMPTOM_RECLAIM_WITHOUT_SUSPEND)->message,
                    "before");

    begin_reclaim();
    suspension("start", NO_CUTOFF, 1);
    suspension("end", NO_CUTOFF, 1);
    assert_contains(assert_finds(judged_reclaim(), SYMPTOM_RECLAIM_WITHOUT_SUSPEND)->message,
                    "resumed");

    begin_reclaim();
    suspension("start", NO_CUTOFF, 1);
    suspension("end", 6, 1);
    assert_finds(judged_reclaim(), SYMPTOM_WRONG_CUTOFF);

    begin_reclaim();
    suspension("start", NO_CUTOFF, 1);
    suspension("end", 7, 1);
    fault = ",'has_cutoff':true,'read_index':7";
    assert_finds(judged_reclaim(), SYMPTOM_RELEASED_IN_USE);
}

static void two_threads_in_one_critical_section_are_seen(void **state)
{
    begin();
    script_fact("scratch-block",
                "'agent':0,'change':'refused','base':%" PRIu64 ",'bytes':4096,"
                "'concurrent':true",
                LOW);
    assert_contains(assert_finds(judged(), SYMPTOM_LOCK_NOT_HELD)->message, "pool");

    begin_reclaim();
    suspension("start", NO_CUTOFF, 1);
    script_fact("event", "'queue':1,'operation':'reclaim','edge':'start','tid':2");
    suspension("start", NO_CUTOFF, 2);
    assert_true(verdict_has_symptom(judged(), symptom_name(SYMPTOM_LOCK_NOT_HELD)));
}

static void an_empty_queue_is_not_reclaimed(void **state)
{
    script_begin((struct script_setup){.version = ROCM_6_4, .gpu = MI300X});
    fault = "";
    program(1, 0, 0, 0);
    script_event(1, "reclaim", "start", false);
    script_event(1, "reclaim", "end", false);
    assert_contains(assert_finds(judged(), SYMPTOM_UNEXPECTED_RECLAIM)->message, "no scratch");
}

static void a_failed_allocation_reclaims_every_queue(void **state)
{
    script_begin((struct script_setup){.version = ROCM_6_4, .gpu = MI300X});
    fault = "";
    block("mapped", POOL, RESERVE_BYTES);
    program(1, POOL, 0, 0);
    census(-(int64_t)RESERVE_BYTES);
    script_fact("call-failed", "'call':'hsa_amd_memory_pool_allocate','expected':true,'status':%d",
                QUEUE_STATUS_OUT_OF_RESOURCES);
    assert_finds(judged(), SYMPTOM_MISSING_RECLAIM);
}

static void every_symptom_was_shown(void **state)
{
    assert_every_pool_symptom_seen(CHECKS_OF_RECLAIMS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reclaim_keeps_to_the_protocol),
        cmocka_unit_test(two_threads_in_one_critical_section_are_seen),
        cmocka_unit_test(an_empty_queue_is_not_reclaimed),
        cmocka_unit_test(a_failed_allocation_reclaims_every_queue),
        cmocka_unit_test(every_symptom_was_shown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
