/* SPDX-License-Identifier: MIT */
/*
 * Runs cases on GPUs under one runtime, with its files in one folder. It is used from one thread.
 * Once one is open, SIGINT and its like only interrupt it: see signals.h.
 */
#ifndef DRIVER_RUN_SESSION_H
#define DRIVER_RUN_SESSION_H

#include "driver/run/admission.h"
#include "driver/run/probe.h"
#include "driver/run/signals.h"

/* Others may read it, and only session.c changes it. */
struct session {
    struct job_site site;
    struct machine_list machines; /* none: hardware */
    struct target_list targets;
    struct probe *probes; /* so that no machine is probed twice */
    size_t probe_count;
    bool blames_machine; /* it found no GPU to use, and no other runtime would */
    int folder_lock;
    struct load capacity;
    struct job *jobs; /* in the order submitted */
    size_t job_count;
};

/*
 * Finds the runtime, loads expected/ and checks the settings. On failure *why is the exit code.
 * `max_workers` may be 0: one per CPU in simulation, and one on hardware.
 */
struct session *session_open(const struct run_settings *settings, size_t max_workers,
                             enum exit_code *why, struct error *error);
/* Creates and locks the folder, and changes nothing in it. Jobs write below FOLDER/RECORDS. */
bool session_take_folder(struct session *session, const char *folder, const char *records,
                         enum exit_code *why, struct error *error);
/* It fails as EXIT_NOTHING_RAN only on a machine that has no GPU, or shows none. */
bool session_find_targets(struct session *session, enum exit_code *why, struct error *error);
/* Both kill the workers that still run, and free every job that has not been handed back. */
void session_abandon(struct session *session);
void session_close(struct session *session);

/* Whether a further job would keep a worker busy. */
bool session_has_room(const struct session *session);
/* Jobs start in this order. The case has to outlive the job, which session_next() hands back. */
struct job *session_submit(struct session *session, const struct test_case *test_case,
                           const struct target *target, uint64_t seed);
/* Waits for a job to end; the caller frees it. NULL when none is left, or on an interruption. */
struct job *session_next(struct session *session);
/* Also NULL once that time has come. It starts what it can, however early that is. */
struct job *session_next_before(struct session *session, uint64_t latest_ns);

/* Starts a job outside the queue, for the caller to poll and free. It may have ended already. */
struct job *session_start(struct session *session, const struct test_case *test_case,
                          const struct target *target, uint64_t seed);
/*
 * Due for every job that has ended, once its findings are safe: if the worker ended badly this
 * checks the GPU, which can take a minute or the machine down, and can make the job broken.
 */
void session_check_gpu(struct session *session, struct job *job);

/* The lock that a session takes, for a command that has several. Close *lock unless it is negative.
 */
bool folder_lock(const char *folder, int *lock, enum exit_code *why, struct error *error);

#endif
