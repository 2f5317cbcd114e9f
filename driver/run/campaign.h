/* SPDX-License-Identifier: MIT */
/* Every case on every GPU, with its results stored and shown as they come. */
#ifndef DRIVER_RUN_CAMPAIGN_H
#define DRIVER_RUN_CAMPAIGN_H

#include "driver/report/store.h"
#include "driver/run/session.h"

struct campaign_query {
    const struct run_settings *settings;
    const struct case_list *cases;
    const char *folder;
    const char *command; /* as typed, for the results */
    uint64_t repeat;     /* each repeat takes the next seed */
    uint64_t reruns;     /* of a surprise, to tell a flake */
    bool resume;
    const struct words *part_of; /* may be NULL */

    /* Optional: ends the campaign at the first result for which it is true. */
    bool (*is_enough)(const struct result *result, const void *question);
    const void *question;
    /* Optional: sees the job of each result that has been shown. */
    void (*observe)(const struct job *job, void *observer);
    void *observer;
};

enum {
    CAMPAIGN_MAX_REPEATS = 1000000,
    CAMPAIGN_MAX_JOBS = 256,
};

enum campaign_end {
    CAMPAIGN_FINISHED,
    CAMPAIGN_NOT_STARTED, /* this runtime could not list the GPUs, or offers none */
    CAMPAIGN_STOPPED,     /* by a signal, a wedged or absent GPU, a full disk or bad input */
};

struct campaign_outcome {
    enum campaign_end end;
    enum exit_code exit_code;
    bool is_whole; /* something was tested, and nothing that was planned is missing or broken */
    struct error error;     /* what the results do not say by themselves, or "" */
    struct results results; /* for the caller to free */
};

void campaign_run(struct session *session, const struct campaign_query *query,
                  struct campaign_outcome *outcome);
/* In a session of its own, of that many workers. The caller passes an interruption on. */
void campaign_run_alone(const struct campaign_query *query, size_t max_workers,
                        struct campaign_outcome *outcome);

#endif
