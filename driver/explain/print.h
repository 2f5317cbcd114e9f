/* SPDX-License-Identifier: MIT */
/* An explanation for people and for programs. docs/diagnosing.md describes both. */
#ifndef DRIVER_EXPLAIN_PRINT_H
#define DRIVER_EXPLAIN_PRINT_H

#include <jansson.h>

#include "driver/explain/explanation.h"

void explanation_print(const struct explanation *explanation, const char *path,
                       bool with_dispatches, FILE *stream);
json_t *explanation_json(const struct explanation *explanation, const char *path,
                         bool with_dispatches);

#endif
