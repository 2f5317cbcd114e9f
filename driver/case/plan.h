/* SPDX-License-Identifier: MIT */
/*
 * A case resolved for one GPU and runtime: concrete numbers only, with every default filled in.
 * The supervisor saves it and the worker carries it out.
 */
#ifndef DRIVER_CASE_PLAN_H
#define DRIVER_CASE_PLAN_H

#include <stddef.h>
#include <stdint.h>

#include "driver/model/policy.h"

#define PLAN_FORMAT 1
/* The value of an optional number that the case left out. */
#define PLAN_UNSET ((uint64_t)INT64_MAX)
/* HIP's null stream; in a spawned thread, a stream that the thread creates for itself. */
#define PLAN_DEFAULT_STREAM "default"

enum {
    PLAN_NAME_BYTES = 32,
    PLAN_AXES = 3,
};

/* After each action, the members of struct plan_step that it uses. */
enum action {
    ACTION_LAUNCH,          /* stream, launch, and any steps to run while its kernel is held */
    ACTION_SYNC,            /* stream, or "" for all: waits, checks results and settles */
    ACTION_CREATE_STREAM,   /* stream, cus, peer, may_fail, bytes. Others come from first use */
    ACTION_DESTROY_STREAM,  /* stream: does not wait first; its launches are still checked */
    ACTION_CYCLE_QUEUE,     /* bytes: creates an HSA queue with that private size and destroys it */
    ACTION_ALLOCATE,        /* buffer, bytes */
    ACTION_FILL_MEMORY,     /* buffer, bytes: allocates what is reported free but for `bytes` */
    ACTION_FREE,            /* buffer */
    ACTION_OVERALLOCATE,    /* asks for more memory than is free, which has to fail */
    ACTION_COPY,            /* bytes: a fill and a copy in each direction, all verified */
    ACTION_MEASURE,         /* bounds, steps: runs them between two syncs, for the judge to weigh */
    ACTION_SET_ASYNC_LIMIT, /* bytes, may_fail */
    ACTION_SET_STACK_LIMIT, /* bytes */
    ACTION_CAPTURE,         /* graph, steps: launches only, which go into a graph and do not run */
    ACTION_REPLAY,          /* graph, stream: runs it and waits */
    ACTION_REPEAT,          /* times, seconds, steps: until either is reached */
    ACTION_SPAWN,           /* threads, steps: all start the steps together; the caller goes on */
    ACTION_JOIN,            /* waits for every spawned thread */
    ACTION_AWAIT,           /* milestone */
    ACTION_PREEMPT,         /* has the driver take every queue off the GPU, and put it back */
    ACTION_COUNT,
};

enum launch_touch {
    LAUNCH_TOUCH_ALL,
    LAUNCH_TOUCH_EDGES,
};

enum launch_wait {
    LAUNCH_WAIT_DONE,    /* as if a sync of its stream followed */
    LAUNCH_WAIT_STARTED, /* until a wave runs, or a deadline passes while it is queued */
    LAUNCH_WAIT_NO,
};

/* A point that a held launch or an `await` waits for. */
enum milestone {
    /* The runtime has begun one, since the launch was held or else since the case started. */
    MILESTONE_REQUEST,
    MILESTONE_RECLAIM,
    MILESTONE_LIMIT_CHANGE,
    /* For `await` only: the threads of its spawn, or else the processes, have all got there. */
    MILESTONE_OTHERS,
    /* For `await` only: the processes go on one at a time, each when the one before has exited. */
    MILESTONE_TURN,
};

enum launch_results {
    LAUNCH_RESULTS_HOST, /* host memory locked to a fine-grained pool */
    LAUNCH_RESULTS_DEVICE,
};

