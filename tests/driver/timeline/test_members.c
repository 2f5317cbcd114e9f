/* SPDX-License-Identifier: MIT */
#include <stdlib.h>

#include "driver/base/memory.h"
#include "driver/timeline/members.h"
#include "tests/unit.h"

static void assert_same(struct member found, struct member expected)
{
    assert_int_equal(found.type, expected.type);
    if (found.type == MEMBER_TEXT) {
        assert_string_equal(found.text, expected.text);
        return;
    }
    assert_int_equal(found.number, expected.number);
    for (size_t i = 0; found.type == MEMBER_LIST && i <= (size_t)found.number; i++) {
        assert_int_equal(member_item(&found, i).type, member_item(&expected, i).type);
        assert_int_equal(member_item(&found, i).number, member_item(&expected, i).number);
    }
}

/* Returns whether the line was plain. */
static bool assert_reads_as_its_tree(const char *text, size_t length)
{
    static const char *const keys[] = {"a", "b", "c", "d", "e", "f", "g", "", "ab"};
    static struct members split, whole;
    json_error_t problem;
    char *line = memcpy(memory_zeroed(length, 1), text, length);
    whole.tree = json_loadb(text, length, 0, &problem);
    assert_int_equal(members_parse(&split, line, length, &problem), whole.tree != NULL);
    for (size_t i = 0; whole.tree && i < COUNT_OF(keys); i++)
        assert_same(members_find(&split, keys[i]), members_find(&whole, keys[i]));
    const bool was_plain = whole.tree && !split.tree;
    members_clear(&split);
    members_clear(&whole);
    free(line);
    return was_plain;
}

static void a_line_with_any_byte_changed_or_cut_off_reads_as_its_tree(void **state)
{
    char line[] = "{\"a\":\"x y\",\"b\":10,\"c\":true,\"d\":false,\"e\":[1,20,0],\"f\":[],"
                  "\"g\":999999999999999999,\"ab\":\"\"}";
    const size_t length = strlen(line);
    assert_true(assert_reads_as_its_tree(line, length));
    for (size_t at = 0; at < length; at++) {
        assert_reads_as_its_tree(line, at);
        const char original = line[at];
        for (unsigned byte = 0; byte < 256; byte++) {
            line[at] = (char)byte;
            assert_reads_as_its_tree(line, length);
        }
        line[at] = original;
    }
}

static void a_line_past_the_plain_limits_reads_as_its_tree(void **state)
{
    static const char *const shapes[][3] = {
        {"{\"a\":1", "9", "}"}, {"{\"a\":[1", ",2", "]}"}, {"{\"b\":1", ",\"a\":2", ",\"b\":3}"}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        char *start = text_copy(shapes[i][0]);
        for (unsigned repeats = 0; repeats < 2 * MOST_PLAIN_ITEMS; repeats++) {
            char *line = text_format("%s%s", start, shapes[i][2]);
            char *longer = text_format("%s%s", start, shapes[i][1]);
            assert_reads_as_its_tree(line, strlen(line));
            free(line);
            free(start);
            start = longer;
        }
        free(start);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_with_any_byte_changed_or_cut_off_reads_as_its_tree),
        cmocka_unit_test(a_line_past_the_plain_limits_reads_as_its_tree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
