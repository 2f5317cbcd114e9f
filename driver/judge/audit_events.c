/* SPDX-License-Identifier: MIT */
#include <inttypes.h>

#include "driver/judge/audit.h"

static bool has_events(const struct timeline *timeline, uint32_t queue)
{
    return timeline->processes[timeline->queues[queue].process].has_events;
}

static bool fits(const struct queue_holdings *queue, const struct timeline_dispatch *dispatch)
{
    struct dispatch_shape shape = timeline_dispatch_shape(dispatch);
    return allocator_fits(&queue->gpu->rules, queue->booked, &shape);
}

void audit_turn(struct audit *audit, uint32_t index)
{
    const struct timeline *timeline = audit->trial->timeline;
    const struct timeline_dispatch *dispatch = &timeline->dispatches[index];
    const struct queue_holdings *queue = &audit->queues[dispatch->queue].holdings;
    if (!queue->gpu || !has_events(timeline, dispatch->queue) || !dispatch->settled ||
        queue->unknown || fits(queue, dispatch))
        return;
    struct finding *finding = trial_find(
        audit->trial, SYMPTOM_MISSING_ALLOCATION, trial_launch_of_dispatch(audit->trial, index),
        "the dispatch ran with no ALLOC event, although its queue did not hold enough scratch");
    finding_expected(finding, "at least %" PRIu64 " bytes per wave",
                     (uint64_t)dispatch->frame * dispatch->wave);
    const struct scratch_binding *held = &queue->booked->main;
    finding_observed(finding, "%" PRIu64 " bytes per wave",
                     held->bytes ? sizing_demand(&queue->gpu->rules, &held->shape).wave_bytes : 0);
}

static void report_not_returned(struct audit *audit, struct queue_holdings *queue, const char *when)
{
    struct finding *finding =
        trial_find(audit->trial, SYMPTOM_USE_ONCE_NOT_RETURNED,
                   trial_launch_of_dispatch(audit->trial, queue->use_once_dispatch),
                   "%" PRIu64 " bytes of use-once scratch were still bound %s",
                   queue->booked->use_once_bytes, when);
    finding_expected(finding, "a use-once FREE");
    finding_observed(finding, "none");
}

void audit_check_returned(struct audit *audit, struct queue_holdings *queue)
{
    const struct timeline *timeline = audit->trial->timeline;
    if (!queue->booked->use_once_bytes || !holdings_are_certain(queue))
        return;
    const struct timeline_dispatch *dispatch = &timeline->dispatches[queue->use_once_dispatch];
    uint32_t result_line = dispatch->settled ? timeline->launches[dispatch->launch].result_line : 0;
    if (!result_line || result_line > audit->latest_result_line)
        return;
    report_not_returned(audit, queue, "after the dispatch had completed");
    holdings_forget(queue);
}

/*
 * A runtime that scans forward from a lagging read index can put a later packet's request down to
 * an earlier one. So a request is only needless if no later packet was there to have made it.
 */
static void check_request_needed(struct audit *audit, const struct timeline_operation *alloc)
{
    struct trial *trial = audit->trial;
    const struct audit_queue *queue = &audit->queues[alloc->queue];
    const struct timeline_dispatch *dispatch = &trial->timeline->dispatches[alloc->dispatch];
    if (!holdings_are_certain(&queue->holdings) || queue->latest_dispatch != alloc->dispatch ||
        !fits(&queue->holdings, dispatch))
        return;
    struct finding *finding = trial_find(
        trial, SYMPTOM_NEEDLESS_ALLOCATION, trial_launch_of_dispatch(trial, alloc->dispatch),
        "scratch was allocated for a dispatch that fitted what its queue held");
    finding_expected(finding, "%s", path_name(PATH_REUSED));
    finding_observed(finding, "an ALLOC of %" PRIu64 " bytes", alloc->bytes);
}

