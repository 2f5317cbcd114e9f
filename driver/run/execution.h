/* SPDX-License-Identifier: MIT */
/* The stages of a job: plan, start, judge. Any of them may settle its verdict. */
#ifndef DRIVER_RUN_EXECUTION_H
#define DRIVER_RUN_EXECUTION_H

#include "driver/run/job.h"
#include "driver/run/worker.h"

enum execution_stage {
    EXECUTION_SUBMITTED,
    EXECUTION_PLANNED,
    EXECUTION_RUNNING,
    EXECUTION_ENDED,
};

struct execution {
    struct job *job;
    enum execution_stage stage;
    char *machine; /* the target's, as the case has changed it */
    struct plan plan;
    struct worker worker;
    int kernel_log;
    struct execution *next;
};

void execution_plan(struct execution *execution, struct run_context *context);
void execution_start(struct execution *execution, struct run_context *context);
/* Once the worker's process has ended. */
void execution_judge(struct execution *execution, struct run_context *context);
/* Kills a worker that still runs. The job is left to the caller. */
void execution_free(struct execution *execution);

#endif
