/* SPDX-License-Identifier: MIT */
/* What `run` prints. */
#ifndef DRIVER_REPORT_TERMINAL_H
#define DRIVER_REPORT_TERMINAL_H

#include "driver/report/results.h"
#include "driver/report/text.h"
#include "driver/timeline/timeline.h"

struct column_widths {
    int gpu;
    int case_name;
};

enum colour result_colour(const struct result *result);

/* One line, and under it the detail of a surprise. */
void terminal_print_result(FILE *stream, const struct result *result, const char *gpu_label,
                           const char *folder, struct column_widths widths);
/* Each launch and scratch event, in the record's order. */
void terminal_print_events(FILE *stream, const struct timeline *timeline);
void terminal_print_summary(FILE *stream, const struct results *results);

/* A line that is overwritten. Both do nothing unless the stream is a terminal. */
void terminal_show_progress(FILE *stream, size_t done, size_t total, const char *case_name);
void terminal_clear_progress(FILE *stream);

#endif
