/* SPDX-License-Identifier: MIT */
#include "common/size.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char unit_letters[] = "KMGT";

static const char *skip_blanks(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

static const char *parse_number(const char *text, uint64_t *number, const char **rest)
{
    text = skip_blanks(text);
    if (*text == '-')
        return "must not be negative";
    if (!isdigit((unsigned char)*text))
        return "is not a number";

    /* Never base 0: a leading zero must not mean octal. */
    const bool is_hex = text[0] == '0' && tolower((unsigned char)text[1]) == 'x';
    const int saved_errno = errno;
    char *end = NULL;
    errno = 0;
    *number = strtoull(text, &end, is_hex ? 16 : 10);
    const bool overflowed = errno == ERANGE;
    errno = saved_errno;
    if (overflowed)
        return "is too large";
    if (*end == '.' || *end == ',')
        return "must be a whole number, with no point or comma";
    *rest = skip_blanks(end);
    return NULL;
}

static bool take_letter(const char **text, char upper_case)
{
    if (toupper((unsigned char)**text) != upper_case)
        return false;
    ++*text;
    return true;
}

const char *count_parse(const char *text, uint64_t *count)
{
    const char *rest = NULL;
    const char *problem = parse_number(text, count, &rest);
    if (problem)
        return problem;
    return *rest ? "is not a number" : NULL;
}

const char *size_parse(const char *text, uint64_t *bytes)
{
    const char *unit = NULL;
    const char *problem = parse_number(text, bytes, &unit);
    if (problem)
        return problem;

    unsigned shift = 0;
    for (unsigned i = 0; unit_letters[i] && !shift; i++)
        if (take_letter(&unit, unit_letters[i]))
            shift = 10 * (i + 1);
    const bool is_binary = shift && take_letter(&unit, 'I');
    const bool has_byte_sign = take_letter(&unit, 'B');
    if (*skip_blanks(unit))
        return "has an unknown unit: use B, KiB, MiB, GiB or TiB";
    if (shift && has_byte_sign && !is_binary)
        return "could mean powers of 1000 or of 1024: use KiB, MiB, GiB or TiB, or plain bytes";
    if (*bytes > UINT64_MAX >> shift)
        return "is too large";
    *bytes <<= shift;
    return NULL;
}

struct size_text size_format(uint64_t bytes)
{
    struct size_text out;
    size_t power = 0;
    while (power < strlen(unit_letters) && bytes >> (10 * (power + 1)))
        power++;
    const uint64_t unit = UINT64_C(1) << (10 * power);
    if (power == 0)
        snprintf(out.text, sizeof out.text, "%" PRIu64 " B", bytes);
    else
        snprintf(out.text, sizeof out.text, "%.*f %ciB", bytes % unit ? 1 : 0,
                 (double)bytes / (double)unit, unit_letters[power - 1]);
    return out;
}
