/* SPDX-License-Identifier: MIT */
#include "common/size.h"
#include "driver/base/memory.h"
#include "driver/stress/growth.h"
#include "tests/unit.h"

static void only_a_rise_in_every_period_is_growth(void **state)
{
    static const struct {
        enum gauge gauge;
        uint64_t lowest[GROWTH_PERIODS];
        bool grows;
    } rows[] = {
        {GAUGE_DEVICE_BYTES, {1, 2, 3, 4, 5}, true},
        {GAUGE_DEVICE_BYTES, {1, 900, 900, 900, 900}, false},
        {GAUGE_HOST_BYTES, {100 * MIB, 110 * MIB, 120 * MIB, 130 * MIB, 140 * MIB}, true},
        {GAUGE_HOST_BYTES, {10 * MIB, 101 * MIB, 102 * MIB, 103 * MIB, 104 * MIB}, false},
        {GAUGE_REQUEST_NS, {100, 200, 300, 400, 500}, true},
        {GAUGE_REQUEST_NS, {100, 110, 120, 130, 140}, false},
        {GAUGE_REQUEST_NS, {100, 200, 900, 400, 1000}, false},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct growth growth = {0};
        for (size_t period = 0; period < GROWTH_PERIODS; period++) {
            const double progress = ((double)period + 0.5) / GROWTH_PERIODS;
            growth_read(&growth, rows[i].gauge, progress, rows[i].lowest[period]);
            growth_read(&growth, rows[i].gauge, progress, GIB * (period + 1)); /* noise */
        }
        assert_int_equal(growth_is_steady(&growth, rows[i].gauge), rows[i].grows);
    }
}

static void a_period_without_a_reading_leaves_nothing_to_judge(void **state)
{
    struct growth growth = {0};
    for (size_t period = 1; period < GROWTH_PERIODS; period++)
        growth_read(&growth, GAUGE_DEVICE_BYTES, ((double)period + 0.5) / GROWTH_PERIODS, period);
    assert_false(growth_is_complete(&growth, GAUGE_DEVICE_BYTES));
    assert_false(growth_is_steady(&growth, GAUGE_DEVICE_BYTES));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_rise_in_every_period_is_growth),
        cmocka_unit_test(a_period_without_a_reading_leaves_nothing_to_judge),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
