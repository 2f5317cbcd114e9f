/* SPDX-License-Identifier: MIT */
#ifndef DRIVER_REPORT_PLOT_H
#define DRIVER_REPORT_PLOT_H

#include <stdio.h>

#include "driver/report/results.h"

/* An SVG element with the scratch held over time, or nothing if the run held none. */
void plot_held(const struct result *result, FILE *stream);

#endif
