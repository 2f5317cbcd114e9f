/* SPDX-License-Identifier: MIT */
/* Figures and paragraphs as explain words them. */
#ifndef DRIVER_EXPLAIN_WORDING_H
#define DRIVER_EXPLAIN_WORDING_H

#include <stdint.h>
#include <stdio.h>

#include "driver/base/words.h"

struct figure {
    char text[64];
};

/* "143 MiB (149946368 bytes)": for a size that the reader may have to type or compare. */
struct figure bytes_exact(uint64_t bytes);
/* "1.2 ms" */
struct figure duration_format(uint64_t ns);
/* The ending of a noun for that many. */
const char *plural(uint64_t count);

/* Wraps the text to a terminal's usual width. Later lines are indented as far as `lead` is long. */
void paragraph_print(FILE *stream, const char *lead, const char *text);
void notes_print(FILE *stream, const struct words *notes);

#endif
