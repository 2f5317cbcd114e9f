/* SPDX-License-Identifier: MIT */
#include "common/size.h"
#include "tests/unit.h"

static void every_spelling_gives_the_same_size(void **state)
{
    static const char *const spellings[] = {"16384",  "16 KiB", "16k",     "16K",   "16kib",
                                            "0x4000", "016384", "16384 B", " 16Ki "};
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        uint64_t bytes = 0;
        assert_null(size_parse(spellings[i], &bytes));
        assert_int_equal(bytes, 16384);
    }
}

static void bad_sizes_say_why(void **state)
{
    uint64_t bytes = 0;
    assert_contains(size_parse("16 MB", &bytes), "1000 or of 1024");
    assert_contains(size_parse("1.5GiB", &bytes), "whole number");
    assert_contains(size_parse("-1", &bytes), "negative");
    assert_contains(size_parse("", &bytes), "not a number");
    assert_contains(size_parse("16 pages", &bytes), "unknown unit");
    assert_contains(size_parse("18446744073709551616", &bytes), "too large");
    assert_contains(size_parse("16777216TiB", &bytes), "too large");
    assert_contains(count_parse("16k", &bytes), "not a number");
}

static void sizes_print_in_the_largest_unit(void **state)
{
    assert_string_equal(size_format(704).text, "704 B");
    assert_string_equal(size_format(140 * MIB).text, "140 MiB");
    assert_string_equal(size_format(3 * GIB / 2).text, "1.5 GiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_gives_the_same_size),
        cmocka_unit_test(bad_sizes_say_why),
        cmocka_unit_test(sizes_print_in_the_largest_unit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
