/* SPDX-License-Identifier: MIT */
/* The checks of the pool's blocks, each on a sound record and on one with a fault. */
#include <inttypes.h>

#include "driver/base/memory.h"
#include "tests/driver/judge/support_pool.h"
#include "tests/unit.h"

static void a_sound_life_of_blocks_passes(void **state)
{
    begin();
    retain_new(1, LOW);
    use_new_once(2, HIGH);
    program(1, LOW, SMALL_BYTES, SMALL_FRAME);
    program(2, 0, 0, 0);
    census(USE_ONCE_BYTES);
    destroy(1);
    census(USE_ONCE_BYTES + SMALL_BYTES + OTHER_BYTES);
    take_cached(2, HIGH, USE_ONCE_FRAME);
    take_cached(3, LOW, SMALL_FRAME);
    block("unmapped", HIGH, USE_ONCE_BYTES);
    take_reserve(2);
    script_fact("queue-destroyed", "'queue':3,'edge':'start'");
    block("unmapped", LOW, SMALL_BYTES);
    script_fact("queue-destroyed", "'queue':3,'edge':'end'");
    retain_new(4, LOW);
    script_fact("shut-down", "'agent':0,'mapped_bytes':0,'reserved_bytes':0");
    assert_passes(judged());
}

static void a_binding_has_mapped_memory_of_its_own(void **state)
{
    begin();
    take_cached(1, LOW, SMALL_FRAME);
    assert_finds(judged(), SYMPTOM_BINDING_UNMAPPED);

    begin();
    retain_new(1, LOW);
    take_cached(2, LOW, SMALL_FRAME);
    assert_finds(judged(), SYMPTOM_BINDINGS_OVERLAP);

    begin();
    retain_new(1, LOW);
    block("unmapped", LOW, SMALL_BYTES);
    assert_finds(judged(), SYMPTOM_RELEASED_IN_USE);

    begin();
    use_new_once(1, HIGH);
    program(1, HIGH, USE_ONCE_BYTES, USE_ONCE_FRAME);
    assert_finds(judged(), SYMPTOM_BINDING_NOT_CLEARED);

    begin();
    use_new_once(1, HIGH);
    program(1, HIGH, 0, 0);
    assert_finds(judged(), SYMPTOM_BINDING_NOT_CLEARED);
}

static void what_was_taken_comes_back(void **state)
{
    begin();
    retain_new(1, LOW);
    destroy(1);
    census(0);
    assert_contains(assert_finds(judged(), SYMPTOM_SCRATCH_LEAKED)->message, "13 MiB");

    begin();
    take_reserve(1);
    census(-(int64_t)RESERVE_BYTES);
    assert_contains(assert_finds(judged(), SYMPTOM_SCRATCH_LEAKED)->message, "140 MiB");

    begin();
    retain_new(1, LOW);
    census(SMALL_BYTES);
    assert_finds(judged(), SYMPTOM_FREE_MEMORY_OVERSTATED);

    begin();
    block("refused", POOL, SMALL_BYTES);
    assert_contains(assert_finds(judged(), SYMPTOM_SCRATCH_LEAKED)->message, "never unmapped");

    begin();
    script_fact("census", "'agent':0,'free_bytes':0,'stranded_bytes':4096");
    assert_contains(assert_finds(judged(), SYMPTOM_SCRATCH_LEAKED)->message, "never freed");

    begin();
    script_fact("census", "'agent':0,'hole':true");
    assert_finds(judged(), SYMPTOM_POOL_NOT_RESERVED);

    begin();
    script_fact("scratch-block", "'agent':0,'change':'unmapped','base':1,'still_mapped':true");
    assert_contains(assert_finds(judged(), SYMPTOM_SCRATCH_LEAKED)->message, "while it was mapped");

    begin();
    script_fact("shut-down", "'agent':0,'mapped_bytes':4096");
    assert_contains(assert_finds(judged(), SYMPTOM_SCRATCH_LEAKED)->message, "stayed mapped");

    begin();
    script_fact("shut-down", "'agent':0,'reserved_bytes':%" PRIu64, POOL_BYTES);
    assert_contains(assert_finds(judged(), SYMPTOM_SCRATCH_LEAKED)->message, "stayed reserved");
}

