/* SPDX-License-Identifier: MIT */
/* The first and the last fact of a record, which are written by whoever starts the program. */
#ifndef DRIVER_RUN_ENVELOPE_H
#define DRIVER_RUN_ENVELOPE_H

#include "driver/run/child.h"
#include "driver/run/process.h"

/* Text that is NULL is left out. */
struct envelope {
    const char *origin; /* run, probe or trace */
    const char *case_name;
    const char *reference;
    const char *gpu;
    const char *machine; /* its name */
    unsigned agent;
};

/* Appends the header to setup->record, which should be new. */
bool envelope_write_header(const struct envelope *envelope, const struct child_setup *setup,
                           const struct words *command, struct error *error);
/* `log_tail` may be NULL. */
bool envelope_write_end(const char *record_path, const struct process_end *end,
                        const char *log_tail, struct error *error);

#endif
