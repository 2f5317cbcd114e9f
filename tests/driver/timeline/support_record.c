/* SPDX-License-Identifier: MIT */
#include "tests/driver/timeline/support_record.h"

#include <stdlib.h>

#include "driver/base/memory.h"
#include "driver/base/words.h"
#include "tests/unit.h"

struct timeline *try_read_text(const char *text, struct error *error)
{
    char *json = text_copy(text);
    for (char *quote = strchr(json, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    FILE *stream = memory_require(fmemopen(json, strlen(json), "r"));
    struct timeline *timeline = timeline_read_stream(stream, "record", error);
    fclose(stream);
    free(json);
    return timeline;
}

struct timeline *read_text(const char *text)
{
    struct error error;
    struct timeline *timeline = try_read_text(text, &error);
    if (!timeline)
        fail_msg("%s", error.message);
    return timeline;
}

struct timeline *read_parts(const char *const *parts, size_t max_count)
{
    struct words words = {0};
    for (size_t i = 0; i < max_count && parts[i]; i++)
        words_add(&words, parts[i]);
    char *text = words_join(&words, "");
    struct timeline *timeline = read_text(text);
    free(text);
    words_free(&words);
    return timeline;
}
