/* SPDX-License-Identifier: MIT */
#include "driver/case/key.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/document.h"
#include "driver/base/memory.h"
#include "driver/gpu/kernel.h"
#include "driver/model/path.h"

static bool evaluate_number(const struct key *key, const char *text, const struct scale *scale,
                            uint64_t *number, struct error *error)
{
    struct quantity quantity;
    if (!quantity_parse(text, key->unit, &quantity, error))
        return false;
    if (quantity.anchor && !scale->rules) {
        *number = key->minimum;
        return true;
    }
    if (!quantity_evaluate(&quantity, scale, number))
        return error_set(error, "'%s' is negative or too large on this GPU", text);
    if (*number >= key->minimum && *number <= key->maximum)
        return true;
    error_set(error, "is outside the limits of %" PRIu64 " to %" PRIu64, key->minimum,
              key->maximum);
    if (quantity.anchor)
        return error_prefix(error, "'%s', which is %" PRIu64 " on this GPU, ", text, *number);
    return error_prefix(error, "'%s' ", text);
}

static bool evaluate_axes(const struct key *key, const char *text, const struct scale *scale,
                          uint64_t *axes, struct error *error)
{
    char *copy = text_copy(text);
    char *rest = copy;
    bool valid = true;
    for (size_t axis = 0; valid && axis < PLAN_AXES; axis++)
        valid = evaluate_number(key, rest ? strsep(&rest, ",") : "1", scale, &axes[axis], error);
    if (valid && rest)
        valid = error_set(error, "there are only %d axes", PLAN_AXES);
    free(copy);
    return valid;
}

static bool evaluate_name(const char *text, char *name, struct error *error)
{
    const size_t length = strlen(text);
    if (length == 0 || length >= PLAN_NAME_BYTES)
        return error_set(error, "a name has 1 to %d characters", PLAN_NAME_BYTES - 1);
    for (size_t i = 0; i < length; i++) {
        if (!isalnum((unsigned char)text[i]) && text[i] != '-' && text[i] != '_')
            return error_set(error, "'%s' is not a name: use a to z, digits and '-'", text);
        name[i] = (char)(text[i] == '_' ? '-' : tolower((unsigned char)text[i]));
    }
    name[length] = '\0';
    return true;
}

/* The any-size kernel is left out: `frame` selects it. */
static bool evaluate_kernel(const char *text, char *name, struct error *error)
{
    const char *names[KERNEL_COUNT] = {0};
    size_t count = 0;
    for (size_t id = 0; id < KERNEL_COUNT; id++)
        if (id != KERNEL_ANY_SIZE)
            names[count++] = kernel_table[id].name;
    size_t index = 0;
    return text_choice(text, names, &index, error) && evaluate_name(names[index], name, error);
}

static bool evaluate_word(const struct key *key, const char *text, uint64_t *number,
                          struct error *error)
{
    bool flag = false;
    size_t index = 0;
    unsigned paths = 0;
    bool valid = false;
    if (key->kind == KEY_FLAG) {
        valid = text_flag(text, &flag, error);
        *number = flag;
    } else if (key->kind == KEY_CHOICE) {
        valid = text_choice(text, key->choices, &index, error);
        *number = index;
    } else {
        /* Only the fallback, which is empty, may name no path. */
        valid = path_set_parse(text, &paths, error) &&
                (paths || !*text || error_set(error, "'%s' names no path", text));
        *number = paths;
    }
    return valid;
}

static bool holds_text(const struct key *key)
{
    return key->kind == KEY_NAME || key->kind == KEY_KERNEL;
}

static bool key_evaluate(const struct key *key, const char *text, const struct scale *scale,
                         void *object, struct error *error)
{
    void *member = (char *)object + key->offset;
    switch (key->kind) {
    case KEY_NUMBER:
        return evaluate_number(key, text, scale, member, error);
    case KEY_AXES:
        return evaluate_axes(key, text, scale, member, error);
    case KEY_NAME:
        return evaluate_name(text, member, error);
    case KEY_KERNEL:
        return evaluate_kernel(text, member, error);
    default:
        return evaluate_word(key, text, member, error);
    }
}

static bool evaluate_absent(const struct key *key, const struct scale *scale, void *object,
                            struct error *error)
{
    void *member = (char *)object + key->offset;
    if (key->required)
        return error_set(error, "'%s' is missing", key->name);
    if (key->fallback)
        return key_evaluate(key, key->fallback, scale, object, error);
    if (holds_text(key))
        *(char *)member = '\0';
    else
        *(uint64_t *)member = PLAN_UNSET;
    return true;
}

bool keys_evaluate(const struct key *keys, const struct arguments *arguments,
                   const struct scale *scale, void *object, unsigned *line, struct error *error)
{
    for (size_t i = 0; i < arguments->count; i++) {
        const struct argument *argument = &arguments->items[i];
        const struct key *key = keys_find(keys, argument->key, error);
        if (!key || !key_evaluate(key, argument->text, scale, object, error)) {
            *line = argument->line;
            return key && error_prefix(error, "%s: ", key->name);
        }
    }
    for (const struct key *key = keys; key->name; key++)
        if (!arguments_get(arguments, key->name) && !evaluate_absent(key, scale, object, error))
            return false;
    return true;
}

char *key_format(const struct key *key, const void *object)
{
    const void *member = (const char *)object + key->offset;
    const uint64_t *number = member;
    if (holds_text(key))
        return *(const char *)member ? text_copy(member) : NULL;
    if (*number == PLAN_UNSET)
        return NULL;
    switch (key->kind) {
    case KEY_FLAG:
        return text_copy(*number ? "true" : "false");
    case KEY_CHOICE:
        return text_copy(key->choices[*number]);
    case KEY_PATHS:
        return text_copy(path_set_format((unsigned)*number, ",").text);
    case KEY_AXES:
        return text_format("%" PRIu64 ",%" PRIu64 ",%" PRIu64, number[0], number[1], number[2]);
    default:
        return text_format("%" PRIu64, *number);
    }
}

const struct key *keys_find(const struct key *keys, const char *name, struct error *error)
{
    const char *names[MAX_KEYS + 1] = {0};
    for (size_t i = 0; keys[i].name; i++)
        names[i] = keys[i].name;
    size_t index = 0;
    if (text_choice(name, names, &index, error))
        return &keys[index];
    error_prefix(error, "the key ");
    return NULL;
}
