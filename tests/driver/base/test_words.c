/* SPDX-License-Identifier: MIT */
#include <stdlib.h>

#include "driver/base/memory.h"
#include "driver/base/words.h"
#include "tests/unit.h"

static void assert_joined(struct words *words, const char *expected)
{
    char *joined = words_join(words, "|");
    assert_string_equal(joined, expected);
    assert_null(words->items[words->count]);
    free(joined);
    words_free(words);
}

static void splitting_drops_blanks_and_empty_parts(void **state)
{
    struct words words = {0};
    words_split(&words, " a b ,, c,", ',');
    assert_joined(&words, "a b|c");
}

static void a_command_is_unquoted_but_not_expanded(void **state)
{
    struct error error;
    struct words words = {0};
    assert_true(words_split_command(&words, " a\\ b 'c \\d'\"e\\\"\\f\" '' $HOME *", &error));
    assert_joined(&words, "a b|c \\de\"\\f||$HOME|*");

    assert_false(words_split_command(&words, "a 'b", &error));
    assert_contains(error.message, "not closed");
    words_free(&words);
}

static void quoted_words_read_back_the_same(void **state)
{
    const char *const awkward[] = {"plain", "", "it's", "a b", "$(x)", "\\", "\"", "é\n", "*"};
    struct words words = {0};
    for (size_t i = 0; i < COUNT_OF(awkward); i++)
        words_add(&words, awkward[i]);
    char *quoted = words_quote(&words);
    assert_contains(quoted, "plain '' 'it'\\''s' 'a b' '$(x)'");

    struct error error;
    struct words again = {0};
    assert_true(words_split_command(&again, quoted, &error));
    assert_int_equal(again.count, words.count);
    for (size_t i = 0; i < again.count; i++)
        assert_string_equal(again.items[i], awkward[i]);
    words_free(&again);
    words_free(&words);
    free(quoted);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splitting_drops_blanks_and_empty_parts),
        cmocka_unit_test(a_command_is_unquoted_but_not_expanded),
        cmocka_unit_test(quoted_words_read_back_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
