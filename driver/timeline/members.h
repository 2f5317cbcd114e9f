/* SPDX-License-Identifier: MIT */
/*
 * The members of one fact. To build a JSON tree takes far longer than to judge a fact, so a
 * line in the plain form that the record's writer gives it is split where it stands.
 */
#ifndef DRIVER_TIMELINE_MEMBERS_H
#define DRIVER_TIMELINE_MEMBERS_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    MOST_PLAIN_MEMBERS = 48,
    MOST_PLAIN_ITEMS = 256,
};

enum member_type {
    MEMBER_ABSENT,
    MEMBER_NUMBER,
    MEMBER_FLAG,
    MEMBER_TEXT,
    MEMBER_LIST,
    MEMBER_OTHER,
};

struct member {
    enum member_type type;
    int64_t number;   /* also a flag, or a list's length */
    const char *text; /* NULL unless it is text */
    /* A list has one of these. */
    const int64_t *items;
    const json_t *array;
};

struct members {
    json_t *tree; /* if there is one, the rest is unused */
    size_t count, item_count;
    struct plain_member {
        const char *key;
        size_t key_length;
        struct member value;
    } plain[MOST_PLAIN_MEMBERS];
    int64_t items[MOST_PLAIN_ITEMS];
};

/* Changes the line, which must outlive the members. False if it is not JSON. */
bool members_parse(struct members *members, char *line, size_t length, json_error_t *problem);
void members_clear(struct members *members);

struct member members_find(const struct members *members, const char *key);
/* Absent if the member is not a list, or a shorter one. */
struct member member_item(const struct member *list, size_t position);

#endif
