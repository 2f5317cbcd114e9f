/* SPDX-License-Identifier: MIT */
#include "driver/base/json.h"

#include <stdlib.h>
#include <string.h>

#include "common/utf8.h"
#include "driver/base/memory.h"

static void *allocate(size_t bytes)
{
    return memory_require(malloc(bytes));
}

void json_require_memory(void)
{
    json_set_alloc_funcs(allocate, free);
}

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    json_t *json = json_string(text);
    if (json)
        return json;
    char *valid = memory_zeroed(strlen(text) + 1, strlen(UTF8_REPLACEMENT));
    for (char *end = valid; *text;) {
        const size_t length = utf8_character_length(text);
        end = length ? mempcpy(end, text, length) : stpcpy(end, UTF8_REPLACEMENT);
        text += length ? length : 1;
    }
    json = memory_require(json_string(valid));
    free(valid);
    return json;
}

json_t *json_words(const struct words *words)
{
    json_t *json = json_array();
    for (size_t i = 0; i < words->count; i++)
        json_array_append_new(json, json_text(words->items[i]));
    return json;
}

json_t *json_count(uint64_t number)
{
    return memory_require(json_integer(number > INT64_MAX ? INT64_MAX : (json_int_t)number));
}

void json_print(const json_t *json, FILE *stream)
{
    json_dumpf(json, stream, JSON_INDENT(2));
    fputc('\n', stream);
}
