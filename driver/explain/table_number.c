/* SPDX-License-Identifier: MIT */
#include "driver/explain/table_number.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/memory.h"

#define DIGITS "0123456789"
#define NOT_WHOLE "is not a whole number"

enum {
    GROUP_DIGITS = 3,
    MAX_EXPONENT = 19,
};

/* With a no-break space, a narrow one, and the two apostrophes of Swiss usage. */
static const char *const group_marks[] = {",", ".",           " ", "\xC2\xA0", "\xE2\x80\xAF",
                                          "'", "\xE2\x80\x99"};

struct reading {
    const char *rest;
    uint64_t value;
    bool overflows;
};

static void take_digits(struct reading *reading, size_t count)
{
    for (; count; count--, reading->rest++) {
        reading->overflows |= __builtin_mul_overflow(reading->value, 10, &reading->value);
        reading->overflows |=
            __builtin_add_overflow(reading->value, *reading->rest - '0', &reading->value);
    }
}

static bool starts_group(const char *text, const char *mark)
{
    return strncmp(text, mark, strlen(mark)) == 0 &&
           strspn(text + strlen(mark), DIGITS) == GROUP_DIGITS;
}

/* The mark between the groups that follow, or NULL if the digits are not grouped. */
static const char *find_group_mark(const char *text, size_t first_digits)
{
    if (first_digits > GROUP_DIGITS || *text == '0' || strpbrk(text, "eE"))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(group_marks); i++) {
        if (starts_group(text + first_digits, group_marks[i]))
            return group_marks[i];
    }
    return NULL;
}

/* "16.384" has to be grouped, being whole, but "16.000" might be 16. */
static bool is_ambiguous(const char *after_first_digits, char separator)
{
    return strcmp(after_first_digits, ".000") == 0 ||
           (strcmp(after_first_digits, ",000") == 0 && separator != ',');
}

static const char *take_fraction(struct reading *reading, bool *is_rounded)
{
    reading->rest += *reading->rest == '.' || *reading->rest == ',';
    const size_t decimals = strspn(reading->rest, DIGITS);
    const char *tail = reading->rest + decimals;
    size_t exponent = 0;
    if (*tail == 'e' || *tail == 'E') {
        tail += 1 + (tail[1] == '+');
        const size_t digits = strspn(tail, DIGITS);
        exponent = strtoul(tail, NULL, 10);
        if (!digits || exponent > MAX_EXPONENT)
            return NOT_WHOLE;
        tail += digits;
    }
    const size_t whole = decimals < exponent ? decimals : exponent;
    take_digits(reading, whole);
    if (*tail || strspn(reading->rest, "0") < decimals - whole)
        return NOT_WHOLE;

    *is_rounded = exponent > decimals && reading->value;
    for (size_t i = whole; i < exponent; i++)
        reading->overflows |= __builtin_mul_overflow(reading->value, 10, &reading->value);
    return NULL;
}

const char *table_number_parse(const char *text, char separator, uint64_t *number, bool *is_rounded)
{
    /* A spreadsheet keeps a long number as text behind an apostrophe. */
    text += *text == '\'' || *text == '+';
    const size_t first_digits = strspn(text, DIGITS);
    if (!first_digits)
        return NOT_WHOLE;
    const char *mark = find_group_mark(text, first_digits);
    if (mark && is_ambiguous(text + first_digits, separator))
        return "has either thousands or decimals; save the file without digit grouping";

    struct reading reading = {.rest = text};
    take_digits(&reading, first_digits);
    while (mark && starts_group(reading.rest, mark)) {
        reading.rest += strlen(mark);
        take_digits(&reading, GROUP_DIGITS);
    }
    if (mark && *reading.rest == *mark)
        return NOT_WHOLE;
    const char *cause = take_fraction(&reading, is_rounded);
    *number = reading.value;
    return cause || !reading.overflows ? cause : "is too large";
}
