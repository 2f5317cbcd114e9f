/* SPDX-License-Identifier: MIT */
/*
 * Reads a CSV file by column name, as a program wrote it or as a spreadsheet saved it again: with
 * commas, semicolons or tabs, any line ending, a title above the header, and empty rows.
 */
#ifndef DRIVER_EXPLAIN_TABLE_H
#define DRIVER_EXPLAIN_TABLE_H

#include <stdint.h>

#include "driver/base/words.h"

#define TABLE_NO_COLUMN SIZE_MAX

struct table {
    const char *path;
    const char *rest; /* of the text */
    char separator;
    unsigned line, next_line; /* where the current row and the next one start */
    struct words header, row;
};

/*
 * Finds the header, which is the first row with a column of this name. Returns false, with nothing
 * to close, if there is none. The text is UTF-8, and must outlive the table.
 */
bool table_open(struct table *table, const char *path, const char *text, const char *column);
void table_close(struct table *table);

/* Letter case, and what stands between the words of a name, do not count. */
size_t table_column(const struct table *table, const char *name);
/* The same, but a column that is missing or there twice is an error. */
bool table_require_column(const struct table *table, const char *name, size_t *column,
                          struct error *error);

enum table_step {
    TABLE_ROW,
    TABLE_END,
    TABLE_ERROR,
};

enum table_step table_next_row(struct table *table, struct error *error);
/* Without the blanks around it. */
const char *table_text(const struct table *table, size_t column);
/*
 * A whole number, perhaps with grouped digits, decimal zeros or an exponent. `is_rounded` tells
 * that the exponent has cost it digits; if that is NULL, such a number is an error.
 */
bool table_number(const struct table *table, size_t column, uint64_t *number, bool *is_rounded,
                  struct error *error);
/* Puts the cell's place and text in front of the cause. Returns false. */
bool table_blame(const struct table *table, size_t column, const char *cause, struct error *error);

/* Whether two names are the same in their letters and digits. */
bool names_match(const char *a, const char *b);

#endif