static void start_alloc(struct audit *audit, const struct timeline_operation *alloc)
{
    struct trial *trial = audit->trial;
    struct audit_queue *queue = &audit->queues[alloc->queue];
    struct queue_holdings *holdings = &queue->holdings;
    struct audit_gpu *gpu = &audit->gpus[trial->timeline->queues[alloc->queue].agent];

    if (holdings->is_asking)
        trial_find(trial, SYMPTOM_OVERLAPPING_ALLOCATIONS,
                   trial_launch_of_dispatch(trial, alloc->dispatch),
                   "an ALLOC started while another was open on the same queue");
    if (holdings->booked->use_once_bytes && holdings_are_certain(holdings))
        report_not_returned(audit, holdings, "at the queue's next request");
    if (alloc->dispatch != TIMELINE_NONE && trial->timeline->dispatches[alloc->dispatch].frame)
        check_request_needed(audit, alloc);
    else if (alloc->start_line)
        trial_find(
            trial, SYMPTOM_STRAY_ALLOCATION, trial_launch_of_dispatch(trial, alloc->dispatch),
            "the ALLOC at line %" PRIu32 " of the record is for a packet that needs no scratch",
            alloc->start_line);

    queue->others_at_start = holdings_of_others(holdings);
    gpu->limit_in_request = gpu->holdings.limit;
    holdings->is_asking = alloc->end_line != 0;
}

static void check_free_was_reported(struct audit *audit, const struct queue_holdings *queue,
                                    size_t launch, const char *occasion)
{
    if (queue->gpu->rules.events != EVENTS_ALL_FREES || !queue->booked->main.bytes ||
        queue->unknown)
        return;
    struct finding *finding =
        trial_find(audit->trial, SYMPTOM_MISSING_FREE, launch,
                   "%" PRIu64 " bytes of retained scratch were given up %s with no event",
                   queue->booked->main.bytes, occasion);
    finding_expected(finding, "a FREE");
    finding_observed(finding, "none");
}

static void take_grant(struct audit *audit, const struct timeline_operation *alloc,
                       const struct request *request)
{
    struct trial *trial = audit->trial;
    struct queue_holdings *holdings = &audit->queues[alloc->queue].holdings;
    size_t launch = trial_launch_of_dispatch(trial, alloc->dispatch);
    request_check(trial, request, alloc);
    if (alloc->path != PATH_ALTERNATE)
        check_free_was_reported(audit, holdings, launch, "for a new request");

    /* A use-once grant of another size than its grid's found the pool crowded. */
    const struct scratch_demand demand = sizing_demand(request->rules, &request->shape);
    if (request->context.memory_may_be_short ||
        (alloc->use_once && alloc->bytes != demand.use_once_bytes))
        holdings->gpu->pool.layout_unknown = true;
    if (holdings->gpu->pool.layout_unknown)
        holdings->gpu->reserve_may_be_used = true;
    holdings_grant(holdings, alloc->path, alloc->bytes);
    holdings->use_once_dispatch = alloc->dispatch;
    holdings->granted_line = alloc->end_line;
}

static void end_alloc(struct audit *audit, const struct timeline_operation *alloc)
{
    struct audit_queue *queue = &audit->queues[alloc->queue];
    struct request request;
    queue->holdings.is_asking = false;
    queue->was_refused |= alloc->failed;
    if (alloc->end_names_other_packet && queue->holdings.gpu->rules.has_stable_ids)
        trial_find(audit->trial, SYMPTOM_WRONG_DISPATCH_ID,
                   trial_launch_of_dispatch(audit->trial, alloc->dispatch),
                   "the request's END names another packet than its START");

    if (alloc->dispatch != TIMELINE_NONE &&
        audit_describe_request(audit, alloc->dispatch, &request) && request.shape.frame != 0)
        take_grant(audit, alloc, &request);
    else
        holdings_forget(&queue->holdings);
}

