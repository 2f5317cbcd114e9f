/* SPDX-License-Identifier: MIT */
/* The runtime's choice of path and size, given what is bound already. */
#ifndef DRIVER_MODEL_ALLOCATOR_H
#define DRIVER_MODEL_ALLOCATOR_H

#include "driver/model/ledger.h"

/* What else bears on one request. Zeroed, it is an otherwise idle GPU with memory to spare. */
struct request_context {
    /* Bytes bound to other queues of the GPU. A range, since timing may leave it open. */
    uint64_t others_hold_least;
    uint64_t others_hold_most;
    uint64_t other_bindings;  /* how many blocks those bytes are in, at most */
    bool memory_may_be_short; /* mapping more VRAM might fail */
    bool pool_may_be_crowded; /* a retained block might have to go among the use-once ones */
    bool cooperative;
};

/* Why a dispatch takes its usual path. */
enum path_cause {
    CAUSE_NO_FRAME,
    CAUSE_FITS_BINDING,
    CAUSE_WITHIN_LIMIT,
    CAUSE_RECLAIM_OFF,
    CAUSE_SMALL_GRID,
    CAUSE_OVER_LIMIT,
    CAUSE_OVER_POOL_SHARE,
    CAUSE_OVER_POOL,
    CAUSE_OVER_WAVE_MAXIMUM,
};

struct prediction {
    enum scratch_path path; /* if the others hold their least and memory suffices */
    enum path_cause cause;
    uint64_t bound_bytes; /* newly bound on that path */
    /* What the context leaves open. `reduced` stands for any lowering of the occupancy. */
    unsigned allowed;
    bool whole_device_use_once; /* a retained block may turn use-once, and keep its size */
    struct scratch_demand demand;
};

struct prediction allocator_predict(const struct scratch_rules *rules,
                                    const struct queue_scratch *queue,
                                    const struct request_context *context,
                                    const struct dispatch_shape *shape);

/* For a dispatch that is known to have asked, whether or not it fitted what its queue held. */
struct prediction allocator_predict_request(const struct scratch_rules *rules,
                                            const struct queue_scratch *queue,
                                            const struct request_context *context,
                                            const struct dispatch_shape *shape);

/* The first dispatch of a process. */
struct prediction allocator_predict_first(const struct scratch_rules *rules,
                                          const struct dispatch_shape *shape);

/* Whether a dispatch can run on what the queue retains. */
bool allocator_fits(const struct scratch_rules *rules, const struct queue_scratch *queue,
                    const struct dispatch_shape *shape);

/* Whether a request sets out to be retained, while other blocks of `held` bytes are in use. */
bool allocator_retains(const struct scratch_rules *rules, const struct scratch_demand *demand,
                       uint64_t held);
/* The first size within `room` that lowering the occupancy of `wanted` bytes tries, or 0. */
uint64_t allocator_reduce(const struct scratch_rules *rules, const struct dispatch_shape *shape,
                          uint64_t wanted, uint64_t room);

enum grant_check {
    GRANT_ALLOWED,
    GRANT_WRONG_PATH,
    GRANT_WRONG_SIZE,
};

/* Whether the prediction allows a grant of exactly `bytes` on `path`. */
enum grant_check allocator_check_grant(const struct scratch_rules *rules,
                                       const struct prediction *prediction,
                                       const struct dispatch_shape *shape, enum scratch_path path,
                                       uint64_t bytes);

/* Predicts a queue's next launch, with memory to spare, and books its usual outcome. */
struct prediction allocator_launch(const struct scratch_rules *rules, struct ledger *ledger,
                                   struct queue_scratch *queue, const struct dispatch_shape *shape,
                                   bool cooperative);
/* Books what async reclaim takes from a queue for a new `limit`; 0 takes all that it can. */
void allocator_reclaim(const struct scratch_rules *rules, struct ledger *ledger,
                       struct queue_scratch *queue, uint64_t limit);

/* A clause such as "the whole-device size is over the use-once limit". */
const char *path_cause_text(enum path_cause cause);

#endif
