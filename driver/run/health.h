/* SPDX-License-Identifier: MIT */
/* After a crash or a hang: does the GPU still run anything at all? */
#ifndef DRIVER_RUN_HEALTH_H
#define DRIVER_RUN_HEALTH_H

#include "driver/run/context.h"
#include "driver/run/target.h"
#include "driver/run/worker.h"

/* Returns NULL if it does, and else the evidence that it is wedged, for the caller to free. */
char *health_check(struct run_context *context, const struct target *target);
/* Whether a probe hung because the GPU was wedged already, and not because of the runtime. */
bool health_blames_gpu_for_hang(struct run_context *context, const struct worker_order *order);

#endif
