/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/random.h"
#include "common/record.h"
#include "common/utf8.h"
#include "tests/unit.h"

static json_t *write_and_parse(const char *text)
{
    struct record record;
    struct fact fact;
    assert_true(record_open(&record, "/dev/null"));
    fact_begin(&fact, "sample");
    fact_text(&fact, "text", text);
    fact_number(&fact, "after", UINT64_MAX);
    assert_true(record_write(&record, &fact));
    record_close(&record);

    assert_ptr_equal(memchr(fact.line, '\n', fact.length), fact.line + fact.length - 1);
    json_t *parsed = json_loadb(fact.line, fact.length, 0, NULL);
    assert_non_null(parsed);
    assert_int_equal(json_integer_value(json_object_get(parsed, "after")), INT64_MAX);
    return parsed;
}

static void text_stays_text(void **state)
{
    json_t *fact = write_and_parse("\"é\\\n\x01\xff");
    assert_string_equal(json_string_value(json_object_get(fact, "text")),
                        "\"é\\\n\x01" UTF8_REPLACEMENT);
    json_decref(fact);
}

static void any_bytes_make_one_valid_line(void **state)
{
    uint64_t seed = 1;
    for (int round = 0; round < 200; round++) {
        const size_t length = random_below(&seed, UINT64_C(2) * FACT_MAX_BYTES);
        char *text = test_calloc(length + 1, 1);
        for (size_t i = 0; i < length; i++)
            text[i] = (char)(1 + random_below(&seed, 255));
        json_t *fact = write_and_parse(text);
        if (length > FACT_MAX_BYTES)
            assert_true(json_is_true(json_object_get(fact, "truncated")));
        json_decref(fact);
        test_free(text);
    }
}

static void assert_written_as_printed(uint64_t number)
{
    struct fact fact;
    char printed[FACT_LONGEST_NUMBER + 1];
    fact.length = 0;
    fact_append_number(&fact, number);
    assert_int_equal(fact.length, snprintf(printed, sizeof printed, "%" PRIu64, number));
    assert_memory_equal(fact.line, printed, fact.length);
}

static void numbers_of_every_length_read_as_printf_has_them(void **state)
{
    uint64_t seed = 1;
    for (uint64_t power = 1; power <= INT64_MAX; power *= 10) {
        for (uint64_t digits = 0; digits < 10000 && digits <= INT64_MAX / power; digits++)
            assert_written_as_printed(digits * power);
        assert_written_as_printed(power - 1);
        for (int round = 0; round < 1000; round++)
            assert_written_as_printed(random_below(&seed, power));
    }
}

static void a_full_disk_is_reported_and_errno_kept(void **state)
{
    struct record record;
    struct fact fact;
    assert_true(record_open(&record, "/dev/full"));
    fact_begin(&fact, "sample");
    errno = EDOM;
    assert_false(record_write(&record, &fact));
    assert_int_equal(errno, EDOM);
    assert_int_equal(record.write_errno, ENOSPC);
    record_close(&record);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_stays_text),
        cmocka_unit_test(any_bytes_make_one_valid_line),
        cmocka_unit_test(numbers_of_every_length_read_as_printf_has_them),
        cmocka_unit_test(a_full_disk_is_reported_and_errno_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
