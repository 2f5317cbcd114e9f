/* SPDX-License-Identifier: MIT */
/* The situations that launches have put the allocator in. */
#ifndef DRIVER_STRESS_COVERAGE_H
#define DRIVER_STRESS_COVERAGE_H

#include "driver/timeline/timeline.h"

/* The most demanding of the launches that were in flight. */
enum company {
    COMPANY_NONE,
    COMPANY_SAME_QUEUE,
    COMPANY_RETAINED, /* on another queue, like the next */
    COMPANY_USE_ONCE,
    COMPANY_COUNT,
};

/* What happened to the GPU since the launch before. */
enum disturbance {
    DISTURBANCE_NONE,
    DISTURBANCE_LIMIT_CHANGED,
    DISTURBANCE_QUEUE_DESTROYED,
    DISTURBANCE_ALLOCATION_FAILED,
    DISTURBANCE_MEMORY_FILLED,
    DISTURBANCE_RECLAIMED, /* by a limit change or a failed allocation */
    DISTURBANCE_COUNT,
};

struct situation {
    enum scratch_path before; /* the queue's last launch that used scratch; `none` on a new one */
    enum scratch_path path;
    enum company company;
    enum disturbance disturbance;
};

struct coverage {
    uint64_t launches[PATH_COUNT][PATH_COUNT][COMPANY_COUNT][DISTURBANCE_COUNT];
};

/* Sums over the other parts of a situation. */
struct coverage_totals {
    uint64_t transitions[PATH_COUNT][PATH_COUNT];
    uint64_t companies[COMPANY_COUNT];
    uint64_t disturbances[DISTURBANCE_COUNT];
    uint64_t situations; /* distinct ones */
};

extern const char *const company_names[COMPANY_COUNT];
extern const char *const disturbance_names[DISTURBANCE_COUNT];

/* What a launch in flight, which took `path`, is to a new one. */
enum company company_of(enum scratch_path path, bool same_queue);

uint64_t *coverage_count(struct coverage *coverage, struct situation situation);
/* Adds what the runtime was seen to do. */
void coverage_observe(struct coverage *coverage, const struct timeline *timeline);
struct coverage_totals coverage_total(const struct coverage *coverage);

#endif
