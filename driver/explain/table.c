/* SPDX-License-Identifier: MIT */
#include "driver/explain/table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/utf8.h"
#include "driver/base/memory.h"
#include "driver/explain/table_number.h"

#define SEPARATORS ",;\t|"

enum {
    MAX_ROWS_ABOVE_HEADER = 50,
    MAX_COLUMNS = 20000, /* a spreadsheet has 16384 */
};

bool names_match(const char *a, const char *b)
{
    for (;; a++, b++) {
        while (*a && !isalnum((unsigned char)*a))
            a++;
        while (*b && !isalnum((unsigned char)*b))
            b++;
        if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return !*a && !*b;
    }
}

static bool ends_cell(const struct table *table, char character)
{
    return !character || character == table->separator || character == '\r' || character == '\n';
}

static const char *skip_blanks(const struct table *table, const char *text)
{
    while ((*text == ' ' || *text == '\t') && *text != table->separator)
        text++;
    return text;
}

/* NULL if there is none. rocprofv3 does not double a quote in a name, so a lone one is text. */
static const char *closing_quote(const struct table *table, const char *text)
{
    for (; (text = strchr(text, '"')); text++) {
        if (text[1] == '"')
            text++;
        else if (ends_cell(table, *skip_blanks(table, text + 1)))
            return text;
    }
    return NULL;
}

static void add_cell(struct table *table, const char *start, const char *end, bool is_quoted)
{
    char *cell = memory_zeroed((size_t)(end - start) + 1, 1);
    size_t length = 0;
    for (const char *at = start; at < end; at++) {
        table->next_line += *at == '\n';
        const bool is_no_break_space =
            at[0] == UTF8_NO_BREAK_SPACE[0] && at[1] == UTF8_NO_BREAK_SPACE[1];
        const char character = (char)(is_no_break_space ? ' ' : *at);
        if (length || !isspace((unsigned char)character))
            cell[length++] = character;
        at += is_no_break_space || (is_quoted && at[0] == '"' && at[1] == '"');
    }
    while (length && isspace((unsigned char)cell[length - 1]))
        cell[--length] = '\0';
    words_add(&table->row, cell);
    free(cell);
}

/* Returns NULL, or why the row cannot be split into cells. */
static const char *split_row(struct table *table)
{
    words_free(&table->row);
    table->line = table->next_line;
    const char *at = table->rest;
    for (;; at++) {
        const char *start = skip_blanks(table, at);
        if (table->row.count == MAX_COLUMNS)
            return "the row has too many cells";
        if (*start == '"') {
            const char *end = closing_quote(table, start + 1);
            if (!end)
                return "a quote is not closed; is the file cut off?";
            add_cell(table, start + 1, end, true);
            at = skip_blanks(table, end + 1);
        } else {
            for (at = start; !ends_cell(table, *at);)
                at++;
            add_cell(table, start, at, false);
        }
        if (*at != table->separator)
            break;
    }
    at += *at == '\r';
    at += *at == '\n';
    table->rest = at;
    table->next_line++;
    return NULL;
}

static size_t find_name(const struct words *names, size_t first, const char *name)
{
    for (size_t i = first; i < names->count; i++) {
        if (names_match(names->items[i], name))
            return i;
    }
    return TABLE_NO_COLUMN;
}

static bool find_header(struct table *table, const char *column)
{
    for (unsigned i = 0; i <= MAX_ROWS_ABOVE_HEADER && *table->rest && !split_row(table); i++) {
        if (table->row.count > 1 && find_name(&table->row, 0, column) != TABLE_NO_COLUMN) {
            table->header = table->row;
            table->row = (struct words){0};
            return true;
        }
    }
    words_free(&table->row);
    return false;
}

bool table_open(struct table *table, const char *path, const char *text, const char *column)
{
    for (const char *separator = SEPARATORS; *separator; separator++) {
        *table =
            (struct table){.path = path, .rest = text, .separator = *separator, .next_line = 1};
        if (find_header(table, column))
            return true;
    }
    return false;
}

void table_close(struct table *table)
{
    words_free(&table->header);
    words_free(&table->row);
}

size_t table_column(const struct table *table, const char *name)
{
    return find_name(&table->header, 0, name);
}

bool table_require_column(const struct table *table, const char *name, size_t *column,
                          struct error *error)
{
    *column = table_column(table, name);
    if (*column == TABLE_NO_COLUMN)
        return error_set(error, "%s:%u: the header has no column %s", table->path, table->line,
                         name);
    if (find_name(&table->header, *column + 1, name) != TABLE_NO_COLUMN)
        return error_set(error, "%s:%u: the header has two columns %s", table->path, table->line,
                         name);
    return true;
}

/* Up to the last one that is not empty. */
static size_t filled_cells(const struct words *row)
{
    size_t count = row->count;
    while (count && !*row->items[count - 1])
        count--;
    return count;
}

/* Files of several processes that were joined have the header again. */
static bool repeats_header(const struct table *table)
{
    for (size_t i = 0; i < filled_cells(&table->header); i++) {
        if (!names_match(table->header.items[i], table_text(table, i)))
            return false;
    }
    return true;
}

enum table_step table_next_row(struct table *table, struct error *error)
{
    while (*table->rest) {
        const char *problem = split_row(table);
        if (problem) {
            error_set(error, "%s:%u: %s", table->path, table->line, problem);
            return TABLE_ERROR;
        }
        if (!filled_cells(&table->row) || repeats_header(table))
            continue;
        const size_t columns = filled_cells(&table->header);
        if (table->row.count >= columns && filled_cells(&table->row) <= table->header.count)
            return TABLE_ROW;
        error_set(error, "%s:%u: the row has %zu cells, and the header %zu", table->path,
                  table->line, table->row.count, columns);
        return TABLE_ERROR;
    }
    return TABLE_END;
}

const char *table_text(const struct table *table, size_t column)
{
    return column < table->row.count ? table->row.items[column] : "";
}

bool table_blame(const struct table *table, size_t column, const char *cause, struct error *error)
{
    return error_set(error, "%s:%u: %.100s: '%.100s' %s", table->path, table->line,
                     table->header.items[column], table_text(table, column), cause);
}

bool table_number(const struct table *table, size_t column, uint64_t *number, bool *is_rounded,
                  struct error *error)
{
    bool lost_digits = false;
    const char *cause =
        table_number_parse(table_text(table, column), table->separator, number, &lost_digits);
    if (!cause && lost_digits && !is_rounded)
        cause = "was rounded by a spreadsheet; use the original file";
    if (is_rounded)
        *is_rounded |= lost_digits;
    return !cause || table_blame(table, column, cause, error);
}
