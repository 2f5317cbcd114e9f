/* SPDX-License-Identifier: MIT */
/*
 * Runs cases on GPUs, each in a worker process of its own, and judges their records.
 * It is used from one thread. Once one is open, SIGINT and its like only interrupt it: see
 * signals.h.
 */
#ifndef DRIVER_RUN_SUPERVISOR_H
#define DRIVER_RUN_SUPERVISOR_H

#include "driver/base/exit_code.h"
#include "driver/run/job.h"
#include "driver/run/runtime.h"
#include "driver/run/settings.h"
#include "driver/run/signals.h"

struct run_context;
struct supervisor;

/*
 * Finds the runtime, loads expected/ and checks the settings. On failure *why is the exit code.
 * `max_workers` may be 0: one per CPU in simulation, and one on hardware.
 */
struct supervisor *supervisor_open(const struct run_settings *settings, size_t max_workers,
                                   enum exit_code *why, struct error *error);
/*
 * Probes each machine; this and every job write below `folder`. With no GPU at all it fails as
 * EXIT_NOTHING_RAN, or as EXIT_BROKEN under require_gpu.
 */
bool supervisor_find_targets(struct supervisor *supervisor, const char *folder, enum exit_code *why,
                             struct error *error);
/* Both kill the workers that still run, and free every job that has not been handed back. */
void supervisor_abandon(struct supervisor *supervisor);
void supervisor_close(struct supervisor *supervisor);

/* For a caller that drives an execution by itself. */
struct run_context *supervisor_context(struct supervisor *supervisor);
const struct runtime *supervisor_runtime(const struct supervisor *supervisor);
size_t supervisor_target_count(const struct supervisor *supervisor);
const struct target *supervisor_target(const struct supervisor *supervisor, size_t index);

/* Whether a further job would keep a worker busy. */
bool supervisor_has_room(const struct supervisor *supervisor);
/* Jobs start in this order. The case has to outlive the job, which supervisor_next() hands back. */
struct job *supervisor_submit(struct supervisor *supervisor, const struct test_case *test_case,
                              const struct target *target, uint64_t seed);
/* Waits for a job to end; the caller frees it. NULL when none is left, or on an interruption. */
struct job *supervisor_next(struct supervisor *supervisor);

#endif
