/* SPDX-License-Identifier: MIT */
#include "driver/explain/rocprof_file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/size.h"
#include "common/utf8.h"
#include "driver/base/file.h"
#include "driver/base/memory.h"

#define MAX_FILE_BYTES (512 * MIB)
#define TOOL_KEY "rocprofiler-sdk-tool"

/* Every name and number that matters in these files is ASCII, so the rest is only marked. */
static char *from_utf16(const char *bytes, size_t length, bool is_big_endian)
{
    char *text = memory_zeroed(length / 2 + 1, strlen(UTF8_REPLACEMENT));
    char *end = text;
    for (size_t at = 2; at + 1 < length; at += 2) {
        const char low = bytes[at + is_big_endian];
        const bool is_ascii = bytes[at + !is_big_endian] == 0 && low && isascii(low);
        if (is_ascii)
            *end++ = low;
        else
            end = stpcpy(end, UTF8_REPLACEMENT);
    }
    return text;
}

static bool starts_with(const char *bytes, size_t length, const char *prefix)
{
    return length >= strlen(prefix) && memcmp(bytes, prefix, strlen(prefix)) == 0;
}

char *rocprof_text_decode(const char *path, const char *bytes, size_t length, struct error *error)
{
    const bool is_big_endian = starts_with(bytes, length, "\xFE\xFF");
    if (is_big_endian || starts_with(bytes, length, "\xFF\xFE"))
        return from_utf16(bytes, length, is_big_endian);
    if (memchr(bytes, '\0', length)) {
        error_set(error, "%s: this is not text; from rocprofv3 or a spreadsheet, ask for CSV",
                  path);
        return NULL;
    }
    const size_t mark =
        starts_with(bytes, length, UTF8_BYTE_ORDER_MARK) ? strlen(UTF8_BYTE_ORDER_MARK) : 0;
    return memory_require(strndup(bytes + mark, length - mark));
}

char *rocprof_text_read(const char *path, struct error *error)
{
    size_t length = 0;
    char *bytes = file_read(path, MAX_FILE_BYTES, &length, error);
    char *text = bytes ? rocprof_text_decode(path, bytes, length, error) : NULL;
    free(bytes);
    return text;
}

bool rocprof_is_json(const char *text)
{
    return text[strspn(text, " \t\r\n")] == '{';
}

json_t *rocprof_json_parse(const char *path, const char *text, struct error *error)
{
    /* Some ids use all 64 bits, which jansson's integers lack. No figure used here needs them. */
    json_error_t problem;
    json_t *root = json_loads(text, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &problem);
    if (!root) {
        error_set(error, "%s:%d: %s", path, problem.line, problem.text);
        return NULL;
    }
    json_t *processes = json_object_get(root, TOOL_KEY);
    processes = json_is_array(processes) ? json_incref(processes) : NULL;
    if (!processes && json_object_get(root, "runs"))
        error_set(error, "%s: these are results, not a record: name their folder", path);
    else if (!processes)
        error_set(error, "%s: this JSON is not rocprofv3's: it has no list '" TOOL_KEY "'", path);
    json_decref(root);
    return processes;
}

bool rocprof_json_number(const json_t *object, const char *key, uint64_t *number,
                         struct error *error)
{
    const json_t *value = json_object_get(object, key);
    if (json_is_object(value))
        value = json_object_get(value, "handle");
    const double real = json_number_value(value);
    if (!json_is_number(value) || real < 0 || real >= (double)UINT64_MAX ||
        real != (double)(uint64_t)real)
        return error_set(error, "'%s' is missing, or is not a whole number", key);
    *number = (uint64_t)real;
    return true;
}