static void the_pool_is_laid_out_as_the_release_does(void **state)
{
    begin_with(POOL_BYTES / 2, RESERVE_BYTES);
    assert_contains(assert_finds(judged(), SYMPTOM_WRONG_POOL)->message, "pool has the wrong size");

    begin_with(POOL_BYTES, RESERVE_BYTES / 2);
    assert_contains(assert_finds(judged(), SYMPTOM_WRONG_POOL)->message, "reserve");

    begin();
    retain_new(1, LOW + SMALL_BYTES);
    assert_contains(assert_finds(judged(), SYMPTOM_WRONG_POOL)->message, "first free range");

    begin();
    use_new_once(1, LOW);
    assert_contains(assert_finds(judged(), SYMPTOM_WRONG_POOL)->message, "last free range");

    begin();
    script_fact("agent", MI210 ",'agent':1,'slots_per_cu':32,'wave':64");
    script_fact("scratch-pool", "'agent':1,'base':4096,'bytes':%" PRIu64, POOL_BYTES);
    script_fact("scratch-block", "'agent':1,'change':'mapped','base':4096,'bytes':4096");
    assert_contains(assert_finds(judged(), SYMPTOM_WRONG_POOL)->message, "never had a queue");
}

static void a_pool_on_a_gpu_of_unknown_shape_is_broken(void **state)
{
    script_begin((struct script_setup){.gpu = "'target':'gfx90a','cus':104"});
    script_fact("scratch-pool", "'agent':0,'base':%" PRIu64 ",'bytes':%" PRIu64, POOL, POOL_BYTES);
    use_new_once(1, HIGH);
    assert_int_equal(judged()->status, STATUS_BROKEN);
}

static void a_range_may_come_free_after_a_request_has_chosen(void **state)
{
    for (int unmaps_first = 0; unmaps_first < 2; unmaps_first++) {
        begin();
        retain_new(1, LOW);
        block("refused", HIGH, USE_ONCE_BYTES);
        unsigned launch = unmaps_first ? 0 : ask(2, SMALL_FRAME);
        script_fact("queue-destroyed", "'queue':1,'edge':'start'");
        script_fact("scratch-block", "'agent':0,'change':'unmapped','base':%" PRIu64 ",'bytes':%d",
                    LOW, SMALL_BYTES);
        launch = unmaps_first ? ask(2, SMALL_FRAME) : launch;
        script_fact("queue-destroyed", "'queue':1,'edge':'end'");
        block("mapped", LOW + SMALL_BYTES, SMALL_BYTES);
        answer(2, launch, LOW + SMALL_BYTES, SMALL_FRAME);
        assert_passes(judged());
    }
}

static void a_queue_is_created_with_a_frame_in_every_slot(void **state)
{
    for (uint64_t divisor = 1; divisor <= 2; divisor++) {
        begin();
        block("mapped", LOW, SMALL_BYTES / divisor);
        script_fact("queue-created", "'queue':6,'agent':0,'address':6,'frame':%d", SMALL_FRAME);
        fault = ",'initial':true";
        program(6, LOW, SMALL_BYTES / divisor, SMALL_FRAME);
        if (divisor == 1)
            assert_passes(judged());
        else
            assert_finds(judged(), SYMPTOM_WRONG_SIZE);
    }
}

static void a_new_queue_is_owed_its_frame_if_all_scratch_is_retained(void **state)
{
    for (int retains = 0; retains <= 1; retains++) {
        script_begin((struct script_setup){0});
        script_fact("setting", "'name':'HSA_NO_SCRATCH_RECLAIM','value':'%d'", retains);
        script_fact("queue-created", "'queue':6,'agent':0,'address':6,'frame':%d", SMALL_FRAME);
        fault = ",'initial':true";
        program(6, 0, 0, 0);
        if (retains)
            assert_finds(judged(), SYMPTOM_WRONG_SIZE);
        else
            assert_passes(judged());
    }
}

static void scratch_is_in_the_memory_of_the_gpu(void **state)
{
    begin();
    const unsigned launch = ask(1, SMALL_FRAME);
    script_fact("scratch-block",
                "'agent':0,'change':'mapped','base':%" PRIu64 ",'bytes':%d,'on_host':true", LOW,
                SMALL_BYTES);
    answer(1, launch, LOW, SMALL_FRAME);
    assert_contains(assert_finds(judged(), SYMPTOM_WRONG_POOL)->message, "host's memory");
}

static void unmap_beside_a_creation(bool has_ended)
{
    begin();
    const unsigned launch = ask(1, USE_ONCE_FRAME);
    block("mapped", HIGH, USE_ONCE_BYTES);
    end_request(1, launch, HIGH, USE_ONCE_FRAME);
    script_fact("activity", "'name':'initial-scratch','edge':'start'");
    if (has_ended)
        script_fact("activity", "'name':'initial-scratch','edge':'end'");
    script_event(1, "free", "start", true);
    block("unmapped", HIGH, USE_ONCE_BYTES);
    script_event(1, "free", "end", true);
    script_complete(launch);
}

static void a_queue_may_mark_blocks_before_it_exists(void **state)
{
    unmap_beside_a_creation(false);
    assert_passes(judged());
    unmap_beside_a_creation(true);
    assert_finds(judged(), SYMPTOM_CACHE_MISSED);
}

