/* SPDX-License-Identifier: MIT */
/* What every writer of JSON needs beyond jansson. */
#ifndef DRIVER_BASE_JSON_H
#define DRIVER_BASE_JSON_H

#include <jansson.h>
#include <stdint.h>
#include <stdio.h>

#include "driver/base/words.h"

/* Makes jansson end the program as broken without host memory. It would blame the file instead. */
void json_require_memory(void);

/* A string, with what is not UTF-8 replaced. NULL gives null. */
json_t *json_text(const char *text);
json_t *json_words(const struct words *words);
/* Saturates where jansson's integers end. */
json_t *json_count(uint64_t number);

/* Indented and with a final newline, as --json prints it. */
void json_print(const json_t *json, FILE *stream);

#endif
