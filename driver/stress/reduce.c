/* SPDX-License-Identifier: MIT */
#include "driver/stress/reduce.h"

#include <stdlib.h>
#include <string.h>

#include "common/clock.h"
#include "driver/base/memory.h"
#include "driver/report/text.h"
#include "driver/reproducer/reproducer.h"
#include "driver/stress/shrink.h"

enum {
    FIRST_ATTEMPTS = 3,
    /* If the example misses any of those, each candidate gets this many. */
    ATTEMPTS_AT_A_RACE = 4,
    FINAL_ATTEMPTS = 10,
};

struct reducer {
    struct stress *stress;
    struct tally *tally;
    struct failure *failure;
    uint64_t deadline_ns;
    unsigned attempts_per_trial;
    struct job *evidence; /* the latest run that reproduced it; its case is gone */
};

static bool shows(const struct job *job, const struct failure *failure)
{
    for (size_t i = 0; i < job->verdict.finding_count; i++)
        if (failure_includes(failure, &job->verdict.findings[i]))
            return true;
    return false;
}

static void discard(struct job *job)
{
    if (job)
        job_remove_files(job);
    job_free(job);
}

/* False as well if nothing can run any more. */
static bool attempt(struct reducer *reducer, const struct test_case *test_case)
{
    struct stress *stress = reducer->stress;
    session_submit(stress->session, test_case, reducer->tally->target, reducer->failure->seed);
    struct job *job = session_next(stress->session);
    if (!job) {
        session_abandon(stress->session);
        return false;
    }
    stress_heed(stress, job);
    const bool reproduced = shows(job, reducer->failure);
    discard(reproduced ? reducer->evidence : job);
    if (reproduced)
        reducer->evidence = job;
    return reproduced;
}

static bool may_go_on(const struct reducer *reducer)
{
    return !stress_must_stop(reducer->stress) && clock_now_ns() < reducer->deadline_ns;
}

static enum trial try_candidate(const struct test_case *candidate, void *context)
{
    struct reducer *reducer = context;
    for (unsigned i = 0; i < reducer->attempts_per_trial; i++) {
        if (!may_go_on(reducer))
            return TRIAL_STOP;
        if (attempt(reducer, candidate))
            return TRIAL_REPRODUCED;
    }
    return TRIAL_NOT_REPRODUCED;
}

/* Gives the next stage its share of the time that one failure may take. */
static void allow_share(struct reducer *reducer, double share)
{
    const double seconds = reducer->stress->options.shrink_seconds * share;
    reducer->deadline_ns = clock_now_ns() + (uint64_t)(seconds * NS_PER_SECOND);
}

static void measure_reproduction(struct reducer *reducer, unsigned attempts)
{
    struct failure *failure = reducer->failure;
    failure->attempts = failure->reproductions = 0;
    while (failure->attempts < attempts && may_go_on(reducer)) {
        failure->reproductions += attempt(reducer, &failure->example);
        failure->attempts += !signals_interruption();
    }
}

/* A symptom that never came without this one, and still comes with it, needs no case of its own. */
static void mark_consequences(const struct reducer *reducer)
{
    struct tally *tally = reducer->tally;
    const size_t index = (size_t)(reducer->failure - tally->failures);
    for (size_t i = index + 1; i < tally->failure_count; i++) {
        struct failure *other = &tally->failures[i];
        if ((other->always_with >> index & 1) && !other->known && shows(reducer->evidence, other))
            other->follows = reducer->failure;
    }
}

static void write_reproducer(const struct reducer *reducer)
{
    struct failure *failure = reducer->failure;
    struct error error;
    char *stem = text_copy(failure->case_path);
    *strrchr(stem, '.') = '\0';
    reducer->evidence->test_case = &failure->example;
    if (reproducer_write(reducer->evidence, failure->symptom, stem, &error) == REPRODUCER_WRITTEN)
        failure->reproducer = text_format("%s.hip", stem);
    else
        terminal_printf(stderr, "%s: no reproducer for %s: %s\n", reducer->tally->target->label,
                        failure->symptom, error.message);
    free(stem);
}

static void reduce_failure(struct stress *stress, struct tally *tally, struct failure *failure)
{
    static const double measuring_share = 0.15;
    struct reducer reducer = {.stress = stress, .tally = tally, .failure = failure};
    terminal_printf(stderr, "%s: shrinking %s from %zu steps\n", tally->target->label,
                    failure->symptom, failure->original_steps);

    allow_share(&reducer, measuring_share);
    measure_reproduction(&reducer, FIRST_ATTEMPTS);
    reducer.attempts_per_trial =
        failure->reproductions == failure->attempts ? 1 : ATTEMPTS_AT_A_RACE;
    allow_share(&reducer, 1 - 2 * measuring_share);
    failure->is_minimal = shrink_case(&failure->example, try_candidate, &reducer);
    generate_deadline(&failure->example, stress->options.weight);
    allow_share(&reducer, measuring_share);
    measure_reproduction(&reducer, FINAL_ATTEMPTS);

    if (reducer.evidence) {
        stress_save_example(stress, tally, failure, reducer.evidence->record_path);
        write_reproducer(&reducer);
        mark_consequences(&reducer);
    }
    job_free(reducer.evidence);
}

void reduce_failures(struct stress *stress)
{
    for (struct tally *tally = stress->tallies; tally < stress->tallies + stress->tally_count;
         tally++) {
        for (size_t i = 0; i < tally->failure_count && !stress_must_stop(stress); i++)
            if (!tally->failures[i].known && !tally->failures[i].follows)
                reduce_failure(stress, tally, &tally->failures[i]);
    }
}
