/* SPDX-License-Identifier: MIT */
/* From a YAML tree to cases. This takes care of the shape; check.c of the meaning. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/memory.h"
#include "driver/case/language.h"
#include "driver/case/matrix.h"

enum {
    CASE_FORMAT = 1,
    MAX_ARGUMENT_BYTES = 128,
};

struct reader {
    struct matrix matrix;
    size_t step_count; /* over all cells so far */
    struct error *error;
};

static bool add_place(const struct reader *reader, const struct node *node)
{
    return error_prefix(reader->error, "%s:%u: ", node->path, node->line);
}

/* Appends one scalar to *text, after a comma if it is not the first. */
static bool read_item(struct reader *reader, const struct key *key, const struct node *item,
                      char **text)
{
    const char *written = NULL;
    if (!node_text(item, &written, reader->error))
        return false;
    char *value = matrix_substitute(&reader->matrix, item, reader->error);
    if (!value)
        return false;
    const bool is_ambiguous = key && key->kind == KEY_AXES && strchr(value, ',');
    char *joined = *text ? text_format("%s,%s", *text, value) : text_copy(value);
    free(value);
    free(*text);
    *text = joined;
    if (is_ambiguous)
        return node_fail(item, reader->error,
                         "%s: '%s' could be one number or several: write 1024, or [32, 32]",
                         key->name, written);
    return strlen(joined) <= MAX_ARGUMENT_BYTES ||
           node_fail(item, reader->error, "a value is longer than the limit of %d bytes",
                     MAX_ARGUMENT_BYTES);
}

/* `key` is NULL for an environment variable. */
static bool read_argument(struct reader *reader, const struct key *key, const struct node *value,
                          struct arguments *arguments)
{
    const char *name = key ? key->name : value->key;
    if (arguments_get(arguments, name))
        return node_fail(value, reader->error, "'%s' is given twice", name);
    const bool takes_list = key && (key->kind == KEY_AXES || key->kind == KEY_PATHS);
    size_t count = 1;
    const struct node *items = takes_list ? node_items(value, &count) : value;
    if (count == 0)
        return node_fail(value, reader->error, "%s: the list is empty", name);

