/* SPDX-License-Identifier: MIT */
/* A key of the case language: how its text becomes a member of a struct, and the way back. */
#ifndef DRIVER_CASE_KEY_H
#define DRIVER_CASE_KEY_H

#include "driver/case/case.h"
#include "driver/case/quantity.h"

enum key_kind {
    KEY_NUMBER, /* uint64_t, like the next three */
    KEY_FLAG,
    KEY_CHOICE, /* the index among `choices` */
    KEY_PATHS,  /* a set of PATH_BIT */
    KEY_AXES,   /* uint64_t[PLAN_AXES]; those left out are 1 */
    KEY_NAME,   /* char[PLAN_NAME_BYTES], in lower case */
    KEY_KERNEL, /* the same, and in the kernel table */
};

enum {
    MAX_KEYS = 24 /* in one table */
};

/* A table of keys ends with a row whose name is NULL. */
struct key {
    const char *name;
    enum key_kind kind;
    size_t offset; /* of the member */
    enum unit unit;
    uint64_t minimum;
    uint64_t maximum;
    const char *const *choices;
    const char *fallback; /* without one, an absent key gives PLAN_UNSET or "" */
    bool required;
};

/*
 * Evaluates every key of the table. With no rules in the scale, a relative value is only checked,
 * and stands for its minimum. On failure *line is that of the argument at fault, if any.
 */
bool keys_evaluate(const struct key *keys, const struct arguments *arguments,
                   const struct scale *scale, void *object, unsigned *line, struct error *error);
/* Text that evaluates to the member, for the caller to free, or NULL if it is unset. */
char *key_format(const struct key *key, const void *object);

/* NULL, and an error with a suggestion, if the table has no such key. */
const struct key *keys_find(const struct key *keys, const char *name, struct error *error);

#endif
