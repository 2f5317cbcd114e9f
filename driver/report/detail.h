/* SPDX-License-Identifier: MIT */
/* The account of a run that did not simply pass, the same in every output format. */
#ifndef DRIVER_REPORT_DETAIL_H
#define DRIVER_REPORT_DETAIL_H

#include "driver/report/results.h"

/* Adds lines of unescaped text. `folder` is that of the results. */
void result_detail(const struct result *result, const char *folder, struct words *lines);

#endif
