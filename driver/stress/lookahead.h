/* SPDX-License-Identifier: MIT */
/*
 * Follows a case through the allocator's model while it is being generated. It takes every stream
 * for a queue of its own: a wrong guess only steers worse, and is never judged.
 */
#ifndef DRIVER_STRESS_LOOKAHEAD_H
#define DRIVER_STRESS_LOOKAHEAD_H

#include "driver/case/plan.h"
#include "driver/model/allocator.h"
#include "driver/stress/coverage.h"

enum {
    LOOKAHEAD_MAX_STREAMS = 8
};

/* Starts zeroed but for the rules. */
struct lookahead {
    struct scratch_rules rules;
    struct ledger ledger;
    struct lookahead_stream {
        char name[PLAN_NAME_BYTES];
        struct queue_scratch scratch;
        enum scratch_path path;
        bool in_flight;
    } streams[LOOKAHEAD_MAX_STREAMS];
    enum disturbance disturbance;
    char filling_buffer[PLAN_NAME_BYTES]; /* while memory is filled */
    bool has_threads;
    bool has_changed_limit;
};

struct launch_outlook {
    struct situation situation;
    bool is_use_once;
    bool may_run_short; /* the pool may have no room beside what other queues hold */
};

/* Moves past a launch. Try one out on a copy. */
struct launch_outlook lookahead_launch(struct lookahead *lookahead, const struct plan_step *step);
/* Moves past any other step, but not through its body. */
void lookahead_step(struct lookahead *lookahead, const struct plan_step *step);
/* No thread or launch is under way. */
bool lookahead_is_idle(const struct lookahead *lookahead);
/* Whether a hardware queue is sure to exist. */
bool lookahead_has_queue(const struct lookahead *lookahead);
/* Whether the step needs memory for something other than scratch, or can take it from one that
 * does. */
bool lookahead_may_starve(const struct lookahead *lookahead, const struct plan_step *step);

#endif
