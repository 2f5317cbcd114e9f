/* SPDX-License-Identifier: MIT */
/* A GPU to run cases on. */
#ifndef DRIVER_RUN_TARGET_H
#define DRIVER_RUN_TARGET_H

#include "driver/case/resolve.h"
#include "driver/model/geometry.h"
#include "driver/timeline/timeline.h"

struct target {
    char *name;    /* a simulated card with its overrides, or a real GPU's target */
    char *card;    /* as expected/ names it: the same without overrides */
    char *label;   /* the name, and "#1" for agent 1 if the machine has several */
    char *machine; /* what --sim takes to simulate its machine; NULL: hardware */
    char *machine_name;
    unsigned agent;
    char *skip_reason; /* if set, nothing can run on it and the rest is not known */

    /* These live as long as the supervisor. */
    const struct timeline *probe;
    const char *runtime_version;
    struct gpu_geometry geometry;
    struct case_target resolution; /* for case_resolve() */
};

#endif
