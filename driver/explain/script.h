/* SPDX-License-Identifier: MIT */
/* What one GPU was asked to do in a record, as a list of cues in the order that decided its paths.
 */
#ifndef DRIVER_EXPLAIN_SCRIPT_H
#define DRIVER_EXPLAIN_SCRIPT_H

#include "driver/case/plan.h"
#include "driver/explain/explanation.h"

/* All members are 64 bits wide, so that two cues can be compared as memory. */
struct cue {
    uint64_t action; /* launch, set-async-limit, fill-memory or destroy-stream */
    uint64_t queue;
    uint64_t frame, wave, groups[3], block[3];
    uint64_t path;
    uint64_t bytes;   /* bound by a launch, the new limit, or what a fill leaves free */
    uint64_t is_held; /* a launch that was still running when a later one ran short */
};

struct script {
    struct cue *cues;
    size_t count;
};

/* It has the launches that use scratch, and ends at the first that was refused. */
struct script script_extract(const struct explanation *explanation, uint32_t agent);

#endif
