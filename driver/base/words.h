/* SPDX-License-Identifier: MIT */
/* A list of strings in the shape that exec() takes, and its spelling in a POSIX shell. */
#ifndef DRIVER_BASE_WORDS_H
#define DRIVER_BASE_WORDS_H

#include <stddef.h>

#include "common/error.h"

/* Starts zeroed. Once it holds a word, items[count] is NULL. */
struct words {
    char **items;
    size_t count;
};

void words_add(struct words *words, const char *word);
void words_add_format(struct words *words, const char *format, ...) PRINTF_LIKE(2);
void words_add_all(struct words *words, const struct words *more);
void words_remove(struct words *words, size_t index);
bool words_contain(const struct words *words, const char *word);
void words_free(struct words *words);

/* Adds the parts between separators, without the blanks around them. Empty parts are left out. */
void words_split(struct words *words, const char *text, char separator);
/* Adds the words of a command line. Quotes and backslashes work; nothing is expanded. */
bool words_split_command(struct words *words, const char *command, struct error *error);

/* The caller frees these. A shell reads words_quote() back as the same words. */
char *words_join(const struct words *words, const char *separator);
char *words_quote(const struct words *words);

#endif
