/* SPDX-License-Identifier: MIT */
/* Results to and from JSON. `path` only names the text in errors. */
#ifndef DRIVER_REPORT_RESULTS_JSON_H
#define DRIVER_REPORT_RESULTS_JSON_H

#include <stdio.h>

#include "driver/report/results.h"

void results_write_json(const struct results *results, FILE *stream);
bool results_parse(const char *path, const char *text, size_t length, struct results *results,
                   struct error *error);

/* A journal has a line for each run. Parsing one adds the runs that `results` lacks. */
void results_write_journal_line(const struct results *results, size_t index, FILE *stream);
bool results_parse_journal(const char *path, const char *text, size_t length,
                           struct results *results, struct error *error);

void result_free(struct result *result);
void results_free(struct results *results);

#endif
