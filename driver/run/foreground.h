/* SPDX-License-Identifier: MIT */
/*
 * Runs someone else's program as a shell would: with this program's input, output and terminal.
 * Signals that ask this program to end go to that one instead, so the record can still be closed.
 */
#ifndef DRIVER_RUN_FOREGROUND_H
#define DRIVER_RUN_FOREGROUND_H

#include "driver/run/process.h"

/* The executable file that a shell would start for this name, or NULL. The caller frees it. */
char *foreground_find_program(const char *name);

/* A timeout of 0 is none. At the deadline, the program and all that it started are killed. */
bool foreground_run(const struct child *child, double timeout_seconds, struct process_end *end,
                    struct error *error);

#endif
