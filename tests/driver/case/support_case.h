/* SPDX-License-Identifier: MIT */
/* Cases from and to text. The caller frees every result. */
#ifndef TESTS_DRIVER_CASE_SUPPORT_CASE_H
#define TESTS_DRIVER_CASE_SUPPORT_CASE_H

#include "driver/case/case.h"

/* The whole of a file "t.yaml", which has to be valid and to have one cell. */
struct test_case case_from_text(const char *text);
char *case_to_text(const struct test_case *test_case);

#endif
