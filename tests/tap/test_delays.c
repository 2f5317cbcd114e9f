/* SPDX-License-Identifier: MIT */
#include <unistd.h>

#include "tap/delays.h"
#include "tests/unit.h"

enum {
    VISITS = 64
};

static useconds_t slept;

/* Stands in for the C library's, so that the test notes each delay and takes no time. */
int usleep(useconds_t microseconds)
{
    slept = microseconds;
    return 0;
}

static void visit(uint64_t seed, bool among_others, useconds_t delays[VISITS])
{
    delays_start(seed);
    for (size_t i = 0; i < VISITS; i++) {
        if (among_others)
            delay_at(DELAY_UNMAP);
        slept = 0;
        delay_at(DELAY_MAP);
        delays[i] = slept;
    }
    delays_stop();
}

static void the_seed_alone_decides_the_delays_of_a_point(void **state)
{
    useconds_t first[VISITS], again[VISITS], other[VISITS];
    visit(1, false, first);
    visit(2, false, other);
    visit(1, true, again);
    assert_memory_equal(first, again, sizeof first);
    assert_memory_not_equal(first, other, sizeof first);
}

static void only_a_long_run_of_repeated_requests_is_slowed(void **state)
{
    slept = 0;
    for (unsigned i = 0; i < 5000; i++)
        delay_if_spinning(i % 1000 != 0);
    delay_if_spinning(true);
    assert_int_equal(slept, 0);

    delay_if_spinning(true);
    assert_int_equal(slept, 100);
    delay_if_spinning(true);
    assert_int_equal(slept, 200);
    for (unsigned i = 0; i < 100; i++)
        delay_if_spinning(true);
    assert_int_equal(slept, 50 << 22);

    slept = 0;
    delay_if_spinning(false);
    assert_int_equal(slept, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_seed_alone_decides_the_delays_of_a_point),
        cmocka_unit_test(only_a_long_run_of_repeated_requests_is_slowed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
