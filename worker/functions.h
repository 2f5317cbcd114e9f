/* SPDX-License-Identifier: MIT */
/* Loads kernels onto a GPU, each once. */
#ifndef WORKER_FUNCTIONS_H
#define WORKER_FUNCTIONS_H

#include "driver/case/plan.h"
#include "driver/gpu/kernel.h"
#include "worker/gpus.h"

struct function {
    hipFunction_t handle;
    enum kernel_id kernel;
    uint32_t frame; /* the fixed part */
    bool dynamic_stack;

    /* For a packet of our own, instead of the handle. */
    uint64_t object;
    uint32_t group_bytes, argument_bytes;
};

/* The kernel that this launch names. The GPU must be selected. */
struct function function_for(const struct gpu *gpu, const struct plan_launch *launch,
                             bool on_bare_queue);

#endif
