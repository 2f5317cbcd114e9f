/* SPDX-License-Identifier: MIT */
/* One run of one case on one GPU. */
#ifndef DRIVER_RUN_JOB_H
#define DRIVER_RUN_JOB_H

#include "driver/case/case.h"
#include "driver/judge/verdict.h"
#include "driver/run/target.h"
#include "driver/timeline/timeline.h"

struct job {
    const struct test_case *test_case;
    const struct target *target;
    uint64_t seed;
    void *context; /* the caller's */

    /* Once it has ended. */
    struct verdict verdict;
    struct timeline *timeline; /* NULL if no worker ran or its record is unreadable */
    char *folder;              /* record.jsonl, plan.json and log.txt; NULL if no worker ran */
    char *record_path;
    char *kernel_log; /* what amdgpu and kfd logged meanwhile, or NULL */
    double seconds;
    bool invalid_case; /* broken because the case cannot be resolved */
    bool wedged;       /* the GPU ran nothing after it */
    char *stop_reason; /* if set, nothing more should run: the GPU is wedged or the disk is full */
};

/* Deletes the job's folder. */
void job_remove_files(const struct job *job);
void job_free(struct job *job);

#endif
