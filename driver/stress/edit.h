/* SPDX-License-Identifier: MIT */
/* The ways to make a case simpler. The result need not be valid. */
#ifndef DRIVER_STRESS_EDIT_H
#define DRIVER_STRESS_EDIT_H

#include "driver/case/case.h"

/* Each changes the index-th place that it applies to, or returns false if there are fewer. */
typedef bool case_edit(struct test_case *test_case, size_t index);

case_edit edit_remove_step;     /* at any depth */
case_edit edit_unwrap_block;    /* its body takes its place */
case_edit edit_remove_setting;  /* a need, a limit, a variable or a flag */
case_edit edit_remove_argument; /* so that the default applies */
case_edit edit_simplify_value;  /* halves a count, or drops the offset of a relative size */

/* Removes the index-th run of `length` steps, counted from the end. */
bool edit_remove_run(struct test_case *test_case, size_t length, size_t index);

#endif
