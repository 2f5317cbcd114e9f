/* SPDX-License-Identifier: MIT */
/* Turns the settings into the GPUs to test. */
#ifndef DRIVER_RUN_TARGETS_H
#define DRIVER_RUN_TARGETS_H

#include "common/machine.h"
#include "driver/base/exit_code.h"
#include "driver/base/words.h"
#include "driver/run/context.h"
#include "driver/run/target.h"

struct target_list {
    struct target *items;
    size_t count;
};

/* No machines means hardware. The list is to be freed even if this fails. */
bool targets_find(struct run_context *context, const struct machine_list *machines,
                  struct target_list *targets, enum exit_code *why, struct error *error);
void target_list_free(struct target_list *targets);

/* Adds the names that results give to the GPUs of a --sim value, or SUITE_ON_HARDWARE itself. */
bool targets_name_suite(const char *text, struct words *names, struct error *error);

#endif
