/* SPDX-License-Identifier: MIT */
#ifndef DRIVER_REPORT_JUNIT_H
#define DRIVER_REPORT_JUNIT_H

#include <stdio.h>

#include "driver/report/results.h"

void results_write_junit(const struct results *results, FILE *stream);

#endif
