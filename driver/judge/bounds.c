/* SPDX-License-Identifier: MIT */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/memory.h"
#include "driver/judge/checks.h"
#include "driver/model/arithmetic.h"

/* Running totals of one process. Those at two memory readings give what happened between. */
struct tally {
    uint64_t allocations;
    uint64_t reclaims;
    uint64_t wrong_dispatch_ids;
    uint64_t stall_ns;
    uint64_t scratch_launches;
    uint64_t control_launches;
    uint64_t control_ns;
};

struct span {
    const struct timeline_check *check;
    struct tally tally;
    uint64_t memory_growth;
};

static void count_operation(struct tally *tally, const struct timeline_operation *operation)
{
    if (operation->kind == OPERATION_RECLAIM)
        tally->reclaims++;
    if (operation->kind != OPERATION_ALLOC)
        return;
    tally->allocations++;
    tally->wrong_dispatch_ids += operation->end_names_other_packet;
    if (operation->start_line)
        tally->stall_ns += saturating_subtract(operation->end_ns, operation->start_ns);
}

static void count_launch(struct tally *tally, const struct timeline_launch *launch)
{
    if (launch->frame) {
        tally->scratch_launches++;
    } else {
        tally->control_launches++;
        tally->control_ns += saturating_subtract(launch->result_ns, launch->ns);
    }
}

/* One tally per memory reading, for the caller to free. */
static struct tally *tally_readings(const struct timeline *timeline)
{
    struct tally *readings = memory_zeroed(timeline->memory_reading_count, sizeof *readings);
    struct tally *processes = memory_zeroed(timeline->process_count, sizeof *processes);
    for (size_t i = 0; i < timeline->moment_count; i++) {
        uint32_t item = timeline->moments[i].item;
        if (timeline->moments[i].kind == MOMENT_OPERATION_END) {
            const struct timeline_operation *operation = &timeline->operations[item];
            count_operation(&processes[timeline->queues[operation->queue].process], operation);
        } else if (timeline->moments[i].kind == MOMENT_RESULT) {
            count_launch(&processes[timeline->launches[item].process], &timeline->launches[item]);
        } else if (timeline->moments[i].kind == MOMENT_MEMORY) {
            readings[item] = processes[timeline->memory_readings[item].process];
        }
    }
    free(processes);
    return readings;
}

static void check_allocations(struct trial *trial, const struct span *span)
{
    if (span->tally.allocations <= span->check->limit)
        return;
    struct finding *finding =
        trial_find(trial, SYMPTOM_TOO_MANY_ALLOCATIONS, NO_LAUNCH,
                   "step %" PRIu32 " allocated scratch too often", span->check->step);
    finding_expected(finding, "at most %" PRIu64, span->check->limit);
    finding_observed(finding, "%" PRIu64 " in %" PRIu64 " launches", span->tally.allocations,
                     span->tally.scratch_launches);
}

static void check_reclaims(struct trial *trial, const struct span *span)
{
    if (span->tally.reclaims >= span->check->limit)
        return;
    struct finding *finding =
        trial_find(trial, SYMPTOM_TOO_FEW_RECLAIMS, NO_LAUNCH,
                   "step %" PRIu32 " did not cause the reclaims it is about", span->check->step);
    finding_expected(finding, "at least %" PRIu64, span->check->limit);
    finding_observed(finding, "%" PRIu64, span->tally.reclaims);
}

static void check_dispatch_ids(struct trial *trial, const struct span *span)
{
    if (span->tally.wrong_dispatch_ids <= span->check->limit)
        return;
    struct finding *finding = trial_find(
        trial, SYMPTOM_WRONG_DISPATCH_ID, NO_LAUNCH,
        "in step %" PRIu32 ", ALLOC END named another packet than its START", span->check->step);
    finding_expected(finding, "at most %" PRIu64, span->check->limit);
    finding_observed(finding, "%" PRIu64 " of %" PRIu64, span->tally.wrong_dispatch_ids,
                     span->tally.allocations);
}

static void check_memory_growth(struct trial *trial, const struct span *span)
{
    if (span->memory_growth <= span->check->limit)
        return;
    struct finding *finding =
        trial_find(trial, SYMPTOM_MEMORY_GROWTH, NO_LAUNCH,
                   "step %" PRIu32 " left less device memory free", span->check->step);
    finding_expected(finding, "at most %" PRIu64 " bytes less", span->check->limit);
    finding_observed(finding, "%" PRIu64 " bytes less", span->memory_growth);
}

