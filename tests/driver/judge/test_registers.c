/* SPDX-License-Identifier: MIT */
/* The checks of a queue's registers, each on a sound record and on one with a fault. */
#include <inttypes.h>

#include "driver/base/memory.h"
#include "tests/driver/judge/support_pool.h"
#include "tests/unit.h"

static void each_wrong_field_is_named(void **state)
{
    /* The sound values are 3328 waves of 4 KiB, and the descriptor [0x8c00000, 0x80007f00, ...]. */
    static const struct {
        const char *keys;
        enum symptom symptom;
        const char *message;
    } rows[] = {
        {",'tmpring_size':18048", SYMPTOM_WRONG_WAVE_COUNT, "fewer"},
        {",'tmpring_size':19720", SYMPTOM_WRONG_WAVE_COUNT, "more"},
        {",'tmpring_size':19711", SYMPTOM_UNEVEN_WAVE_COUNT, "3327"},
        {",'tmpring_size':15616", SYMPTOM_WAVE_SIZE_TOO_SMALL, "less"},
        {",'lane_bytes':128", SYMPTOM_WAVE_SIZE_MISMATCH, "lane size"},
        {",'descriptor':[0,2147516160,13631488,15355820]", SYMPTOM_DESCRIPTOR_MISMATCH, "BASE"},
        {",'descriptor':[146800640,32512,13631488,15355820]", SYMPTOM_DESCRIPTOR_MISMATCH,
         "SWIZZLE"},
        {",'descriptor':[146800640,2147516160,4096,15355820]", SYMPTOM_DESCRIPTOR_MISMATCH,
         "NUM_REC"},
        {",'descriptor':[146800640,2147516160,13631488,6967212]", SYMPTOM_DESCRIPTOR_MISMATCH,
         "ADD_TID"},
        {",'xcc_bytes':4096", SYMPTOM_DESCRIPTOR_MISMATCH, "per XCC"},
        {",'aperture':0", SYMPTOM_DESCRIPTOR_MISMATCH, "aperture"},
        {",'aperture':65536", SYMPTOM_DESCRIPTOR_MISMATCH, "aperture"},
        {",'restarted_early':true", SYMPTOM_RESTARTED_EARLY, "before"},
        {",'narrow_pointers':true", SYMPTOM_DESCRIPTOR_MISMATCH, "IS_PTR64"},
        {",'aperture':196608", SYMPTOM_DESCRIPTOR_MISMATCH, "aperture"},
        {",'descriptor':[146800640,2147516160,13631488,32133036]", SYMPTOM_DESCRIPTOR_MISMATCH,
         "ATC"},
        {",'has_cutoff':true,'cutoff':3", SYMPTOM_WRONG_CUTOFF, "a grant left"},
        {",'header_before':5378,'header':1282", SYMPTOM_FENCE_WEAKENED, "release fence"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        begin();
        fault = rows[i].keys;
        retain_new(1, LOW);
        assert_contains(assert_finds(judged(), rows[i].symptom)->message, rows[i].message);
    }
}

/* 304 CUs make 1216 slots an XCC, but an engine with ten of them fills a quarter of 1280. */
static void each_xcc_has_waves_for_its_largest_engine(void **state)
{
    const uint64_t bytes = (uint64_t)SMALL_FRAME * 64 * 8 * 1280;
    for (unsigned waves = 1216; waves <= 1280; waves += 64) {
        script_begin((struct script_setup){.gpu = MI300X});
        const unsigned launch = script_submit((struct script_launch){.frame = SMALL_FRAME});
        script_alloc_start(launch);
        script_fact("queue-scratch",
                    "'queue':1,'tmpring_size':%u,'lane_bytes':%d,'descriptor':[0,%u,%" PRIu64
                    ",%d],'aperture':131072",
                    waves | SMALL_FRAME / 16 << 12, SMALL_FRAME, 1U << 31, bytes / 8,
                    DESCRIPTOR_WORD_3);
        script_alloc_end(launch, false, bytes, 32);
        script_complete(launch);
        if (waves == 1280)
            assert_passes(judged());
        else
            assert_contains(assert_finds(judged(), SYMPTOM_WRONG_WAVE_COUNT)->message, "fewer");
    }
}

static void a_new_queue_is_held_to_its_gpu(void **state)
{
    static const struct {
        const char *keys;
        enum symptom symptom;
    } rows[] = {
        {",'initial':true,'cus':105", SYMPTOM_DESCRIPTOR_MISMATCH},
        {",'initial':true,'cus':104,'waves_per_cu':1", SYMPTOM_DESCRIPTOR_MISMATCH},
        {",'initial':true,'has_cutoff':true", SYMPTOM_UNEXPECTED_RECLAIM},
        {",'initial':true,'has_cutoff':true,'cutoff':0", SYMPTOM_WRONG_CUTOFF},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        begin();
        fault = rows[i].keys;
        program(1, 0, 0, 0);
        assert_finds(judged(), rows[i].symptom);
    }
}

static void every_symptom_was_shown(void **state)
{
    assert_every_pool_symptom_seen(CHECKS_OF_REGISTERS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_wrong_field_is_named),
        cmocka_unit_test(each_xcc_has_waves_for_its_largest_engine),
        cmocka_unit_test(a_new_queue_is_held_to_its_gpu),
        cmocka_unit_test(every_symptom_was_shown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
