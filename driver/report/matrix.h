/* SPDX-License-Identifier: MIT */
/* Results from many folders, merged into cases by GPUs. It borrows the results. */
#ifndef DRIVER_REPORT_MATRIX_H
#define DRIVER_REPORT_MATRIX_H

#include "driver/report/load.h"

#define MATRIX_ABSENT SIZE_MAX

struct matrix_run {
    const struct result *result;
    const char *folder;
};

/* Repeats, and GPUs that are alike, share a cell. The worst run is first. None: it is missing. */
struct matrix_cell {
    struct matrix_run *runs;
    size_t run_count;
};

/* One kind of GPU under one build of the runtime. */
struct matrix_column {
    const char *gpu;
    const struct result *sample; /* any run of it; NULL if it has none */
    char *label;                 /* no two are the same */
    char *description;           /* simulated or not, and the runtime */
};

struct matrix {
    struct words cases; /* sorted */
    struct matrix_column *columns;
    size_t column_count;
    struct matrix_cell *cells;
    struct status_tally tally; /* of cells */
    size_t missing_count;
    struct words unfinished; /* a line on each folder whose run did not finish */
};

/* What the inputs planned counts as wanted, and so do `wanted_cases`, which may be NULL. */
bool matrix_build(struct matrix *matrix, const struct results_list *inputs,
                  const struct words *wanted_cases, struct error *error);
void matrix_free(struct matrix *matrix);

const struct matrix_cell *matrix_cell(const struct matrix *matrix, size_t row, size_t column);
/* MATRIX_ABSENT if the case has none. */
size_t matrix_row(const struct matrix *matrix, const char *case_name);

/* The worst run's status, or "missing". */
const char *cell_status(const struct matrix_cell *cell);
bool cell_is_surprise(const struct matrix_cell *cell);
/* "12 pass, 1 fail, 2 missing". The caller frees it. */
char *matrix_describe(const struct matrix *matrix);
enum exit_code matrix_exit_code(const struct matrix *matrix);

#endif
