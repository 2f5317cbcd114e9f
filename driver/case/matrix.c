/* SPDX-License-Identifier: MIT */
#include "driver/case/matrix.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/suggest.h"
#include "driver/base/memory.h"
#include "driver/case/language.h"

enum {
    MAX_VALUE_BYTES = 40
};

struct label {
    char text[MAX_VALUE_BYTES + 1];
};

/* How a value shows in a case's name, which has to suit a shell, a glob and a file system. */
static struct label label_of(const char *value)
{
    struct label label = {0};
    size_t length = 0;
    for (; *value && length < MAX_VALUE_BYTES; value++) {
        if (isalnum((unsigned char)*value) || *value == '+' || *value == '-')
            label.text[length++] = (char)tolower((unsigned char)*value);
        else if (*value != ' ')
            label.text[length++] = *value == '*' ? 'x' : '_';
    }
    return label;
}

/* No hyphens, so that "$frame-4" subtracts. */
static size_t variable_name_length(const char *text)
{
    size_t length = 0;
    while (isalpha((unsigned char)text[length]))
        length++;
    return length;
}

static bool check_values(const struct matrix_variable *variable, struct error *error)
{
    for (size_t i = 0; i < variable->value_count; i++) {
        const struct node *value = &variable->values[i];
        const char *text = NULL;
        if (!node_text(value, &text, error))
            return false;
        if (strlen(text) > MAX_VALUE_BYTES)
            return node_fail(value, error, "a matrix value is longer than the limit of %d bytes",
                             MAX_VALUE_BYTES);
        const struct label label = label_of(text);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(label.text, label_of(variable->values[earlier].text).text) == 0)
                return node_fail(value, error, "%s: '%s' is listed twice", variable->node->key,
                                 text);
    }
    return true;
}

bool matrix_read(const struct node *node, struct matrix *matrix, struct error *error)
{
    *matrix = (struct matrix){0};
    if (!node)
        return true;
    if (!node_require(node, NODE_MAPPING, error))
        return false;
    if (node->count > MATRIX_MAX_VARIABLES)
        return node_fail(node, error, "more variables than the limit of %d", MATRIX_MAX_VARIABLES);

    size_t cells = 1;
    for (; matrix->count < node->count; matrix->count++) {
        struct matrix_variable *variable = &matrix->variables[matrix->count];
        variable->node = &node->items[matrix->count];
        variable->values = node_items(variable->node, &variable->value_count);
        const char *name = variable->node->key;
        const size_t length = variable_name_length(name);
        if (name[length] || length >= PLAN_NAME_BYTES)
            return node_fail(variable->node, error, "'%s': a variable's name is up to %d letters",
                             name, PLAN_NAME_BYTES - 1);
        cells *= variable->value_count;
        if (cells == 0 || cells > CASE_MAX_CELLS)
            return node_fail(variable->node, error, "a matrix has 1 to %d cells", CASE_MAX_CELLS);
        if (!check_values(variable, error))
            return false;
    }
    return true;
}

bool matrix_advance(struct matrix *matrix)
{
    for (size_t i = matrix->count; i-- > 0;) {
        struct matrix_variable *variable = &matrix->variables[i];
        variable->current = (variable->current + 1) % variable->value_count;
        if (variable->current != 0)
            return true;
    }
    return false;
}

static const char *current_value(const struct matrix_variable *variable)
{
    return variable->values[variable->current].text;
}

char *matrix_cell_name(const struct matrix *matrix, const char *name)
{
    char *cell = text_copy(name);
    for (size_t i = 0; i < matrix->count; i++) {
        const struct matrix_variable *variable = &matrix->variables[i];
        char *longer = text_format("%s@%s=%s", cell, label_of(variable->node->key).text,
                                   label_of(current_value(variable)).text);
        free(cell);
        cell = longer;
    }
    return cell;
}

static const char *look_up(struct matrix *matrix, const char *name, const struct node *place,
                           struct error *error)
{
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < matrix->count; i++) {
        struct matrix_variable *variable = &matrix->variables[i];
        if (name_equals(name, variable->node->key)) {
            variable->used = true;
            return current_value(variable);
        }
        suggestion_offer(&suggestion, variable->node->key);
    }
    node_fail(place, error, "'$%s' is not a variable of the matrix", name);
    suggestion_append(&suggestion, error);
    return NULL;
}

char *matrix_substitute(struct matrix *matrix, const struct node *scalar, struct error *error)
{
    char *result = NULL;
    size_t size = 0;
    FILE *stream = memory_require(open_memstream(&result, &size));
    bool complete = true;
    for (const char *text = scalar->text; complete && *text; text++) {
        const size_t length = *text == '$' ? variable_name_length(text + 1) : 0;
        if (length == 0) {
            fputc(*text, stream);
            continue;
        }
        char *name = memory_require(strndup(text + 1, length));
        const char *value = look_up(matrix, name, scalar, error);
        free(name);
        complete = value && fputs(value, stream) >= 0;
        text += length;
    }
    fclose(stream);
    if (complete)
        return result;
    free(result);
    return NULL;
}

bool matrix_check_used(const struct matrix *matrix, struct error *error)
{
    for (size_t i = 0; i < matrix->count; i++) {
        const struct node *node = matrix->variables[i].node;
        if (!matrix->variables[i].used)
            return node_fail(node, error, "nothing uses '$%s'", node->key);
    }
    return true;
}
