/* SPDX-License-Identifier: MIT */
/*
 * Version 2 of async reclaim. Under the queue's lock, the runtime suspends the queue, sets the
 * cutoff to the last packet that used the binding on any XCC, resumes the queue, and releases the
 * binding once the firmware is past that packet.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "driver/base/memory.h"
#include "driver/judge/checks.h"

/* How a record spells a cutoff that allows every packet. */
#define NO_CUTOFF ((uint64_t)INT64_MAX)

struct queue_reclaim {
    uint32_t lock_holder; /* the operation that is known to be past taking the lock */
    bool has_cutoff;
    bool lacks_lock;
    bool is_granted;  /* since the last suspension, which lifts the cutoff */
    bool was_resumed; /* by the lock holder */
    uint64_t last_used;
};

struct watch {
    struct trial *trial;
    const struct timeline_operation *operations;
    struct queue_reclaim *queues;
};

/* The operation does something that only the holder of the queue's lock may do. */
static void note_locked(struct watch *watch, uint32_t index)
{
    const struct timeline_operation *operation = &watch->operations[index];
    struct queue_reclaim *queue = &watch->queues[operation->queue];
    const uint32_t holder = queue->lock_holder;
    if (holder == index || !queue->has_cutoff)
        return;
    if (holder != TIMELINE_NONE)
        trial_find(watch->trial, SYMPTOM_LOCK_NOT_HELD, NO_LAUNCH,
                   "two threads changed queue %u's scratch at once, in its %s and its %s",
                   watch->trial->timeline->queues[operation->queue].id,
                   operation_kind_name(watch->operations[holder].kind),
                   operation_kind_name(operation->kind));
    queue->lacks_lock |= holder != TIMELINE_NONE;
    queue->lock_holder = index;
    queue->was_resumed = false;
}

static void take_suspension(struct watch *watch, const struct timeline_suspension *suspension)
{
    const uint32_t index = watch->operations[suspension->operation].queue;
    struct queue_reclaim *queue = &watch->queues[index];
    const uint32_t id = watch->trial->timeline->queues[index].id;
    const bool was_suspended = queue->lock_holder == suspension->operation;
    queue->has_cutoff = true;
    note_locked(watch, suspension->operation);
    if (!suspension->ends) {
        if (queue->is_granted && suspension->cutoff != NO_CUTOFF)
            trial_find(watch->trial, SYMPTOM_RECLAIM_WITHOUT_SUSPEND, NO_LAUNCH,
                       "a reclaim set queue %u's cutoff before it suspended the queue", id);
        queue->is_granted = false;
        return;
    }
    queue->was_resumed = was_suspended;
    queue->last_used = suspension->last_used;
    if (was_suspended && !queue->lacks_lock && suspension->cutoff == NO_CUTOFF)
        trial_find(watch->trial, SYMPTOM_RECLAIM_WITHOUT_SUSPEND, NO_LAUNCH,
                   "a reclaim resumed queue %u before it had set the cutoff", id);
    else if (suspension->cutoff < suspension->last_used)
        finding_compare(trial_find(watch->trial, SYMPTOM_WRONG_CUTOFF, NO_LAUNCH,
                                   "a reclaim's cutoff on queue %u is before the last packet that "
                                   "used the scratch on any XCC",
                                   id),
                        suspension->last_used, suspension->cutoff, "as the index");
}

static void take_program(struct watch *watch, const struct timeline_program *program)
{
    struct queue_reclaim *queue = &watch->queues[program->queue];
    queue->has_cutoff = program->has_cutoff;
    const struct timeline *timeline = watch->trial->timeline;
    const uint32_t id = timeline->queues[program->queue].id;
    if (program->is_initial && program->is_cut_off)
        trial_find(watch->trial, SYMPTOM_WRONG_CUTOFF, NO_LAUNCH,
                   "queue %u was created with its scratch cut off after packet %" PRIu64, id,
                   program->cutoff);
    else if (program->is_initial && program->has_cutoff && watch->trial->has_rules &&
             !watch->trial->rules.async_reclaim &&
             timeline->agents[timeline->queues[program->queue].agent].ordinal ==
                 timeline->header.agent)
        trial_find(watch->trial, SYMPTOM_UNEXPECTED_RECLAIM, NO_LAUNCH,
                   "queue %u tells the firmware of async reclaim, which the GPU does not have", id);
    if (program->operation == TIMELINE_NONE || !program->has_cutoff)
        return;
    const struct timeline_operation *operation = &watch->operations[program->operation];
    if (operation->kind == OPERATION_ALLOC) {
        note_locked(watch, program->operation);
        queue->is_granted = !operation->failed;
        if (queue->is_granted && program->is_cut_off && !queue->lacks_lock)
            trial_find(watch->trial, SYMPTOM_WRONG_CUTOFF, NO_LAUNCH,
                       "a grant left queue %u's scratch cut off after packet %" PRIu64, id,
                       program->cutoff);
        return;
    }
    /* Without the lock, the suspensions of two reclaims cannot be told apart. */
    if (queue->lacks_lock || !timeline->agents[timeline->queues[program->queue].agent].pool.line)
        return;
    if (queue->lock_holder == TIMELINE_NONE || !queue->was_resumed)
        trial_find(watch->trial, SYMPTOM_RECLAIM_WITHOUT_SUSPEND, NO_LAUNCH,
                   "a reclaim took queue %u's scratch without suspending and resuming the queue",
                   id);
    else if (program->read_index <= queue->last_used)
        trial_find(watch->trial, SYMPTOM_RELEASED_IN_USE, NO_LAUNCH,
                   "a reclaim took queue %u's scratch before packet %" PRIu64 " was done with it",
                   id, queue->last_used);
}

static void take_moment(struct watch *watch, struct timeline_moment moment)
{
    const struct timeline *timeline = watch->trial->timeline;
    if (moment.kind == MOMENT_SUSPENSION) {
        take_suspension(watch, &timeline->suspensions[moment.item]);
    } else if (moment.kind == MOMENT_PROGRAM) {
        const struct timeline_program program = timeline_program(timeline, moment.item);
        take_program(watch, &program);
    } else if (moment.kind == MOMENT_OPERATION_START) {
        const uint32_t parent = watch->operations[moment.item].parent;
        if (parent != TIMELINE_NONE && watch->operations[parent].kind == OPERATION_ALLOC)
            note_locked(watch, parent);
    } else if (moment.kind == MOMENT_OPERATION_END) {
        struct queue_reclaim *queue = &watch->queues[watch->operations[moment.item].queue];
        if (queue->lock_holder == moment.item)
            queue->lock_holder = TIMELINE_NONE;
    }
}

void reclaims_check(struct trial *trial)
{
    const struct timeline *timeline = trial->timeline;
    struct watch watch = {
        .trial = trial,
        .operations = timeline->operations,
        .queues = memory_zeroed(timeline->queue_count, sizeof *watch.queues),
    };
    for (size_t i = 0; i < timeline->queue_count; i++)
        watch.queues[i].lock_holder = TIMELINE_NONE;
    for (size_t i = 0; trial_walk(trial, i); i++)
        take_moment(&watch, timeline->moments[i]);
    free(watch.queues);
}