/* Every number, enum and flag is a uint64_t, so that one table can read and write them all. */
struct plan_launch {
    char kernel[PLAN_NAME_BYTES]; /* "" for the any-size kernel */
    uint64_t frame;               /* for that kernel: a multiple of 4; 0 launches without scratch */
    uint64_t grid[PLAN_AXES];     /* in work-groups */
    uint64_t block[PLAN_AXES];
    uint64_t last_block[PLAN_AXES]; /* work-items in the last group of each axis; 0: all */
    uint64_t wave;                  /* 32 or 64 */
    uint64_t touch;                 /* enum launch_touch */
    uint64_t wait;                  /* enum launch_wait */
    uint64_t results;               /* enum launch_results */
    uint64_t hold_ms;     /* the kernel stays running, with its data held, for about this long */
    uint64_t hold_from;   /* enum milestone, or PLAN_UNSET: from when its steps begin */
    uint64_t depth;       /* of calls, in a recursive kernel */
    uint64_t cooperative; /* flag */

    /* For the judge, to be copied into the launch fact. */
    uint64_t expect;       /* 1 << path for each path allowed; 0 leaves it to the model */
    uint64_t expect_bytes; /* newly bound, or PLAN_UNSET */
};

/* Each may be PLAN_UNSET. */
struct plan_bounds {
    uint64_t max_allocations;
    uint64_t min_reclaims;
    uint64_t max_wrong_dispatch_ids;
    uint64_t max_memory_growth;
    uint64_t max_stall_percent;
    uint64_t min_cache_hits;
    uint64_t max_cache_hits;
    uint64_t min_kernels_at_once;
    uint64_t min_waves_at_once;
    uint64_t max_queues;
    uint64_t min_queues_destroyed;
    uint64_t min_ring_turns;
};

struct plan_step {
    enum action action;
    uint64_t number; /* from 1, in file order, nested steps included */
    uint64_t line;

    char stream[PLAN_NAME_BYTES];
    char buffer[PLAN_NAME_BYTES];
    char graph[PLAN_NAME_BYTES];
    struct plan_launch launch;
    uint64_t bytes; /* of a new stream: the private size of its bare queue, or PLAN_UNSET for HIP */
    uint64_t cus;   /* a mask of this many CUs, which gives it a queue of its own; 0: none */
    uint64_t peer;  /* flag: on the next GPU of the machine, not the one under test */
    uint64_t may_fail; /* flag: an error from the runtime is no fault */
    struct plan_bounds bounds;
    uint64_t times;   /* or PLAN_UNSET */
    uint64_t seconds; /* or PLAN_UNSET */
    uint64_t threads;
    uint64_t milestone; /* enum milestone */

    struct plan_step *steps;
    size_t step_count;
};

struct plan_variable {
    char *name;
    char *value;
};

/*
 * Streams, buffers and graphs exist when a step names them, and a spawned thread only launches,
 * syncs, awaits, copies, repeats, overallocates and sets the async limit. The steps end with an
 * implied join and sync.
 */
struct plan {
    char *name;
    uint64_t processes;     /* each runs all the steps, at the same time */
    uint64_t address_bytes; /* the runtime finds only addresses below this free; 0: all */
    struct plan_step *steps;
    size_t step_count;

    /* For the supervisor. These are not saved. */
    char *skip_reason; /* if set, the case does not apply here and there are no steps */
    struct plan_variable *variables;
    size_t variable_count;
    struct scratch_rules rules; /* under those variables, before the first step */
    uint64_t resident_bytes;    /* the host memory that simulating it is predicted to take */
};

static inline uint64_t plan_axes_product(const uint64_t axes[PLAN_AXES])
{
    return axes[0] * axes[1] * axes[2];
}

static inline uint64_t plan_work_items(const struct plan_launch *launch, size_t axis)
{
    const uint64_t last = launch->last_block[axis] ? launch->last_block[axis] : launch->block[axis];
    return (launch->grid[axis] - 1) * launch->block[axis] + last;
}

/* As a case spells them. */
const char *action_name(enum action action);
const char *launch_touch_name(enum launch_touch touch);
const char *milestone_name(enum milestone milestone);

bool plan_save(const struct plan *plan, const char *path, struct error *error);
bool plan_load(const char *path, struct plan *plan, struct error *error);
void plan_free(struct plan *plan);

#endif
