/* SPDX-License-Identifier: MIT */
#include "common/random.h"
#include "driver/timeline/index_map.h"
#include "driver/timeline/timeline.h"
#include "tests/unit.h"

static void keys_that_come_and_go_leave_the_others_in_reach(void **state)
{
    enum {
        KEYS = 90
    };
    uint32_t expected[KEYS];
    struct index_map map = {0};
    uint64_t seed = 1;
    for (size_t key = 0; key < KEYS; key++)
        expected[key] = TIMELINE_NONE;
    for (uint32_t round = 0; round < 5000; round++) {
        const uint64_t changed = random_below(&seed, KEYS);
        expected[changed] = random_below(&seed, 4) ? round : TIMELINE_NONE;
        index_map_set(&map, changed % 2, changed / 2, expected[changed]);
        size_t count = 0;
        for (size_t key = 0; key < KEYS; key++) {
            assert_int_equal(index_map_get(&map, key % 2, key / 2), expected[key]);
            count += expected[key] != TIMELINE_NONE;
        }
        assert_int_equal(map.count, count);
    }
    index_map_free(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_that_come_and_go_leave_the_others_in_reach),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
