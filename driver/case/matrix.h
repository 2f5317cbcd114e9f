/* SPDX-License-Identifier: MIT */
/* A case's `matrix`: variables with lists of values, walked through one combination at a time. */
#ifndef DRIVER_CASE_MATRIX_H
#define DRIVER_CASE_MATRIX_H

#include "driver/base/document.h"

enum {
    MATRIX_MAX_VARIABLES = 8
};

struct matrix_variable {
    const struct node *node;
    const struct node *values;
    size_t value_count;
    size_t current;
    bool used;
};

struct matrix {
    struct matrix_variable variables[MATRIX_MAX_VARIABLES];
    size_t count;
};

/* Starts at the first cell. A NULL node gives one cell with no variables. */
bool matrix_read(const struct node *node, struct matrix *matrix, struct error *error);
/* False after the last cell. */
bool matrix_advance(struct matrix *matrix);

/* The caller frees both: "name@variable=value...", and a scalar with each $variable replaced. */
char *matrix_cell_name(const struct matrix *matrix, const char *name);
char *matrix_substitute(struct matrix *matrix, const struct node *scalar, struct error *error);
/* Fails for a variable that no substitution has asked for. */
bool matrix_check_used(const struct matrix *matrix, struct error *error);

#endif
