/* SPDX-License-Identifier: MIT */
#include "driver/timeline/held_scratch.h"

#include <stdlib.h>

#include "driver/base/memory.h"

void held_scratch_init(struct held_scratch *held, const struct timeline *timeline)
{
    *held = (struct held_scratch){
        .timeline = timeline,
        .agents = memory_zeroed(timeline->agent_count, sizeof *held->agents),
        .queues = memory_zeroed(timeline->queue_count, sizeof *held->queues),
    };
}

/* A request that matches no packet still binds its bytes, though for no frame that is known. */
static struct dispatch_shape shape_of(const struct timeline *timeline,
                                      const struct timeline_operation *alloc)
{
    return alloc->dispatch == TIMELINE_NONE
               ? dispatch_shape_linear(0, 64, 1, 1)
               : timeline_dispatch_shape(&timeline->dispatches[alloc->dispatch]);
}

static void book_operation(const struct timeline *timeline,
                           const struct timeline_operation *operation, struct ledger *ledger,
                           struct queue_scratch *queue)
{
    if (operation->kind == OPERATION_ALLOC) {
        const struct dispatch_shape shape = shape_of(timeline, operation);
        ledger_grant(ledger, queue, &shape, operation->path, operation->bytes);
    } else if (operation->alternate) {
        ledger_release_alternate(ledger, queue);
    } else {
        ledger_release_main(ledger, queue);
        if (operation->use_once)
            ledger_return(ledger, queue);
    }
}

/* Scratch that a queue was created with comes with no event, but goes with one. */
static uint32_t book_initial(struct held_scratch *held, const struct timeline_program *program)
{
    const struct timeline *timeline = held->timeline;
    const struct timeline_queue *queue = &timeline->queues[program->queue];
    if (!program->is_initial || !program->tmpring_size ||
        !timeline->processes[queue->process].has_events)
        return TIMELINE_NONE;
    const struct dispatch_shape shape = dispatch_shape_linear(queue->frame, 64, 1, 1);
    ledger_grant(&held->agents[queue->agent], &held->queues[program->queue], &shape, PATH_PRIMARY,
                 (uint64_t)program->descriptor[2] * timeline->agents[queue->agent].geometry.xccs);
    held->booked_ns = queue->created_ns;
    return queue->agent;
}

uint32_t held_scratch_advance(struct held_scratch *held, struct timeline_moment moment)
{
    const struct timeline *timeline = held->timeline;
    if (moment.kind == MOMENT_PROGRAM) {
        const struct timeline_program program = timeline_program(timeline, moment.item);
        return book_initial(held, &program);
    }
    if (moment.kind != MOMENT_OPERATION_END && moment.kind != MOMENT_QUEUE_DESTROYED)
        return TIMELINE_NONE;
    const struct timeline_operation *operation =
        moment.kind == MOMENT_OPERATION_END ? &timeline->operations[moment.item] : NULL;
    const uint32_t queue = operation ? operation->queue : moment.item;
    const uint32_t agent = timeline->queues[queue].agent;
    struct ledger *ledger = &held->agents[agent];
    const uint64_t before = ledger->bytes;
    held->booked_ns = operation ? operation->end_ns : timeline->queues[queue].destroyed_ns;
    if (operation)
        book_operation(timeline, operation, ledger, &held->queues[queue]);
    else
        ledger_close(ledger, &held->queues[queue]);
    return ledger->bytes != before ? agent : TIMELINE_NONE;
}

void held_scratch_free(struct held_scratch *held)
{
    free(held->agents);
    free(held->queues);
}
