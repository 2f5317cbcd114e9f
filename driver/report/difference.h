/* SPDX-License-Identifier: MIT */
/* How one run differs from earlier runs of the same case. */
#ifndef DRIVER_REPORT_DIFFERENCE_H
#define DRIVER_REPORT_DIFFERENCE_H

#include "driver/report/matrix.h"

/*
 * Adds a line for each launch whose path or size has changed. Where timing decides, repeats differ
 * among themselves, so it adds none if any run of `before`, which has at least one, is the same.
 */
void describe_changed_launches(const struct matrix_cell *before, const struct result *now,
                               struct words *lines);
bool cell_has_symptom(const struct matrix_cell *cell, const char *symptom);

#endif
