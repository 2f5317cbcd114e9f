/* SPDX-License-Identifier: MIT */
/* The cases that a command line's operands and --tier choose. */
#ifndef DRIVER_CLI_SELECTION_H
#define DRIVER_CLI_SELECTION_H

#include "driver/base/words.h"
#include "driver/case/case.h"

/* With no tier, no operand means the quick tier, and a folder or a glob means all that it holds. */
bool select_cases(const struct words *operands, const char *tier_name, struct case_list *cases,
                  struct error *error);

#endif
