/* SPDX-License-Identifier: MIT */
/* The options that mean the same in every command that takes them. */
#ifndef DRIVER_CLI_SHARED_OPTIONS_H
#define DRIVER_CLI_SHARED_OPTIONS_H

#include "driver/cli/option.h"
#include "driver/run/settings.h"

enum shared_options {
    SHARED_MACHINE = 1 << 0,   /* --sim, --rocm, --base-rocm, --launcher, --require-gpu */
    SHARED_SIMULATOR = 1 << 1, /* --seed, --firmware-order, --no-guards, --inject */
    SHARED_WORKERS = 1 << 2,   /* --agent, --keep-env, --disruptive, --timeout and its multiplier */
    SHARED_POLICY = 1 << 3,    /* --policy, --expected */
    SHARED_KNOWN = 1 << 4,     /* --no-known-failures */
    SHARED_OUT = 1 << 5,
    SHARED_JSON = 1 << 6,
    SHARED_VERBOSE = 1 << 7,
};

/* Appends the chosen groups to a heap array, bound to `settings`, which it sets to the defaults. */
void shared_options_append(unsigned groups, struct run_settings *settings,
                           struct option_spec **options, size_t *count);

#endif
