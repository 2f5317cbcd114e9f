/* SPDX-License-Identifier: MIT */
#include "driver/base/words.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/memory.h"

static void take(struct words *words, char *word)
{
    if (!words->items)
        words->items = array_grow(NULL, 0, sizeof *words->items);
    words->items = array_grow(words->items, words->count + 1, sizeof *words->items);
    words->items[words->count++] = word;
}

void words_add(struct words *words, const char *word)
{
    take(words, text_copy(word));
}

void words_add_format(struct words *words, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    take(words, text_vformat(format, arguments));
    va_end(arguments);
}

void words_add_all(struct words *words, const struct words *more)
{
    for (size_t i = 0; i < more->count; i++)
        words_add(words, more->items[i]);
}

void words_remove(struct words *words, size_t index)
{
    free(words->items[index]);
    for (size_t i = index; i < words->count; i++)
        words->items[i] = words->items[i + 1];
    words->count--;
}

bool words_contain(const struct words *words, const char *word)
{
    for (size_t i = 0; i < words->count; i++)
        if (strcmp(words->items[i], word) == 0)
            return true;
    return false;
}

void words_free(struct words *words)
{
    for (size_t i = 0; i < words->count; i++)
        free(words->items[i]);
    free(words->items);
    *words = (struct words){0};
}

void words_split(struct words *words, const char *text, char separator)
{
    while (*text) {
        const char *next = strchrnul(text, separator);
        const char *end = next;
        while (text < end && isspace((unsigned char)*text))
            text++;
        while (text < end && isspace((unsigned char)end[-1]))
            end--;
        if (text < end)
            words_add_format(words, "%.*s", (int)(end - text), text);
        text = *next ? next + 1 : next;
    }
}

/* Returns what follows the word, or NULL if a quote is left open. */
static const char *unquote_word(const char *text, char *word)
{
    char quote = 0;
    for (; *text && (quote || !isspace((unsigned char)*text)); text++) {
        const bool escapes =
            *text == '\\' && text[1] && (!quote || (quote == '"' && strchr("\"\\$`", text[1])));
        if (escapes)
            *word++ = *++text;
        else if (*text == quote)
            quote = 0;
        else if (!quote && (*text == '"' || *text == '\''))
            quote = *text;
        else
            *word++ = *text;
    }
    *word = '\0';
    return quote ? NULL : text;
}

bool words_split_command(struct words *words, const char *command, struct error *error)
{
    char *word = text_copy(command);
    const char *rest = command;
    while (rest && *rest) {
        if (isspace((unsigned char)*rest)) {
            rest++;
            continue;
        }
        rest = unquote_word(rest, word);
        words_add(words, word);
    }
    free(word);
    return rest || error_set(error, "a quote is not closed in: %s", command);
}

static void write_plain(FILE *stream, const char *word)
{
    fputs(word, stream);
}

static void write_quoted(FILE *stream, const char *word)
{
    bool is_safe = *word != '\0';
    for (const char *c = word; *c; c++)
        is_safe = is_safe && (isalnum((unsigned char)*c) || strchr("%+,-./:=@_", *c));
    if (is_safe) {
        fputs(word, stream);
        return;
    }
    fputc('\'', stream);
    for (; *word; word++) {
        if (*word == '\'')
            fputs("'\\''", stream);
        else
            fputc(*word, stream);
    }
    fputc('\'', stream);
}

static char *join(const struct words *words, const char *separator,
                  void (*write_word)(FILE *, const char *))
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = memory_require(open_memstream(&text, &length));
    for (size_t i = 0; i < words->count; i++) {
        fputs(i ? separator : "", stream);
        write_word(stream, words->items[i]);
    }
    fclose(stream);
    return memory_require(text);
}

char *words_join(const struct words *words, const char *separator)
{
    return join(words, separator, write_plain);
}

char *words_quote(const struct words *words)
{
    return join(words, " ", write_quoted);
}