    struct argument *argument = ARRAY_APPEND(arguments->items, arguments->count);
    *argument = (struct argument){.key = text_copy(name), .line = value->line};
    for (char *letter = argument->key; !key && *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    for (size_t i = 0; i < count; i++)
        if (!read_item(reader, key, &items[i], &argument->text))
            return false;
    return true;
}

static bool read_pair(struct reader *reader, const struct key *keys, const struct node *pair,
                      struct arguments *arguments)
{
    const struct key *key = keys ? keys_find(keys, pair->key, reader->error) : NULL;
    if (keys && !key)
        return add_place(reader, pair);
    return read_argument(reader, key, pair, arguments);
}

static bool read_steps(struct reader *reader, const struct node *list, struct steps *steps);

static bool read_step_pair(struct reader *reader, const struct node *pair, struct step *step)
{
    const struct action_form *form = &action_forms[step->action];
    enum action other = ACTION_COUNT;
    if (name_equals(pair->key, "steps"))
        return step->body.count > 0 ? node_fail(pair, reader->error, "'steps' is given twice")
                                    : read_steps(reader, pair, &step->body);
    if (action_parse(pair->key, &other, reader->error))
        return node_fail(pair, reader->error, "'%s' is a step of its own: start it with '- '",
                         pair->key);
    return read_pair(reader, form->keys, pair, &step->arguments);
}

static bool read_action_value(struct reader *reader, const struct node *value, struct step *step)
{
    const struct action_form *form = &action_forms[step->action];
    if (value->kind == NODE_MAPPING) {
        for (size_t i = 0; i < value->count; i++)
            if (!read_step_pair(reader, &value->items[i], step))
                return false;
        return true;
    }
    if (value->kind == NODE_SCALAR && !*value->text)
        return true;
    if (!form->keys[0].name)
        return node_fail(value, reader->error, "'%s' takes no value", form->name);
    return read_argument(reader, &form->keys[0], value, &step->arguments);
}

/* The pair that names the action, wherever it stands. Without one, the first is at fault. */
static const struct node *find_action(const struct node *mapping, enum action *action,
                                      struct error *error)
{
    for (size_t i = 0; i < mapping->count; i++)
        if (action_parse(mapping->items[i].key, action, error))
            return &mapping->items[i];
    action_parse(mapping->count ? mapping->items[0].key : "", action, error);
    return NULL;
}

/* A step's keys may stand inside its action's value or beside the action. */
static bool read_step(struct reader *reader, const struct node *node, struct step *step)
{
    step->line = node->line;
    if (++reader->step_count > CASE_MAX_STEPS)
        return node_fail(node, reader->error, "more steps than the limit of %d, over all cells",
                         CASE_MAX_STEPS);
    if (node->kind == NODE_SCALAR)
        return action_parse(node->text, &step->action, reader->error) || add_place(reader, node);
    if (!node_require(node, NODE_MAPPING, reader->error))
        return false;

    const struct node *action = find_action(node, &step->action, reader->error);
    if (!action)
        return add_place(reader, node);
    if (!read_action_value(reader, action, step))
        return false;
    for (size_t i = 0; i < node->count; i++)
        if (&node->items[i] != action && !read_step_pair(reader, &node->items[i], step))
            return false;
    return true;
}

static bool read_steps(struct reader *reader, const struct node *list, struct steps *steps)
{
    if (!node_require(list, NODE_LIST, reader->error))
        return false;
    if (list->count == 0)
        return node_fail(list, reader->error, "steps: the list is empty");
    for (size_t i = 0; i < list->count; i++)
        if (!read_step(reader, &list->items[i], steps_add(steps, ACTION_LAUNCH)))
            return false;
    return true;
}

static bool read_sections(struct reader *reader, const struct node *root,
                          struct test_case *test_case)
{
    for (const struct section *section = sections; section->name; section++) {
        const struct node *node = node_find(root, section->name);
        if (node && !node_require(node, NODE_MAPPING, reader->error))
            return false;
        if (node && node->count > CASE_MAX_VARIABLES)
            return node_fail(node, reader->error, "%s: more keys than the limit of %d",
                             section->name, CASE_MAX_VARIABLES);
        for (size_t i = 0; node && i < node->count; i++)
            if (!read_pair(reader, section->keys, &node->items[i],
                           case_section(test_case, section)))
                return false;
    }
    return true;
}

static bool read_optional_count(const struct node *root, const char *key, uint64_t maximum,
                                uint64_t *count, struct error *error)
{
    const struct node *node = node_find(root, key);
    if (!node)
        return true;
    if (!node_count(node, count, error))
        return false;
    return (*count >= 1 && *count <= maximum) ||
           node_fail(node, error, "%s: '%s' is outside the limits of 1 to %" PRIu64, key,
                     node->text, maximum);
}

static bool read_optional_flag(const struct node *root, const char *key, bool *flag,
                               struct error *error)
{
    const struct node *node = node_find(root, key);
    return !node || node_flag(node, flag, error);
}

/* Listings give a case one line, so line breaks become blanks. */
static bool read_line(const struct node *node, char **line, struct error *error)
{
    const char *text = NULL;
    if (!node_text(node, &text, error))
        return false;
    *line = text_copy(text);
    for (char *letter = *line; *letter; letter++)
        if (isspace((unsigned char)*letter))
            *letter = ' ';
    return true;
}

static bool read_description(const struct node *root, struct test_case *test_case,
                             struct error *error)
{
    const struct node *about = node_get(root, "about", error);
    const struct node *reference = node_find(root, "reference");
    const struct node *tier = node_find(root, "tier");
    size_t tier_index = test_case->tier;
    if (!about || !read_line(about, &test_case->about, error) ||
        (reference && !read_line(reference, &test_case->reference, error)) ||
        (tier && !node_choice(tier, tier_names, &tier_index, error)))
        return false;
    test_case->tier = (enum tier)tier_index;
    return read_optional_flag(root, "disruptive", &test_case->disruptive, error) &&
           read_optional_flag(root, "poison-heap", &test_case->poison_heap, error) &&
           read_optional_count(root, "processes", CASE_MAX_PROCESSES, &test_case->processes,
                               error) &&
           read_optional_count(root, "timeout-seconds", CASE_MAX_SECONDS,
                               &test_case->timeout_seconds, error);
}

static bool read_cell(struct reader *reader, const struct node *root, const char *name,
                      struct test_case *test_case)
{
    case_init(test_case, NULL, NULL);
    test_case->name = matrix_cell_name(&reader->matrix, name);
    test_case->path = text_copy(root->path);
    if (!read_description(root, test_case, reader->error) ||
        !read_sections(reader, root, test_case))
        return false;
    const struct node *steps = node_get(root, "steps", reader->error);
    return steps && read_steps(reader, steps, &test_case->steps) &&
           matrix_check_used(&reader->matrix, reader->error) &&
           case_check(test_case, reader->error);
}

static bool check_format(const struct node *root, struct error *error)
{
    const struct node *node = node_find(root, "format");
    uint64_t format = CASE_FORMAT;
    if (node && !node_count(node, &format, error))
        return false;
    return format == CASE_FORMAT ||
           node_fail(node, error, "format %" PRIu64 " is unknown; this version reads format %d",
                     format, CASE_FORMAT);
}

/* Frees the tree. On failure the list is left as it was. */
static bool read_cells(struct node *root, const char *name, struct case_list *cases,
                       struct error *error)
{
    static const char *const keys[] = {"format",     "about",           "reference", "tier",
                                       "disruptive", "timeout-seconds", "matrix",    "needs",
                                       "env",        "limits",          "processes", "poison-heap",
                                       "sim",        "steps",           NULL};
    struct reader reader = {.error = error};
    const size_t count_before = cases->count;
    bool valid = root && check_format(root, error) && node_check_keys(root, keys, error) &&
                 matrix_read(node_find(root, "matrix"), &reader.matrix, error);
    for (bool more = valid; more; more = valid && matrix_advance(&reader.matrix))
        valid = read_cell(&reader, root, name, ARRAY_APPEND(cases->items, cases->count));
    while (!valid && cases->count > count_before)
        case_free(&cases->items[--cases->count]);
    document_free(root);
    return valid;
}

bool case_read(const char *path, const char *name, struct case_list *cases, struct error *error)
{
    return read_cells(document_read(path, error), name, cases, error);
}

bool case_parse(const char *path, const char *name, const char *text, size_t length,
                struct case_list *cases, struct error *error)
{
    return read_cells(document_parse(path, text, length, error), name, cases, error);
}
