/* SPDX-License-Identifier: MIT */
#include "common/size.h"
#include "driver/base/memory.h"
#include "tests/driver/model/support_gpus.h"
#include "tests/unit.h"

static void limits_are_read_as_each_release_reads_them(void **state)
{
    static const struct {
        const char *release, *value;
        uint64_t limit;
    } rows[] = {
        {"6.3", "64MiB", 64},
        {"6.3", "0x4000", 0},
        {"6.3", "", 0},
        {"6.3", " 1000", 1000},
        {"6.3", "-1", 4 * GIB},
        {"6.3", "4294967396", 4 * GIB},
        {"6.0", "4294967396", 100},
        {"6.0", "2147483648", 4 * GIB},
        {"7.2", "99999999999999999999999", 4 * GIB},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct scratch_rules rules =
            rules_with(rows[i].release, &mi210, "HSA_SCRATCH_SINGLE_LIMIT", rows[i].value);
        assert_int_equal(rules.use_once_limit, rows[i].limit);
    }
}

static void switches_need_their_exact_string(void **state)
{
    assert_true(rules_with("6.3", &mi210, "HSA_NO_SCRATCH_RECLAIM", "1").always_retain);
    assert_false(rules_with("6.3", &mi210, "HSA_NO_SCRATCH_RECLAIM", "1").may_reduce);
    assert_false(rules_with("6.3", &mi210, "HSA_NO_SCRATCH_RECLAIM", "true").always_retain);
    assert_false(rules_with("6.3", &mi210, "HSA_NO_SCRATCH_THREAD_LIMITER", "1").may_reduce);
    assert_true(rules_with("6.3", &mi210, "HSA_NO_SCRATCH_THREAD_LIMITER", "2").may_reduce);
    assert_false(rules_with("6.4", &mi300x, "HSA_ENABLE_SCRATCH_ASYNC_RECLAIM", "0").async_reclaim);
    assert_true(rules_with("6.4", &mi300x, "HSA_ENABLE_SCRATCH_ASYNC_RECLAIM", "00").async_reclaim);
    assert_false(scratch_settings_set(&(struct scratch_settings){0}, "HSA_XNACK", "1"));
}

static void the_pool_follows_xccs_and_settings(void **state)
{
    assert_int_equal(rules_of("6.0", &mi300x).pool_bytes, 4 * GIB);
    assert_int_equal(rules_of("6.1", &mi300x).pool_bytes, 32 * GIB);
    assert_int_equal(rules_with("6.3", &mi210, "HSA_MAX_QUEUES", "2").pool_bytes, 832 * MIB);
    assert_int_equal(rules_with("6.3", &mi210, "HSA_MAX_QUEUES", "-1").pool_bytes, 4 * GIB);
    assert_int_equal(rules_with("6.3", &mi210, "HSA_SCRATCH_MEM", "16").pool_bytes, 416 * MIB);
    assert_int_equal(rules_with("6.3", &mi210, "HSA_SCRATCH_MEM", "0").pool_bytes, 4 * GIB);
    assert_int_equal(rules_with("6.3", &mi210, "HSA_SCRATCH_MEM", "-1").pool_bytes, 4 * GIB);
}

static void async_reclaim_is_gated_by_chip_and_firmware(void **state)
{
    struct gpu_geometry gpu = mi300x;
    gpu.firmware = 176;
    assert_false(rules_of("6.4", &gpu).async_reclaim);
    gpu.firmware = 177;
    assert_int_equal(rules_of("6.4", &gpu).use_once_limit, 24 * GIB);
    assert_false(rules_of("6.4", &gpu).alternate);
    assert_false(rules_of("6.3", &gpu).async_reclaim);
    assert_false(rules_of("7.2", &radeon_vii).async_reclaim);
    assert_int_equal(rules_with("6.4", &gpu, "HSA_SCRATCH_SINGLE_LIMIT_ASYNC", "0").use_once_limit,
                     24 * GIB);
    assert_int_equal(rules_with("6.4", &gpu, "HSA_SCRATCH_SINGLE_LIMIT", "5").use_once_limit,
                     24 * GIB);
}

static void the_first_async_default_wraps_to_zero_with_eight_xccs(void **state)
{
    struct gpu_geometry gpu = mi300x;
    gpu.firmware = 1000;
    assert_true(rules_of("6.3", &gpu).alternate);
    assert_int_equal(rules_of("6.3", &gpu).use_once_limit, 0);
    gpu.xccs = 6;
    assert_int_equal(rules_of("6.3", &gpu).use_once_limit, 2 * GIB);
    assert_false(rules_with("6.3", &gpu, "HSA_ENABLE_SCRATCH_ALT", "0").alternate);
}

static void paths_have_aliases_and_suggestions(void **state)
{
    unsigned paths;
    struct error error;
    assert_true(path_set_parse("USO, use-scratch-overflow,Primary", &paths, &error));
    assert_string_equal(path_set_format(paths, " or ").text, "primary or use-once");
    assert_false(path_set_parse("primary,resued", &paths, &error));
    assert_contains(error.message, "did you mean 'reused'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(limits_are_read_as_each_release_reads_them),
        cmocka_unit_test(switches_need_their_exact_string),
        cmocka_unit_test(the_pool_follows_xccs_and_settings),
        cmocka_unit_test(async_reclaim_is_gated_by_chip_and_firmware),
        cmocka_unit_test(the_first_async_default_wraps_to_zero_with_eight_xccs),
        cmocka_unit_test(paths_have_aliases_and_suggestions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
