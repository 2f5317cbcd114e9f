/* SPDX-License-Identifier: MIT */
/* What all the probes and jobs of one supervisor share. */
#ifndef DRIVER_RUN_CONTEXT_H
#define DRIVER_RUN_CONTEXT_H

#include "driver/judge/judge.h"
#include "driver/run/runtime.h"
#include "driver/run/settings.h"

struct run_context {
    const struct run_settings *settings;
    struct runtime runtime;
    struct judge *judge;
    char *folder;          /* absolute */
    uint64_t worker_count; /* numbers their folders */
    bool found_wedged;     /* a probe did */
    struct probe *probes;  /* a list, so that no machine is probed twice */
};

#endif
