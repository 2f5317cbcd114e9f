/* SPDX-License-Identifier: MIT */
/*
 * Makes ordinary cases at random. They follow from the seed, the GPU's shape and the release's
 * policy alone: steering goes by what the model says each launch does, which the judge holds the
 * runtime to, so that no race or scheduling of jobs can change a later case.
 */
#ifndef DRIVER_STRESS_GENERATE_H
#define DRIVER_STRESS_GENERATE_H

#include "driver/case/resolve.h"
#include "driver/stress/coverage.h"

struct generator {
    const struct case_target *target;
    uint64_t random; /* starts as the seed */
    uint64_t weight; /* multiplies the data that launches may check; at least 1 */
    bool may_disrupt;
    uint64_t case_count;
    uint64_t work, launches;  /* of all cases so far */
    struct coverage coverage; /* as foreseen */
};

/*
 * A valid case, for the caller to free: a stream of programs, each a `measure` step. Hardware skips
 * the few that inject a fault.
 */
struct test_case generate_case(struct generator *generator);
/* Gives it time for the programs that it has. */
void generate_deadline(struct test_case *test_case, uint64_t weight);
/*
 * A case that repeats one `measure` step for that long. Nothing in it can run out of memory, and
 * no queue holds scratch at its end, so any run of rounds can be judged by itself.
 */
struct test_case generate_soak(struct generator *generator, uint64_t seconds);

#endif
