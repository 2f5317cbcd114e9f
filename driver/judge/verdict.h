/* SPDX-License-Identifier: MIT */
/* What the judge concludes from one record. */
#ifndef DRIVER_JUDGE_VERDICT_H
#define DRIVER_JUDGE_VERDICT_H

#include <stddef.h>
#include <stdint.h>

#include "common/symptom.h"
#include "driver/expected/listing.h"
#include "driver/model/path.h"
#include "driver/model/policy.h"

enum run_status {
    STATUS_PASS,
    STATUS_FAIL,
    STATUS_SKIP,
    STATUS_BROKEN,
    STATUS_XFAIL,
    STATUS_XPASS,
    STATUS_FLAKE,
    STATUS_COUNT,
};

/* A finding about the run as a whole has this launch. */
#define NO_LAUNCH SIZE_MAX

struct finding {
    enum layer layer;
    char *symptom; /* stable, such as "wrong-size"; docs/judging.md lists them */
    char *message;
    char *expected; /* may be NULL, and so may observed */
    char *observed;
    size_t launch;      /* index in the verdict's launches */
    size_t occurrences; /* one that repeats is kept a few times, and counted in the last */
    char *known;        /* the reason, if expected/ lists this as a known failure; else NULL */
    char *issue;        /* the link that its entry has, or NULL */
    circumstances circumstances;
    const struct listing *listing; /* that entry, until the trial ends */
};

struct judged_launch {
    uint64_t frame;
    uint64_t bound_bytes; /* newly bound for this launch */
    uint64_t stall_ns;    /* spent in its scratch request */
    uint64_t slots;       /* that its request wanted, or 0 */
    const char *kernel;   /* lives as long as the verdict */
    uint32_t step;        /* in the case, from 1; 0 for a launch that no case made */
    uint32_t line;
    uint32_t agent;
    uint32_t queue;
    enum scratch_path path;
    bool abandoned; /* the worker went on without it */
};

struct verdict {
    enum run_status status;
    char *reason;                   /* for skip, broken, xfail, xpass and flake; else NULL */
    char policy[POLICY_NAME_BYTES]; /* the one applied; empty if none was */
    struct finding *findings;       /* causes before their consequences */
    size_t finding_count;
    struct judged_launch *launches;
    size_t launch_count;
    struct words gone; /* the known failures that did not show in a run with no finding */
    char **notes;      /* what the user should know about how far the run was judged */
    size_t note_count;
    char **kernels; /* the launches' names */
    size_t kernel_count;
};

const char *status_name(enum run_status status);
bool status_parse(const char *name, enum run_status *status);

bool verdict_has_symptom(const struct verdict *verdict, const char *symptom);
/* The first finding that is not a known failure, or NULL. */
const struct finding *verdict_first_surprise(const struct verdict *verdict);
void verdict_free(struct verdict *verdict);

#endif
