/* SPDX-License-Identifier: MIT */
/*
 * Keeps a kernel at its gate. A thread of its own opens the gate, because the step under test may
 * be a call that blocks until the kernel ends.
 */
#ifndef WORKER_KEEPER_H
#define WORKER_KEEPER_H

#include "kernels/abi.h"
#include "worker/gpus.h"
#include "worker/settle.h"

struct keeper;

/* For a launch step. The GPU must be selected. */
struct keeper *keeper_create(const struct gpu *gpu, const struct plan_step *step);
/* Each owner drops it once. */
struct keeper *keeper_share(struct keeper *keeper);
void keeper_drop(struct keeper *keeper);
/* The address for the kernel. */
struct gate *keeper_gate(const struct keeper *keeper);

/* Before and after the kernel runs. */
void keeper_start(struct keeper *keeper, uint64_t launch);
void keeper_stop(struct keeper *keeper);

bool keeper_is_held(const struct keeper *keeper);
/* Returns when a wave has reached the gate, or after a deadline if the kernel is still queued. */
void keeper_await_arrival(const struct keeper *keeper);

/* Around the launch's own steps. The first returns once the kernel is held, with what had begun. */
struct activities keeper_begin_steps(struct keeper *keeper);
void keeper_end_steps(struct keeper *keeper);
/* Whether any launch has steps that have not ended. */
bool keepers_hold_for_steps(void);

#endif
