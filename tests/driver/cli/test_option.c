/* SPDX-License-Identifier: MIT */
#include <stdlib.h>

#include "driver/base/memory.h"
#include "driver/cli/option.h"
#include "tests/unit.h"

#define JOBS_VARIABLE "TEST_OPTION_JOBS"

static struct {
    bool verbose;
    uint64_t jobs, frame;
    double timeout;
    const char *tier;
    size_t operand_count;
    struct error error;
} parsed;

static bool parse(const char *line, bool stop_at_operand)
{
    static const char *const tiers[] = {"quick", "full", NULL};
    const struct option_spec options[] = {
        {"verbose", 'v', .flag = &parsed.verbose},
        {"jobs", 'j', .value = "N", .count = &parsed.jobs, .minimum = 1, .maximum = 8,
         .variable = JOBS_VARIABLE},
        {"frame", .value = "BYTES", .size = &parsed.frame},
        {"timeout", .value = "TIME", .seconds = &parsed.timeout},
        {"tier", .value = "TIER", .text = &parsed.tier, .choices = tiers},
        {0},
    };
    memset(&parsed, 0, sizeof parsed);
    struct words arguments = {0};
    struct words operands = {0};
    words_add(&arguments, "command");
    assert_true(words_split_command(&arguments, line, &parsed.error));
    const bool is_valid = options_parse(options, (int)arguments.count, arguments.items,
                                        stop_at_operand, &operands, &parsed.error);
    parsed.operand_count = operands.count;
    words_free(&operands);
    words_free(&arguments);
    return is_valid;
}

static void every_spelling_of_a_value_is_read(void **state)
{
    assert_true(parse("--frame=16KiB", false));
    assert_int_equal(parsed.frame, 16384);
    assert_true(parse("one -v -j4 two --timeout 1.5m --tier FULL", false));
    assert_true(parsed.verbose);
    assert_int_equal(parsed.jobs, 4);
    assert_int_equal(parsed.timeout, 90);
    assert_string_equal(parsed.tier, "full");
    assert_int_equal(parsed.operand_count, 2);
}

static void a_program_keeps_its_own_options(void **state)
{
    assert_true(parse("-- -v", false));
    assert_false(parsed.verbose);
    assert_true(parse("-j 2 program -v --other", true));
    assert_false(parsed.verbose);
    assert_int_equal(parsed.operand_count, 3);
}

static void a_variable_gives_the_default(void **state)
{
    setenv(JOBS_VARIABLE, "3", true);
    assert_true(parse("", false));
    assert_int_equal(parsed.jobs, 3);
    assert_true(parse("-j5", false));
    assert_int_equal(parsed.jobs, 5);
    setenv(JOBS_VARIABLE, "many", true);
    assert_false(parse("", false));
    assert_contains(parsed.error.message, JOBS_VARIABLE);
    unsetenv(JOBS_VARIABLE);
}

static void mistakes_are_named(void **state)
{
    const struct {
        const char *line, *message;
    } mistakes[] = {
        {"--verbos", "did you mean '--verbose'?"},
        {"-vx", "unknown option '-vx'"},
        {"--verbose=1", "takes no value"},
        {"--jobs", "needs a value: N"},
        {"--tier --verbose", "needs a value"},
        {"--jobs=", "empty"},
        {"-j0", "less than 1"},
        {"-j9", "more than 8"},
        {"-j1 --jobs 2", "given twice"},
        {"--tier quik", "not one of quick, full; did you mean 'quick'?"},
        {"--timeout 0", "not a time"},
        {"--timeout nan", "not a time"},
        {"--timeout 1e99", "not a time"},
        {"--timeout 3x", "not a time"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        assert_false(parse(mistakes[i].line, false));
        assert_contains(parsed.error.message, mistakes[i].message);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_of_a_value_is_read),
        cmocka_unit_test(a_program_keeps_its_own_options),
        cmocka_unit_test(a_variable_gives_the_default),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
