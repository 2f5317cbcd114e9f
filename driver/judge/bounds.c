/* SPDX-License-Identifier: MIT */
/* The bounds of a `measure`: what the runtime owes the case, and the states that it is about. */
#include <inttypes.h>
#include <string.h>

#include "driver/base/memory.h"
#include "driver/judge/checks.h"
#include "driver/judge/spans.h"
#include "driver/model/arithmetic.h"

#define MINIMUM_PREFIX "min-"

static const struct bound {
    const char *kind;
    enum gauge gauge;
    enum symptom symptom;
    const char *complaint; /* follows "step N" */
    const char *unit;
    bool needs_events;
} bounds[] = {
    {"max-allocations", GAUGE_ALLOCATIONS, SYMPTOM_TOO_MANY_ALLOCATIONS,
     "allocated scratch too often", "allocations", true},
    {"min-reclaims", GAUGE_RECLAIMS, SYMPTOM_TOO_FEW_RECLAIMS,
     "did not cause the reclaims it is about", "reclaims", true},
    {"max-wrong-dispatch-ids", GAUGE_WRONG_DISPATCH_IDS, SYMPTOM_WRONG_DISPATCH_ID,
     "had requests whose ALLOC END named another packet than its START", "requests", true},
    {"max-memory-growth", GAUGE_MEMORY_GROWTH, SYMPTOM_MEMORY_GROWTH,
     "left less device memory free", "bytes less", false},
    {"max-stall-percent", GAUGE_STALL_NS, SYMPTOM_STALLED, "waited too long for scratch",
     "percent of a scratch-free launch", true},
    {"min-cache-hits", GAUGE_CACHE_HITS, SYMPTOM_CACHE_MISSED,
     "got new blocks where cached ones would have served", "hits", true},
    {"max-cache-hits", GAUGE_CACHE_HITS, SYMPTOM_CACHE_NOT_TRIMMED,
     "got blocks that should have left the cache", "hits", true},
    {"min-kernels-at-once", GAUGE_KERNELS_AT_ONCE, SYMPTOM_STATE_NOT_REACHED,
     "is about kernels that overlap, and too few did", "kernels", false},
    {"min-waves-at-once", GAUGE_WAVES_AT_ONCE, SYMPTOM_STATE_NOT_REACHED,
     "is about waves that hold their frames together, and too few did", "waves", false},
    {"max-queues", GAUGE_QUEUES, SYMPTOM_STATE_NOT_REACHED,
     "is about streams that share a queue, and they did not", "queues", false},
    {"min-queues-destroyed", GAUGE_QUEUES_DESTROYED, SYMPTOM_STATE_NOT_REACHED,
     "is about queues that are destroyed, and too few were", "queues", false},
    {"min-ring-turns", GAUGE_RING_TURNS, SYMPTOM_STATE_NOT_REACHED,
     "is about a packet ring that goes round, and it did not", "turns", false},
};

static const struct bound *find_bound(const char *kind)
{
    for (size_t i = 0; i < COUNT_OF(bounds); i++) {
        if (strcmp(bounds[i].kind, kind) == 0)
            return &bounds[i];
    }
    return NULL;
}

/* Gives 0 where it cannot be judged. */
static uint64_t stall_percent(struct trial *trial, const struct timeline_check *check,
                              const uint64_t *gauges)
{
    if (trial->timeline->header.simulated) {
        trial_note(trial, "time is judged on hardware only");
        return 0;
    }
    if (!gauges[GAUGE_SCRATCH_LAUNCHES] || !gauges[GAUGE_CONTROL_NS]) {
        trial_find(trial, SYMPTOM_MISSING_EVIDENCE, NO_LAUNCH,
                   "step %" PRIu32 " needs launches with and without scratch to compare",
                   check->step);
        return 0;
    }
    const uint64_t stall_ns = gauges[GAUGE_STALL_NS] / gauges[GAUGE_SCRATCH_LAUNCHES];
    const uint64_t control_ns = divide_up(gauges[GAUGE_CONTROL_NS], gauges[GAUGE_CONTROL_LAUNCHES]);
    return divide_up(saturating_multiply(100, stall_ns), control_ns);
}

