/* SPDX-License-Identifier: MIT */
/* A case that repeats a record's launches with the suite's own kernel, and names none of its own.
 */
#ifndef DRIVER_EXPLAIN_REPLAY_H
#define DRIVER_EXPLAIN_REPLAY_H

#include "driver/case/case.h"
#include "driver/explain/explanation.h"

/*
 * Of the GPU and process with the most launches that use scratch. Adds to `omissions` a sentence
 * for each thing that it leaves out. The case is to be freed even if this fails.
 */
bool replay_build(const struct explanation *explanation, struct test_case *test_case,
                  struct words *omissions, struct error *error);

#endif
