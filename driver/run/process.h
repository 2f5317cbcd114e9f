/* SPDX-License-Identifier: MIT */
/*
 * A child with a deadline. It gets a process group of its own, which is killed when the child ends,
 * and also when this program does, even by SIGKILL. It reads no input, dumps no core, and is
 * the first to go when the host runs out of memory.
 */
#ifndef DRIVER_RUN_PROCESS_H
#define DRIVER_RUN_PROCESS_H

#include <sys/resource.h>
#include <sys/types.h>

#include "driver/run/child.h"

enum {
    /* Time to die after SIGKILL: a large process has gigabytes to unmap. */
    KILL_GRACE_SECONDS = 30
};

struct process_end {
    int exit_code;
    int signal; /* 0 if it exited */
    bool timed_out;
    bool interrupted;
    bool unkillable; /* it outlasted SIGKILL, which means that it is stuck in the kernel */
    uint64_t max_rss_bytes;
};

struct process {
    pid_t pid;
    pid_t guard; /* leads the group */
    uint64_t start_ns;
    uint64_t deadline_ns;
    struct process_end end;
};

bool process_start(struct process *process, const struct child *child, int stdout_fd, int stderr_fd,
                   double timeout_seconds, struct error *error);
/* Never blocks. Kills it past its deadline or on an interruption. Not to be called after `true`. */
bool process_has_ended(struct process *process);
void process_wait(struct process *process);
/* Kills it and waits. */
void process_interrupt(struct process *process);

/* From what wait4() gave. */
void process_end_take_status(struct process_end *end, int status, const struct rusage *usage);
/* For a message: "exited with 3", "did not end by its deadline". The caller frees it. */
char *process_end_describe(const struct process_end *end);

#endif
