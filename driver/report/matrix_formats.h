/* SPDX-License-Identifier: MIT */
/* The forms of a report. */
#ifndef DRIVER_REPORT_MATRIX_FORMATS_H
#define DRIVER_REPORT_MATRIX_FORMATS_H

#include <stdio.h>

#include "driver/report/matrix.h"

typedef void matrix_writer(const struct matrix *matrix, FILE *stream);

matrix_writer matrix_write_terminal;
matrix_writer matrix_write_json;
matrix_writer matrix_write_markdown;
/* One page that loads nothing and runs no script. */
matrix_writer matrix_write_html;

#endif
