/* SPDX-License-Identifier: MIT */
/* What stressing one GPU has come to. Its size does not depend on how long that took. */
#ifndef DRIVER_STRESS_TALLY_H
#define DRIVER_STRESS_TALLY_H

#include "driver/run/job.h"
#include "driver/stress/coverage.h"
#include "driver/stress/growth.h"

enum {
    MAX_FAILURES = 64, /* the bits of `always_with` */
    MAX_KNOWN_FAILURES = 48,
};

/* All the runs with one symptom, and with the same signs of its cause. */
struct failure {
    char *symptom;
    char *known; /* the reason that expected/ gives; NULL if it is new */
    char *sign;  /* the failed assertion, or what the message says was going on; may be "" */
    enum layer layer;
    uint64_t runs;
    uint64_t always_with; /* a bit for each failure that every one of those runs had too */

    /* Of a new one: a short example, of those in which the fewest other symptoms came first. */
    char *message;
    struct test_case example;
    uint64_t seed;
    size_t rank;
    size_t original_steps;
    char *case_path;
    char *record_path;
    char *rerun;

    /* After shrinking. */
    const struct failure *follows; /* it was not shrunk, being a consequence of that one */
    char *reproducer;              /* the path of its program */
    bool is_minimal;
    unsigned attempts;
    unsigned reproductions;
};

struct tally {
    const struct target *target;
    uint64_t cases;
    uint64_t launches;
    uint64_t bytes_verified;
    struct coverage coverage;
    struct growth growth; /* in a soak */
    struct failure failures[MAX_FAILURES];
    size_t failure_count;
};

bool failure_includes(const struct failure *failure, const struct finding *finding);

void tally_add_work(struct tally *tally, const struct timeline *timeline);
/* Returns a bit for each failure whose example this run has become. */
uint64_t tally_add_findings(struct tally *tally, const struct job *job);
size_t tally_new_failures(const struct tally *tally);
void tally_free(struct tally *tally);

#endif
