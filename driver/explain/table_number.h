/* SPDX-License-Identifier: MIT */
/* A whole number, in the spellings that spreadsheets of different countries give it. */
#ifndef DRIVER_EXPLAIN_TABLE_NUMBER_H
#define DRIVER_EXPLAIN_TABLE_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

/*
 * Returns NULL, or the cause in words that can follow the quoted value. `separator` is that of the
 * file's cells. `is_rounded` is set for one like 1.12493E+15, whose last digits are lost.
 */
const char *table_number_parse(const char *text, char separator, uint64_t *number,
                               bool *is_rounded);

#endif
