/* SPDX-License-Identifier: MIT */
/* Asks the runtime which GPUs a machine has. */
#ifndef DRIVER_RUN_PROBE_H
#define DRIVER_RUN_PROBE_H

#include "driver/case/resolve.h"
#include "driver/run/context.h"
#include "driver/timeline/timeline.h"

struct probe {
    char *machine;             /* its spec; NULL: hardware */
    struct timeline *timeline; /* NULL if it is broken */
    char *problem;             /* why it is broken, or why the runtime found no GPU; else NULL */
    struct probe *next;
};

/* Probes the machine unless that has been done. The context owns the answer. */
const struct probe *probe_machine(struct run_context *context, const char *spec, const char *name);
void probes_free(struct probe *probes);

/* What a case has to know about one agent of a probe that has a timeline. */
struct case_target probe_case_target(const struct run_context *context, const struct probe *probe,
                                     const struct timeline_agent *agent);

#endif