static void refuse_most_of_the_pool_without_events(bool has_block)
{
    script_begin((struct script_setup){.version = ROCM_6_0});
    script_fact("setting", "'name':'HSA_NO_SCRATCH_RECLAIM','value':'1'");
    if (has_block)
        block("mapped", HIGH, GIB);
    script_submit((struct script_launch){.frame = 16384});
    script_fact("queue-error", "'queue':1,'read_index':0,'status':%d",
                QUEUE_STATUS_OUT_OF_RESOURCES);
    script_fact("end", "'signal':6");
}

static void without_events_the_mapped_blocks_explain_a_refusal(void **state)
{
    refuse_most_of_the_pool_without_events(true);
    assert_passes(script_judge());
    refuse_most_of_the_pool_without_events(false);
    assert_finds(script_judge(), SYMPTOM_UNEXPECTED_REFUSAL);
}

static void the_cache_serves_what_it_can(void **state)
{
    begin();
    use_new_once(1, HIGH);
    use_new_once(1, HIGH - USE_ONCE_BYTES);
    assert_contains(assert_finds(judged(), SYMPTOM_CACHE_MISSED)->message, "was idle");

    begin();
    const unsigned launch = ask(1, USE_ONCE_FRAME);
    block("mapped", HIGH, USE_ONCE_BYTES);
    end_request(1, launch, HIGH, USE_ONCE_FRAME);
    script_event(1, "free", "start", true);
    block("unmapped", HIGH, USE_ONCE_BYTES);
    script_event(1, "free", "end", true);
    script_complete(launch);
    assert_contains(assert_finds(judged(), SYMPTOM_CACHE_MISSED)->message, "never short");

    begin();
    retain_new(1, LOW);
    use_new_once(2, HIGH);
    take_cached(1, LOW, USE_ONCE_FRAME);
    assert_contains(assert_finds(judged(), SYMPTOM_WRONG_BLOCK)->message, "larger block");

    begin();
    const unsigned larger = ask(1, 2 * SMALL_FRAME);
    block("mapped", LOW, UINT64_C(2) * SMALL_BYTES);
    answer(1, larger, LOW, 2 * SMALL_FRAME);
    destroy(1);
    take_cached(2, LOW, SMALL_FRAME);
    assert_contains(assert_finds(judged(), SYMPTOM_WRONG_BLOCK)->message, "another use");
}

static void a_shortage_trims_the_cache(void **state)
{
    begin();
    use_new_once(1, HIGH);
    const unsigned launch = ask(1, SMALL_FRAME);
    block("refused", LOW, SMALL_BYTES);
    answer(1, launch, POOL, SMALL_FRAME);
    assert_finds(judged(), SYMPTOM_CACHE_NOT_TRIMMED);

    begin();
    retain_new(1, LOW);
    take_reserve(2);
    destroy(1);
    assert_finds(judged(), SYMPTOM_TRIM_FORGOTTEN);
}

static const struct verdict *judged_refusal(unsigned frame, unsigned groups)
{
    begin();
    const uint64_t bytes = (uint64_t)frame * 64 * groups;
    const unsigned launch =
        script_submit((struct script_launch){1, frame, groups, .keys = "'expect':'refused',"});
    script_alloc_start(launch);
    block("refused", POOL + POOL_BYTES - bytes, bytes);
    program(1, 0, 0, 0);
    script_fact("event",
                "'queue':1,'operation':'alloc','edge':'end','index':%u,'use_once':true,"
                "'failed':true,'free_bytes':0,'bytes':%" PRIu64 ",'slots':%u",
                launch, bytes, groups);
    script_fact("queue-error", "'queue':1,'free_bytes':0,'status':%d",
                QUEUE_STATUS_OUT_OF_RESOURCES);
    return judged();
}

static void a_refusal_comes_last(void **state)
{
    assert_passes(judged_refusal(64 << 10, 104));
    assert_contains(
        assert_finds(judged_refusal(USE_ONCE_FRAME, SLOTS), SYMPTOM_CACHE_MISSED)->message,
        "reserve was idle");
    assert_contains(
        assert_finds(judged_refusal(16 << 10, 416), SYMPTOM_UNEXPECTED_REFUSAL)->message,
        "fewer waves");
}

static void memory_that_the_driver_was_not_seen_to_map_is_not_judged(void **state)
{
    fault = "";
    script_begin((struct script_setup){0});
    take_cached(1, LOW, SMALL_FRAME);
    const struct verdict *verdict = judged();
    assert_passes(verdict);
    assert_note(verdict, "its memory was not judged");
}

