/* SPDX-License-Identifier: MIT */
/* One worker process, the folder that keeps its record, plan and log, and its verdict. */
#ifndef DRIVER_RUN_JOB_H
#define DRIVER_RUN_JOB_H

#include "driver/case/plan.h"
#include "driver/run/child.h"
#include "driver/run/gpu_lock.h"
#include "driver/run/target.h"

/* What all the jobs of a session share. */
struct job_site {
    struct run_settings settings;
    struct runtime runtime;
    struct compiler compiler;
    struct judge *judge;
    char *folder;        /* absolute */
    const char *records; /* the name of the folder in it that holds those of the jobs */
    uint64_t job_count;  /* numbers them */
};

enum job_kind {
    JOB_CASE,
    JOB_HEALTH_CHECK, /* a case that gets no fault and no verdict */
    JOB_PROBE,        /* only lists the GPUs, so it has no case and no target */
    JOB_DESCRIPTION,  /* a probe that also writes JOB_DESCRIPTION_FILE */
};

#define JOB_DESCRIPTION_FILE "description.json"

enum job_stage {
    JOB_NEW,
    JOB_PLANNED,
    JOB_RUNNING,
    JOB_ENDED,
};

struct job {
    enum job_kind kind;
    struct job_site *site;
    const struct runtime *runtime;
    const struct test_case *test_case;
    const struct target *target;
    char *machine; /* its spec, as the case has changed it; NULL: hardware */
    const char *machine_name;
    uint64_t seed;
    void *context;    /* the caller's */
    struct job *next; /* in the session's queue */

    enum job_stage stage; /* only job.c changes it */
    struct plan plan;
    struct gpu_lock gpu_lock; /* held until the GPU has been checked */
    uint64_t waits_since_ns;
    struct process process;
    uint64_t progress, progress_ns; /* of its record, and since when */
    int kernel_log_mark;
    char *folder; /* record.jsonl, plan.json and log.txt; NULL if no worker was started */
    char *record_path;

    /* Once it has ended. */
    struct verdict verdict;
    struct timeline *timeline; /* NULL if no worker ran or its record is unreadable */
    char *kernel_log;          /* what amdgpu and kfd logged meanwhile, or NULL */
    double seconds;
    bool invalid_case;  /* broken because the case cannot be resolved */
    bool wedged;        /* the GPU ran nothing after it */
    bool stops_session; /* nothing more should run, for the verdict's reason */
};

/* The case has to outlive the job. */
struct job *job_for_case(struct job_site *site, const struct test_case *test_case,
                         const struct target *target, uint64_t seed);
/* A NULL spec means hardware. */
struct job *job_for_probe(struct job_site *site, const char *spec, const char *name);
/* Kills a worker that still runs. */
void job_free(struct job *job);

/* Each of these three may end the job instead. */
void job_plan(struct job *job, const struct case_target *resolution);
/* It stays planned while its GPU is taken. Time behind running siblings is not held against it. */
void job_try_start(struct job *job, bool has_siblings);
/* Waits for its GPU. */
void job_start(struct job *job);
/* When to poll it or try to start it again, if no child ends before. */
uint64_t job_next_look_ns(const struct job *job);
/* Never blocks. Once it is true, job_judge() is due. */
bool job_poll(struct job *job);
/* Closes the record, reads it and judges it. */
void job_judge(struct job *job);
/* Starts it, waits and judges. */
void job_run(struct job *job);
/* Gives a worker its whole time again. */
void job_extend(struct job *job);
/* Kills a worker, and leaves its record open and unjudged. */
void job_stop(struct job *job);
/* Ends a job that has no worker running, with this verdict. */
void job_settle(struct job *job, enum run_status status, const char *reason);

/* With the multiplier. */
double job_timeout_seconds(const struct job *job);
/* Its record's path below the session's folder, or NULL. It lives as long as the job. */
const char *job_relative_record(const struct job *job);
/* Deletes the job's folder. */
void job_remove_files(const struct job *job);
/* Once the last job has ended. */
void job_site_remove_cache(const struct job_site *site);

#endif