static void check_free(struct audit *audit, const struct timeline_operation *release)
{
    struct trial *trial = audit->trial;
    const struct queue_holdings *queue = &audit->queues[release->queue].holdings;
    uint64_t held = release->alternate  ? queue->booked->alternate.bytes
                    : release->use_once ? queue->booked->use_once_bytes
                                        : queue->booked->main.bytes + queue->booked->use_once_bytes;
    bool overtaken = release->use_once && queue->booked->reclaim_overtook_return;

    if (!held && !queue->unknown && !overtaken)
        trial_find(trial, SYMPTOM_FREE_WITHOUT_ALLOCATION, NO_LAUNCH,
                   "the FREE at line %" PRIu32 " of the record returns %s scratch that its queue "
                   "did not hold",
                   release->start_line ? release->start_line : release->end_line,
                   release->use_once ? "use-once" : "retained");
    else if (!release->use_once && !release->alternate && queue->booked->use_once_bytes &&
             release->parent == TIMELINE_NONE && holdings_are_certain(queue))
        trial_find(trial, SYMPTOM_WRONG_EVENT_FLAGS, NO_LAUNCH,
                   "the FREE at line %" PRIu32 " of the record returns use-once scratch unmarked",
                   release->end_line);
    else if (!release->use_once && queue->gpu->rules.events != EVENTS_ALL_FREES)
        trial_find(trial, SYMPTOM_UNEXPECTED_FREE, NO_LAUNCH,
                   "by the policy of %s, only use-once scratch has a FREE event",
                   trial->policy->name);
}

static void start_release(struct audit *audit, const struct timeline_operation *release)
{
    struct queue_holdings *queue = &audit->queues[release->queue].holdings;
    queue->releases_begun++;
    holdings_recount(queue);
    if (release->kind != OPERATION_RECLAIM)
        return;

    if (!queue->gpu->rules.async_reclaim || (release->alternate && !queue->gpu->rules.alternate))
        trial_find(audit->trial, SYMPTOM_UNEXPECTED_RECLAIM, NO_LAUNCH,
                   "scratch was reclaimed, but by the policy of %s this GPU has no %s",
                   audit->trial->policy->name,
                   queue->gpu->rules.async_reclaim ? "alternate scratch" : "async reclaim");
    /* With no limit changing, the cause is a failed allocation, which also unmaps the cache. */
    if (!queue->gpu->limit_changes_open && release->parent == TIMELINE_NONE)
        queue->gpu->pool.layout_unknown = true;
}

static void end_release(struct audit *audit, const struct timeline_operation *release)
{
    struct queue_holdings *queue = &audit->queues[release->queue].holdings;
    queue->releases_begun--;
    if (release->kind == OPERATION_FREE) {
        check_free(audit, release);
    } else if (!release->alternate) {
        check_free_was_reported(audit, queue, NO_LAUNCH, "in a reclaim");
    }
    holdings_release(queue, release->alternate);
}

static void start_operation(struct audit *audit, const struct timeline_operation *operation)
{
    if (operation->kind == OPERATION_ALLOC)
        start_alloc(audit, operation);
    else
        start_release(audit, operation);
}

void audit_operation_start(struct audit *audit, uint32_t index)
{
    const struct timeline_operation *operation = &audit->trial->timeline->operations[index];
    struct queue_holdings *queue = &audit->queues[operation->queue].holdings;
    if (!queue->gpu)
        return;
    start_operation(audit, operation);
    if (operation->end_line)
        return;
    /* pairs_check() names the missing END. What it would have said is not known. */
    if (operation->kind != OPERATION_ALLOC)
        queue->releases_begun--;
    holdings_forget(queue);
}

void audit_operation_end(struct audit *audit, uint32_t index)
{
    const struct timeline_operation *operation = &audit->trial->timeline->operations[index];
    if (!audit->queues[operation->queue].holdings.gpu)
        return;
    if (!operation->start_line)
        start_operation(audit, operation);
    if (operation->kind == OPERATION_ALLOC)
        end_alloc(audit, operation);
    else
        end_release(audit, operation);
}

void audit_queue_destroyed(struct audit *audit, uint32_t index)
{
    struct queue_holdings *queue = &audit->queues[index].holdings;
    if (!queue->gpu)
        return;
    check_free_was_reported(audit, queue, NO_LAUNCH, "with their queue");
    holdings_close_queue(queue);
}
