/* SPDX-License-Identifier: MIT */
/* The members of the fact being read. */
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "driver/base/memory.h"
#include "driver/timeline/reader.h"

void reader_fail(struct reader *reader, const char *format, ...)
{
    if (reader->failed)
        return;
    reader->failed = true;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reader->error->message, sizeof reader->error->message, format, arguments);
    va_end(arguments);
}

bool field_exists(const struct reader *reader, const char *key)
{
    return json_object_get(reader->fact, key) != NULL;
}

static uint64_t checked_number(struct reader *reader, const char *key, const json_t *value,
                               uint64_t max)
{
    const json_int_t number = json_integer_value(value);
    if (json_is_integer(value) && number >= 0 && (uint64_t)number <= max)
        return (uint64_t)number;
    reader_fail(reader, "'%s' must be a whole number from 0 to %" PRIu64, key, max);
    return 0;
}

uint64_t field_number(struct reader *reader, const char *key)
{
    const json_t *value = json_object_get(reader->fact, key);
    return value ? checked_number(reader, key, value, INT64_MAX) : 0;
}

uint32_t field_number32(struct reader *reader, const char *key)
{
    const json_t *value = json_object_get(reader->fact, key);
    return value ? (uint32_t)checked_number(reader, key, value, UINT32_MAX) : 0;
}

uint64_t field_required_number(struct reader *reader, const char *key)
{
    if (!field_exists(reader, key))
        reader_fail(reader, "'%s' is missing", key);
    return field_number(reader, key);
}

bool field_flag(struct reader *reader, const char *key)
{
    const json_t *value = json_object_get(reader->fact, key);
    if (value && !json_is_boolean(value))
        reader_fail(reader, "'%s' must be true or false", key);
    return json_is_true(value);
}

/* Stores each distinct text once: a million packets name a handful of kernels. */
static const char *keep_text(struct timeline *timeline, const char *text)
{
    if (!json_object_get(timeline->texts, text))
        json_object_set_new_nocheck(timeline->texts, text, json_null());
    return json_object_iter_key(memory_require(json_object_iter_at(timeline->texts, text)));
}

const char *field_text(struct reader *reader, const char *key)
{
    const json_t *value = json_object_get(reader->fact, key);
    if (json_is_string(value))
        return keep_text(reader->timeline, json_string_value(value));
    if (json_is_integer(value)) {
        char digits[sizeof "-9223372036854775808"];
        snprintf(digits, sizeof digits, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
        return keep_text(reader->timeline, digits);
    }
    if (value)
        reader_fail(reader, "'%s' must be text", key);
    return keep_text(reader->timeline, "");
}

size_t field_choice(struct reader *reader, const char *key, const char *const *names, size_t count)
{
    const char *text = json_string_value(json_object_get(reader->fact, key));
    for (size_t i = 0; text && i < count; i++) {
        if (strcmp(text, names[i]) == 0)
            return i;
    }
    reader_fail(reader, "'%s' must be a word such as \"%s\" or \"%s\"", key, names[0], names[1]);
    return 0;
}

bool field_is_end_edge(struct reader *reader)
{
    static const char *const edges[] = {"start", "end"};
    return field_choice(reader, "edge", edges, COUNT_OF(edges)) == 1;
}

void field_dimensions(struct reader *reader, const char *key, uint32_t max, uint32_t dimensions[3])
{
    const json_t *values = json_object_get(reader->fact, key);
    if (json_array_size(values) != 3)
        reader_fail(reader, "'%s' must be a list of three numbers", key);
    for (size_t i = 0; i < 3; i++)
        dimensions[i] = (uint32_t)checked_number(reader, key, json_array_get(values, i), max);
}
