/* SPDX-License-Identifier: MIT */
#include "driver/stress/tally.h"
#include "tests/unit.h"

static void add(struct tally *tally, const char *symptom, const char *message, const char *known)
{
    struct finding finding = {
        .symptom = (char *)symptom, .message = (char *)message, .known = (char *)known};
    const struct test_case test_case = {0};
    tally_add_findings(tally, &(struct job){.site = &(struct job_site){.job_count = 1},
                                            .test_case = &test_case,
                                            .verdict = {.findings = &finding, .finding_count = 1}});
}

static void each_assertion_is_a_failure_of_its_own(void **state)
{
    struct tally tally = {0};
    add(&tally, "assertion", "the runtime failed an assertion: `one' failed", NULL);
    add(&tally, "assertion", "the runtime failed an assertion: `two' failed", NULL);
    add(&tally, "assertion", "the runtime failed an assertion during a reclaim: `one' failed",
        NULL);
    assert_int_equal(tally_new_failures(&tally), 2);
    assert_int_equal(tally.failures[0].runs, 2);
    tally_free(&tally);
}

static void so_is_each_known_bug_but_not_each_message(void **state)
{
    struct tally tally = {0};
    add(&tally, "wrong-data", "lane 1: wrong", NULL);
    add(&tally, "wrong-data", "lane 2: worse", NULL);
    add(&tally, "wrong-data", "lane 1: wrong", "One reason.");
    add(&tally, "wrong-data", "lane 1: wrong", "Another reason.");
    assert_int_equal(tally.failure_count, 3);
    assert_int_equal(tally_new_failures(&tally), 1);
    tally_free(&tally);
}

static void known_failures_never_crowd_out_a_new_one(void **state)
{
    struct tally tally = {0};
    for (int i = 0; i < MAX_FAILURES; i++)
        add(&tally, "crash", "it died", (char[]){(char)('0' + i), '\0'});
    add(&tally, "crash", "it died", NULL);
    assert_int_equal(tally_new_failures(&tally), 1);
    tally_free(&tally);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_assertion_is_a_failure_of_its_own),
        cmocka_unit_test(so_is_each_known_bug_but_not_each_message),
        cmocka_unit_test(known_failures_never_crowd_out_a_new_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
