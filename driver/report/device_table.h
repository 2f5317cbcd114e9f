/* SPDX-License-Identifier: MIT */
/* Shows people what `scratchcheck devices --json` holds. */
#ifndef DRIVER_REPORT_DEVICE_TABLE_H
#define DRIVER_REPORT_DEVICE_TABLE_H

#include <jansson.h>
#include <stdio.h>

void device_table_print(FILE *stream, const json_t *devices);

#endif
