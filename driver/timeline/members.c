/* SPDX-License-Identifier: MIT */
#include "driver/timeline/members.h"

#include <string.h>

enum {
    MOST_PLAIN_DIGITS = 18 /* any such number fits */
};

struct cursor {
    const char *at, *end;
};

static inline bool skip(struct cursor *cursor, const char *word)
{
    const size_t length = strlen(word);
    if ((size_t)(cursor->end - cursor->at) < length || memcmp(cursor->at, word, length) != 0)
        return false;
    cursor->at += length;
    return true;
}

/* Printable ASCII without escapes, after its opening quote. */
static inline bool scan_text(struct cursor *cursor, const char **text, size_t *length)
{
    const char *at = *text = cursor->at;
    while (at < cursor->end && *at >= ' ' && *at <= '~' && *at != '"' && *at != '\\')
        at++;
    *length = (size_t)(at - *text);
    cursor->at = at;
    return skip(cursor, "\"");
}

static inline bool scan_number(struct cursor *cursor, int64_t *number)
{
    const char *first = cursor->at, *at = first;
    uint64_t value = 0;
    for (; at < cursor->end && *at >= '0' && *at <= '9'; at++)
        value = value * 10 + (uint64_t)(*at - '0');
    *number = (int64_t)value;
    cursor->at = at;
    return at > first && at - first <= MOST_PLAIN_DIGITS && (*first != '0' || at - first == 1);
}

static bool scan_list(struct cursor *cursor, struct members *members, struct member *list)
{
    *list = (struct member){.type = MEMBER_LIST, .items = members->items + members->item_count};
    while (!skip(cursor, "]")) {
        if ((list->number && !skip(cursor, ",")) || members->item_count == MOST_PLAIN_ITEMS ||
            !scan_number(cursor, &members->items[members->item_count]))
            return false;
        members->item_count++;
        list->number++;
    }
    return true;
}

/* A text's `number` is its length, until the whole line has proved plain. */
static bool scan_value(struct cursor *cursor, struct members *members, struct member *value)
{
    *value = (struct member){.type = MEMBER_NUMBER};
    if (skip(cursor, "\"")) {
        size_t length = 0;
        const bool is_plain = scan_text(cursor, &value->text, &length);
        value->type = MEMBER_TEXT;
        value->number = (int64_t)length;
        return is_plain;
    }
    if (skip(cursor, "["))
        return scan_list(cursor, members, value);
    value->number = skip(cursor, "true");
    if (!value->number && !skip(cursor, "false"))
        return scan_number(cursor, &value->number);
    value->type = MEMBER_FLAG;
    return true;
}

static bool scan_plain(struct members *members, struct cursor cursor)
{
    members->count = members->item_count = 0;
    if (!skip(&cursor, "{"))
        return false;
    do {
        if (members->count == MOST_PLAIN_MEMBERS)
            return false;
        struct plain_member *member = &members->plain[members->count++];
        if (!skip(&cursor, "\"") || !scan_text(&cursor, &member->key, &member->key_length) ||
            !skip(&cursor, ":") || !scan_value(&cursor, members, &member->value))
            return false;
    } while (skip(&cursor, ","));
    return skip(&cursor, "}") && cursor.at == cursor.end;
}

bool members_parse(struct members *members, char *line, size_t length, json_error_t *problem)
{
    if (!scan_plain(members, (struct cursor){line, line + length})) {
        members->tree = json_loadb(line, length, 0, problem);
        return members->tree != NULL;
    }
    for (size_t i = 0; i < members->count; i++) {
        const struct member *value = &members->plain[i].value;
        if (value->text)
            line[value->text - line + value->number] = '\0';
    }
    return true;
}

void members_clear(struct members *members)
{
    json_decref(members->tree);
    members->tree = NULL;
    members->count = 0;
}

static struct member member_of(const json_t *value)
{
    if (json_is_integer(value))
        return (struct member){MEMBER_NUMBER, .number = json_integer_value(value)};
    if (json_is_boolean(value))
        return (struct member){MEMBER_FLAG, .number = json_is_true(value)};
    if (json_is_string(value))
        return (struct member){MEMBER_TEXT, .text = json_string_value(value)};
    if (json_is_array(value))
        return (struct member){MEMBER_LIST, (int64_t)json_array_size(value), .array = value};
    return (struct member){.type = value ? MEMBER_OTHER : MEMBER_ABSENT};
}

/* Of two with one key the last counts, as in a tree. */
struct member members_find(const struct members *members, const char *key)
{
    if (members->tree)
        return member_of(json_object_get(members->tree, key));
    const size_t length = strlen(key);
    for (size_t i = members->count; i-- > 0;) {
        const struct plain_member *member = &members->plain[i];
        if (member->key_length == length && *member->key == *key &&
            memcmp(member->key, key, length) == 0)
            return member->value;
    }
    return member_of(NULL);
}

struct member member_item(const struct member *list, size_t position)
{
    if (list->items && position < (size_t)list->number)
        return (struct member){MEMBER_NUMBER, .number = list->items[position]};
    return member_of(json_array_get(list->array, position));
}