static void the_reserve_is_made_when_memory_allows(void **state)
{
    begin();
    block("unmapped", POOL, RESERVE_BYTES);
    fault = ",'initial':true,'driver_free_bytes':2000000000";
    program(1, 0, 0, 0);
    assert_contains(assert_finds(judged(), SYMPTOM_WRONG_POOL)->message, "no reserve");

    script_begin((struct script_setup){0});
    script_fact("scratch-block",
                "'agent':0,'change':'mapped','base':4096,'bytes':%" PRIu64
                ",'driver_free_bytes':%" PRIu64,
                RESERVE_BYTES, 8 * RESERVE_BYTES);
    assert_contains(assert_finds(judged(), SYMPTOM_WRONG_POOL)->message, "was made");

    script_begin((struct script_setup){0});
    script_fact("scratch-pool", "'agent':0,'base':%" PRIu64 ",'bytes':%" PRIu64, POOL, POOL_BYTES);
    block("mapped", LOW, RESERVE_BYTES);
    assert_contains(assert_finds(judged(), SYMPTOM_WRONG_POOL)->message, "at the start");

    script_begin((struct script_setup){0});
    script_fact("scratch-pool", "'agent':0,'base':4096,'bytes':0");
    assert_contains(assert_finds(judged(), SYMPTOM_WRONG_POOL)->message, "where there is none");
}

static void a_queue_is_stopped_first(void **state)
{
    static const struct {
        const char *flag;
        enum symptom symptom;
    } rows[] = {{"on_gpu", SYMPTOM_QUEUE_NOT_STOPPED}, {"freed_on_gpu", SYMPTOM_RELEASED_IN_USE}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        begin();
        script_fact("queue-destroyed", "'queue':1,'edge':'start'");
        script_fact("queue-destroyed", "'queue':1,'edge':'end','%s':true", rows[i].flag);
        assert_finds(judged(), rows[i].symptom);
    }
}

static void a_failed_allocation_empties_the_cache(void **state)
{
    for (int is_emptied = 0; is_emptied <= 1; is_emptied++) {
        begin();
        use_new_once(1, HIGH);
        census(USE_ONCE_BYTES);
        if (is_emptied)
            block("unmapped", HIGH, USE_ONCE_BYTES);
        script_fact("call-failed",
                    "'call':'hsa_amd_memory_pool_allocate','expected':true,'status':%d",
                    QUEUE_STATUS_OUT_OF_RESOURCES);
        if (is_emptied)
            assert_passes(judged());
        else
            assert_finds(judged(), SYMPTOM_CACHE_NOT_TRIMMED);
    }
}

static void the_reserve_comes_after_three_attempts(void **state)
{
    for (int attempts = 2; attempts <= 4; attempts += 2) {
        begin();
        const unsigned launch = ask(1, USE_ONCE_FRAME);
        for (int i = 0; i < attempts; i++)
            block("refused", HIGH, USE_ONCE_BYTES);
        answer(1, launch, POOL, USE_ONCE_FRAME);
        assert_contains(assert_finds(judged(), SYMPTOM_WRONG_SEARCH)->expected,
                        attempts < 3 ? "to map 512 KiB" : "to stop at 512 KiB");
    }
}

static void every_symptom_was_shown(void **state)
{
    assert_every_pool_symptom_seen(CHECKS_OF_BLOCKS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sound_life_of_blocks_passes),
        cmocka_unit_test(a_binding_has_mapped_memory_of_its_own),
        cmocka_unit_test(what_was_taken_comes_back),
        cmocka_unit_test(the_pool_is_laid_out_as_the_release_does),
        cmocka_unit_test(a_pool_on_a_gpu_of_unknown_shape_is_broken),
        cmocka_unit_test(a_range_may_come_free_after_a_request_has_chosen),
        cmocka_unit_test(a_queue_is_created_with_a_frame_in_every_slot),
        cmocka_unit_test(a_new_queue_is_owed_its_frame_if_all_scratch_is_retained),
        cmocka_unit_test(scratch_is_in_the_memory_of_the_gpu),
        cmocka_unit_test(a_queue_may_mark_blocks_before_it_exists),
        cmocka_unit_test(without_events_the_mapped_blocks_explain_a_refusal),
        cmocka_unit_test(the_cache_serves_what_it_can),
        cmocka_unit_test(a_shortage_trims_the_cache),
        cmocka_unit_test(a_refusal_comes_last),
        cmocka_unit_test(memory_that_the_driver_was_not_seen_to_map_is_not_judged),
        cmocka_unit_test(the_reserve_is_made_when_memory_allows),
        cmocka_unit_test(a_queue_is_stopped_first),
        cmocka_unit_test(a_failed_allocation_empties_the_cache),
        cmocka_unit_test(the_reserve_comes_after_three_attempts),
        cmocka_unit_test(every_symptom_was_shown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
