/* SPDX-License-Identifier: MIT */
#include "common/suggest.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum {
    LONGEST_NAME = 255
};

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Levenshtein distance, ignoring letter case. */
static size_t edit_distance(const char *from, const char *to, size_t to_length)
{
    size_t row[LONGEST_NAME + 1];
    for (size_t j = 0; j <= to_length; j++)
        row[j] = j;
    for (; *from; from++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= to_length; j++) {
            const bool differs = tolower((unsigned char)*from) != tolower((unsigned char)to[j - 1]);
            const size_t substituted = diagonal + differs;
            diagonal = row[j];
            row[j] = smaller(substituted, smaller(row[j], row[j - 1]) + 1);
        }
    }
    return row[to_length];
}

void suggestion_offer(struct suggestion *suggestion, const char *known)
{
    const size_t typed_length = strlen(suggestion->typed);
    const size_t known_length = strlen(known);
    if (typed_length > LONGEST_NAME || known_length > LONGEST_NAME)
        return;
    const size_t farthest = known_length / 3 > 2 ? known_length / 3 : 2;
    if (typed_length > known_length + farthest || known_length > typed_length + farthest)
        return;
    const size_t distance = edit_distance(suggestion->typed, known, known_length);
    const bool is_close = distance < typed_length && distance <= farthest;
    if (is_close && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = known;
        suggestion->distance = distance;
    }
}

bool suggestion_append(const struct suggestion *suggestion, struct error *error)
{
    const size_t used = strlen(error->message);
    if (suggestion->best)
        snprintf(error->message + used, sizeof error->message - used, "; did you mean '%s'?",
                 suggestion->best);
    return false;
}
