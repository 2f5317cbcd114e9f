/* SPDX-License-Identifier: MIT */
#include "driver/stress/coverage.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/memory.h"
#include "driver/case/plan.h"

const char *const company_names[COMPANY_COUNT] = {
    [COMPANY_NONE] = "nothing",
    [COMPANY_SAME_QUEUE] = "same-queue",
    [COMPANY_RETAINED] = "retained-elsewhere",
    [COMPANY_USE_ONCE] = "use-once-elsewhere",
};

const char *const disturbance_names[DISTURBANCE_COUNT] = {
    [DISTURBANCE_NONE] = "nothing",
    [DISTURBANCE_LIMIT_CHANGED] = "limit-change",
    [DISTURBANCE_QUEUE_DESTROYED] = "queue-destruction",
    [DISTURBANCE_ALLOCATION_FAILED] = "failed-allocation",
    [DISTURBANCE_MEMORY_FILLED] = "filled-memory",
    [DISTURBANCE_RECLAIMED] = "reclaim",
};

struct observer {
    const struct timeline *timeline;
    struct queue_view {
        enum scratch_path path;
        const struct timeline_launch *launch; /* the latest that used scratch */
    } *queues;
    enum disturbance disturbance;
};

enum company company_of(enum scratch_path path, bool same_queue)
{
    if (path == PATH_NONE)
        return COMPANY_NONE;
    if (same_queue)
        return COMPANY_SAME_QUEUE;
    return path == PATH_USE_ONCE || path == PATH_REDUCED ? COMPANY_USE_ONCE : COMPANY_RETAINED;
}

uint64_t *coverage_count(struct coverage *coverage, struct situation situation)
{
    return &coverage->launches[situation.before][situation.path][situation.company]
                              [situation.disturbance];
}

/* A launch is in flight until the worker has its result. */
static enum company find_company(const struct observer *observer,
                                 const struct timeline_dispatch *dispatch)
{
    enum company company = COMPANY_NONE;
    for (size_t queue = 0; queue < observer->timeline->queue_count; queue++) {
        const struct queue_view *view = &observer->queues[queue];
        const uint32_t result_line = view->launch ? view->launch->result_line : 0;
        if (!view->launch || (result_line != 0 && result_line < dispatch->line))
            continue;
        const enum company other = company_of(view->path, queue == dispatch->queue);
        company = other > company ? other : company;
    }
    return company;
}

static void observe_dispatch(struct observer *observer, const struct timeline_dispatch *dispatch,
                             struct coverage *coverage)
{
    if (dispatch->launch == TIMELINE_NONE || dispatch->path == PATH_NONE)
        return;
    struct queue_view *view = &observer->queues[dispatch->queue];
    ++*coverage_count(coverage,
                      (struct situation){view->path, dispatch->path,
                                         find_company(observer, dispatch), observer->disturbance});
    *view = (struct queue_view){dispatch->path, &observer->timeline->launches[dispatch->launch]};
    observer->disturbance = DISTURBANCE_NONE;
}

static enum disturbance disturbance_at(const struct timeline *timeline,
                                       const struct timeline_moment *moment,
                                       enum disturbance otherwise)
{
    switch (moment->kind) {
    case MOMENT_LIMIT_START:
        return DISTURBANCE_LIMIT_CHANGED;
    case MOMENT_QUEUE_DESTROYED:
        return DISTURBANCE_QUEUE_DESTROYED;
    case MOMENT_PROBLEM:
        return timeline->problems[moment->item].wanted ? DISTURBANCE_ALLOCATION_FAILED : otherwise;
    case MOMENT_MEMORY:
        return strcmp(timeline->memory_readings[moment->item].label,
                      action_name(ACTION_FILL_MEMORY)) == 0
                   ? DISTURBANCE_MEMORY_FILLED
                   : otherwise;
    case MOMENT_OPERATION_START:
        return timeline->operations[moment->item].kind == OPERATION_RECLAIM ? DISTURBANCE_RECLAIMED
                                                                            : otherwise;
    default:
        return otherwise;
    }
}

void coverage_observe(struct coverage *coverage, const struct timeline *timeline)
{
    struct observer observer = {
        .timeline = timeline,
        .queues = memory_zeroed(timeline->queue_count, sizeof *observer.queues),
    };
    for (size_t i = 0; i < timeline->moment_count; i++) {
        const struct timeline_moment *moment = &timeline->moments[i];
        if (moment->kind == MOMENT_DISPATCH)
            observe_dispatch(&observer, &timeline->dispatches[moment->item], coverage);
        else if (observer.disturbance != DISTURBANCE_RECLAIMED)
            observer.disturbance = disturbance_at(timeline, moment, observer.disturbance);
    }
    free(observer.queues);
}

static void add_transition(struct coverage_totals *totals, const struct coverage *coverage,
                           size_t before, size_t path)
{
    for (size_t company = 0; company < COMPANY_COUNT; company++) {
        for (size_t disturbance = 0; disturbance < DISTURBANCE_COUNT; disturbance++) {
            const uint64_t launches = coverage->launches[before][path][company][disturbance];
            totals->transitions[before][path] += launches;
            totals->companies[company] += launches;
            totals->disturbances[disturbance] += launches;
            totals->situations += launches > 0;
        }
    }
}

struct coverage_totals coverage_total(const struct coverage *coverage)
{
    struct coverage_totals totals = {0};
    for (size_t before = 0; before < PATH_COUNT; before++)
        for (size_t path = 0; path < PATH_COUNT; path++)
            add_transition(&totals, coverage, before, path);
    return totals;
}
