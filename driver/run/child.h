/* SPDX-License-Identifier: MIT */
/* The command line and environment that put a program under the tap, a runtime and a simulator. */
#ifndef DRIVER_RUN_CHILD_H
#define DRIVER_RUN_CHILD_H

#include "driver/base/words.h"
#include "driver/run/runtime.h"
#include "driver/run/settings.h"

struct child_setup {
    const struct run_settings *settings; /* launcher, keep_env and the simulator's switches */
    const struct runtime *runtime;       /* NULL: whichever the program finds by itself */
    bool force_runtime;                  /* preload it, for a program that cannot be told */
    const char *machine;                 /* one simulated machine; NULL: hardware */
    const char *record;                  /* the file that facts are appended to */
    const char *inject;                  /* a fault, or NULL */
    uint64_t seed;
};

struct child {
    struct words argv;
    struct words environment; /* NAME=value */
};

/* The child is to be freed even if this fails. */
bool child_prepare(const struct child_setup *setup, const struct words *program,
                   struct child *child, struct error *error);
/* A NULL value removes it. */
void child_set_variable(struct child *child, const char *name, const char *value);
void child_free(struct child *child);

/* Adds NAME=value for each variable of this process that changes how scratch is allocated. */
void inherited_scratch_variables(struct words *assignments);

#endif
