/* SPDX-License-Identifier: MIT */
/* "Did you mean" for a misspelt name. */
#ifndef COMMON_SUGGEST_H
#define COMMON_SUGGEST_H

#include <stddef.h>

#include "common/error.h"

/* Start from {.typed = name}, and offer every known name. */
struct suggestion {
    const char *typed;
    const char *best; /* NULL while nothing offered is close */
    size_t distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *known);
/* Appends "; did you mean 'x'?" to the message if a name was close. Returns false. */
bool suggestion_append(const struct suggestion *suggestion, struct error *error);

#endif
