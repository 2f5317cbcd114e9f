/* SPDX-License-Identifier: MIT */
#include "tests/driver/case/support_case.h"

#include "tests/unit.h"

struct test_case case_from_text(const char *text)
{
    struct case_list cases = {0};
    struct error error;
    if (!case_parse("t.yaml", "t", text, strlen(text), &cases, &error))
        fail_msg("%s\n%s", error.message, text);
    assert_int_equal(cases.count, 1);
    const struct test_case test_case = case_copy(&cases.items[0]);
    case_list_free(&cases);
    return test_case;
}

char *case_to_text(const struct test_case *test_case)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    case_write(test_case, stream);
    fclose(stream);
    return text;
}
