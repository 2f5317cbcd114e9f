/* SPDX-License-Identifier: MIT */
/* One record being judged: what the checks share, and how they report. */
#ifndef DRIVER_JUDGE_TRIAL_H
#define DRIVER_JUDGE_TRIAL_H

#include "driver/expected/expected.h"
#include "driver/judge/verdict.h"
#include "driver/timeline/timeline.h"

/* In the line with which glibc reports a failed assertion, what comes before its condition. */
#define ASSERTION_MARK ": Assertion "

struct trial {
    const struct timeline *timeline;
    struct verdict *verdict;
    /* Even where it is not judged, the policy tells which refusals to expect. */
    const struct policy *policy;
    bool judges_policy;
    struct listings listings;

    /* It took other paths or sizes, unjudged, so it may not have come where a known bug is. */
    bool left_policy;
    bool *launch_has_finding;
    bool has_rules;
    struct scratch_rules rules; /* of the GPU under test */
    struct run_circumstances circumstances;
    uint32_t line;   /* that a check has got to; 0 leaves a finding at its launch's result */
    char *assertion; /* the log's line, if the runtime failed one */
};

/* Fills in the verdict's launches: the worker's, or every dispatch if no worker ran. */
void trial_begin(struct trial *trial);
/* Places the findings that follow at the moment with this index. False past the last one. */
bool trial_walk(struct trial *trial, size_t index);
/* Puts the findings in order of layer. */
void trial_sort(struct trial *trial);
void trial_end(struct trial *trial);

/*
 * Adds a finding about a launch, or about NO_LAUNCH. Returns NULL if it is not kept: its layer is
 * not judged, or its like has been shown often enough. The pointer lasts until the next one.
 */
struct finding *trial_find(struct trial *trial, enum symptom symptom, size_t launch,
                           const char *format, ...) PRINTF_LIKE(4);
/* For something that the record reports, which may name the symptom too. */
struct finding *trial_find_problem(struct trial *trial, const struct timeline_problem *problem,
                                   enum layer layer, const char *symptom, const char *format, ...)
    PRINTF_LIKE(5);
/* For a message: what there is to say on this topic about a launch, or about NO_LAUNCH. */
const char *trial_phrase(const struct trial *trial, size_t launch, enum topic topic);
/* Each does nothing with NULL. */
void finding_expected(struct finding *finding, const char *format, ...) PRINTF_LIKE(2);
void finding_observed(struct finding *finding, const char *format, ...) PRINTF_LIKE(2);
void finding_compare(struct finding *finding, uint64_t expected, uint64_t observed,
                     const char *unit);

/* A note that is there already is not repeated. */
void trial_note(struct trial *trial, const char *format, ...) PRINTF_LIKE(2);

/* The line of the log that holds `part`, for the caller to free; or NULL. */
char *trial_log_line(const struct trial *trial, const char *part);
bool trial_has_layer(const struct trial *trial, enum layer layer);
/* Both give NO_LAUNCH if there is none. `dispatch` may be TIMELINE_NONE. */
size_t trial_launch_of_dispatch(const struct trial *trial, uint32_t dispatch);
size_t trial_launch_of_problem(const struct trial *trial, const struct timeline_problem *problem);
/* The paths that the case allows this launch, or 0 if it leaves them to the model. */
unsigned trial_expected_paths(const struct trial *trial, size_t launch);

/* The GPU under test, or NULL if the record does not show it. */
const struct timeline_agent *agent_under_test(const struct timeline *timeline);
struct scratch_settings process_settings(const struct timeline_process *process);
/* Whether the case allocated device memory, or filled it. */
bool case_took_memory(const struct timeline *timeline);

#endif