static void check_bound(struct trial *trial, const struct timeline_check *check,
                        const struct bound *bound, const struct span *span)
{
    const bool is_minimum = strncmp(bound->kind, MINIMUM_PREFIX, strlen(MINIMUM_PREFIX)) == 0;
    const uint64_t value = bound->gauge == GAUGE_STALL_NS
                               ? stall_percent(trial, check, span->gauges)
                               : span->gauges[bound->gauge];
    if (is_minimum ? value >= check->limit : value <= check->limit)
        return;
    struct finding *finding = trial_find(trial, bound->symptom, NO_LAUNCH, "step %" PRIu32 " %s",
                                         check->step, bound->complaint);
    finding_expected(finding, "at %s %" PRIu64 " %s", is_minimum ? "least" : "most", check->limit,
                     bound->unit);
    finding_observed(finding, "%" PRIu64 " %s", value, bound->unit);
}

static void check_bounds(struct trial *trial, bool of_states)
{
    const struct timeline *timeline = trial->timeline;
    if (timeline->check_count == 0)
        return;
    struct spans *spans = spans_create(timeline);
    for (size_t i = 0; i < timeline->check_count; i++) {
        const struct timeline_check *check = &timeline->checks[i];
        const struct bound *bound = find_bound(check->kind);
        struct span span;
        trial->line = check->line;
        if (!bound || !spans_measure(spans, check, &span)) {
            trial_find(trial, SYMPTOM_MISSING_EVIDENCE, NO_LAUNCH,
                       "the check '%s' of step %" PRIu32 " %s", check->kind, check->step,
                       bound ? "has no memory readings" : "is of an unknown kind");
            break;
        }
        /* A runtime that was to have events and has none is named elsewhere. */
        if (of_states == (bound->symptom == SYMPTOM_STATE_NOT_REACHED) &&
            (!bound->needs_events || timeline->processes[check->process].has_events))
            check_bound(trial, check, bound, &span);
    }
    trial->line = 0;
    spans_free(spans);
}

void bounds_check(struct trial *trial)
{
    check_bounds(trial, false);
}

/* HIP chooses the queue, and a case is worth nothing on one of another kind. */
static void check_queue_of_launch(struct trial *trial, size_t index)
{
    const struct timeline *timeline = trial->timeline;
    const struct timeline_launch *launch = &timeline->launches[index];
    if (launch->dispatch == TIMELINE_NONE)
        return;
    const struct timeline_queue *queue =
        &timeline->queues[timeline->dispatches[launch->dispatch].queue];
    if (launch->agent != TIMELINE_NONE && queue->agent != launch->agent)
        trial_find(trial, SYMPTOM_STATE_NOT_REACHED, index, "the launch went to another GPU");
    else if (launch->cooperative && !queue->cooperative)
        trial_find(trial, SYMPTOM_STATE_NOT_REACHED, index,
                   "the cooperative launch went to an ordinary queue");
}

void states_check(struct trial *trial)
{
    const struct timeline *timeline = trial->timeline;
    if (trial->verdict->finding_count)
        return;
    for (size_t i = 0; i < timeline->problem_count; i++) {
        const struct timeline_problem *problem = &timeline->problems[i];
        if (problem->kind == PROBLEM_STATE_MISSED)
            trial_find(trial, SYMPTOM_STATE_NOT_REACHED, NO_LAUNCH, "in step %" PRIu32 ", %s",
                       problem->step, problem->message);
    }
    for (size_t i = 0; i < timeline->launch_count; i++)
        check_queue_of_launch(trial, i);
    check_bounds(trial, true);
}
