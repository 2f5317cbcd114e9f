/* SPDX-License-Identifier: MIT */
#include <stdlib.h>

#include "driver/stress/shrink.h"
#include "tests/driver/case/support_case.h"
#include "tests/unit.h"

static const char padded[] = "about: x\n"
                             "poison-heap: true\n"
                             "processes: 2\n"
                             "limits: {stack: 4KiB, use-once: 1MiB}\n"
                             "steps:\n"
                             "  - launch: small\n"
                             "  - allocate: {buffer: p, bytes: 1}\n"
                             "  - overallocate\n"
                             "  - repeat: 9\n"
                             "    steps:\n"
                             "      - copy: 7\n"
                             "      - launch: {frame: granule*2+4, grid: all-slots+3, block: 7}\n"
                             "  - sync\n"
                             "  - free: p\n"
                             "  - launch: large\n";

/* The "bug" takes a limit, and a launch on all slots that is followed by a free. */
static enum trial imaginary_bug(const struct test_case *candidate, void *context)
{
    unsigned *trials_left = context;
    if ((*trials_left)-- == 0)
        return TRIAL_STOP;
    char *text = case_to_text(candidate);
    const char *launch = strstr(text, "all-slots");
    const bool fails = strstr(text, "use-once") && launch && strstr(launch, "free");
    free(text);
    return fails ? TRIAL_REPRODUCED : TRIAL_NOT_REPRODUCED;
}

static void only_what_the_failure_and_validity_need_is_left(void **state)
{
    struct test_case test_case = case_from_text(padded);
    unsigned trials_left = 100;
    assert_true(shrink_case(&test_case, imaginary_bug, &trials_left));
    char *text = case_to_text(&test_case);
    assert_string_equal(text, "about: x\n"
                              "tier: standard\n"
                              "limits: {use-once: 1MiB}\n"
                              "steps:\n"
                              "  - allocate: {buffer: p, bytes: 1}\n"
                              "  - launch: {frame: granule*2, grid: all-slots}\n"
                              "  - free: {buffer: p}\n");
    free(text);
    case_free(&test_case);
}

static void stopping_early_keeps_a_case_that_fails(void **state)
{
    struct test_case test_case = case_from_text(padded);
    const size_t original_steps = steps_total(&test_case.steps);
    unsigned trials_left = 6;
    assert_false(shrink_case(&test_case, imaginary_bug, &trials_left));
    assert_true(steps_total(&test_case.steps) >= 3 &&
                steps_total(&test_case.steps) <= original_steps - 1);
    assert_int_equal(imaginary_bug(&test_case, &(unsigned){1}), TRIAL_REPRODUCED);
    case_free(&test_case);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_the_failure_and_validity_need_is_left),
        cmocka_unit_test(stopping_early_keeps_a_case_that_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