static void check_stall(struct trial *trial, const struct span *span)
{
    const struct tally *tally = &span->tally;
    if (trial->timeline->header.simulated) {
        trial_note(trial, "time is judged on hardware only");
        return;
    }
    if (!tally->scratch_launches || !tally->control_ns) {
        trial_find(trial, SYMPTOM_MISSING_EVIDENCE, NO_LAUNCH,
                   "step %" PRIu32 " needs launches with and without scratch to compare",
                   span->check->step);
        return;
    }
    double stall_ns = (double)tally->stall_ns / (double)tally->scratch_launches;
    double control_ns = (double)tally->control_ns / (double)tally->control_launches;
    double percent = 100 * stall_ns / control_ns;
    if (percent <= (double)span->check->limit)
        return;
    struct finding *finding = trial_find(
        trial, SYMPTOM_STALLED, NO_LAUNCH,
        "the launches of step %" PRIu32 " waited too long for scratch", span->check->step);
    finding_expected(finding, "at most %" PRIu64 "%% of a scratch-free launch", span->check->limit);
    finding_observed(finding, "%.0f%% (%.0f ns against %.0f ns)", percent, stall_ns, control_ns);
}

static const struct bound {
    const char *kind;
    bool needs_events;
    void (*check)(struct trial *trial, const struct span *span);
} bounds[] = {
    {"max-allocations", true, check_allocations},
    {"min-reclaims", true, check_reclaims},
    {"max-wrong-dispatch-ids", true, check_dispatch_ids},
    {"max-memory-growth", false, check_memory_growth},
    {"max-stall-percent", true, check_stall},
};

static const struct bound *find_bound(const char *kind)
{
    for (size_t i = 0; i < COUNT_OF(bounds); i++) {
        if (strcmp(bounds[i].kind, kind) == 0)
            return &bounds[i];
    }
    return NULL;
}

/* Searches backwards from `*index`, since a check follows its readings closely. */
static bool find_reading(const struct timeline *timeline, uint32_t process, const char *label,
                         size_t *index)
{
    while ((*index)-- > 0) {
        const struct timeline_memory *reading = &timeline->memory_readings[*index];
        if (reading->process == process && strcmp(reading->label, label) == 0)
            return true;
    }
    return false;
}

static bool measure_span(const struct timeline *timeline, const struct tally *tallies,
                         size_t readings_before, struct span *span)
{
    size_t to = readings_before;
    if (!find_reading(timeline, span->check->process, span->check->to, &to))
        return false;
    size_t from = to;
    if (!find_reading(timeline, span->check->process, span->check->from, &from))
        return false;

    const struct tally *first = &tallies[from];
    const struct tally *last = &tallies[to];
    span->tally = (struct tally){
        .allocations = last->allocations - first->allocations,
        .reclaims = last->reclaims - first->reclaims,
        .wrong_dispatch_ids = last->wrong_dispatch_ids - first->wrong_dispatch_ids,
        .stall_ns = last->stall_ns - first->stall_ns,
        .scratch_launches = last->scratch_launches - first->scratch_launches,
        .control_launches = last->control_launches - first->control_launches,
        .control_ns = last->control_ns - first->control_ns,
    };
    span->memory_growth = saturating_subtract(timeline->memory_readings[from].free_bytes,
                                              timeline->memory_readings[to].free_bytes);
    return true;
}

void bounds_check(struct trial *trial)
{
    const struct timeline *timeline = trial->timeline;
    if (timeline->check_count == 0)
        return;
    struct tally *tallies = tally_readings(timeline);
    size_t readings_before = 0;
    for (size_t i = 0; i < timeline->check_count; i++) {
        const struct timeline_check *check = &timeline->checks[i];
        while (readings_before < timeline->memory_reading_count &&
               timeline->memory_readings[readings_before].line < check->line)
            readings_before++;

        const struct bound *bound = find_bound(check->kind);
        struct span span = {.check = check};
        if (!bound || !measure_span(timeline, tallies, readings_before, &span)) {
            trial_find(trial, SYMPTOM_MISSING_EVIDENCE, NO_LAUNCH,
                       "the check '%s' of step %" PRIu32 " %s", check->kind, check->step,
                       bound ? "has no memory readings" : "is of an unknown kind");
            break;
        }
        if (!bound->needs_events || timeline->processes[check->process].has_events)
            bound->check(trial, &span);
    }
    free(tallies);
}
