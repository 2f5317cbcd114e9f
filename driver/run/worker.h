/* SPDX-License-Identifier: MIT */
/* One worker process, and the folder that keeps its record, plan and log. */
#ifndef DRIVER_RUN_WORKER_H
#define DRIVER_RUN_WORKER_H

#include "driver/case/plan.h"
#include "driver/run/context.h"
#include "driver/run/envelope.h"
#include "driver/run/process.h"

struct worker_order {
    struct envelope envelope;
    const struct runtime *runtime;
    const char *machine; /* its spec; NULL: hardware */
    const char *inject;
    uint64_t seed;
    const struct plan *plan; /* NULL: probe */
    double timeout_seconds;  /* before the multiplier */
};

struct worker {
    char *folder;
    char *record_path;
    struct process process;
};

/* The worker is to be freed even if this fails. */
bool worker_start(struct worker *worker, struct run_context *context,
                  const struct worker_order *order, struct error *error);
/* Once its process has ended, completes the record. */
bool worker_finish(const struct worker *worker, struct error *error);
/* Starts it, waits, and reads its record. NULL if any of that could not be done. */
struct timeline *worker_run(struct worker *worker, struct run_context *context,
                            const struct worker_order *order, struct error *error);
void worker_free(struct worker *worker);
/* Once the last worker has ended. */
void workers_remove_cache(const struct run_context *context);

/* The deadline of a worker that does next to nothing: a probe or a health check. */
double worker_trivial_timeout(const struct run_settings *settings);

#endif
