/* SPDX-License-Identifier: MIT */
/*
 * Makes the first so many launches of a plan as a plain HIP program would: on the same streams and
 * with the same waits, but with no hold, check, record or other step, and from one thread. It
 * prints the nanoseconds from the end of the first launch to that of the last, which it then
 * checks.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/clock.h"
#include "common/size.h"
#include "driver/base/memory.h"
#include "worker/facts.h"
#include "worker/launch.h"

struct named_stream {
    const char *name;
    hipStream_t handle;
    struct hold_state *hold;
};

/* One for each launch step, which is made again as often as it is repeated. */
struct prepared {
    struct launch *launch;
    hipStream_t stream;
};

static struct named_stream *streams;
static size_t stream_count;
static struct prepared *prepared; /* by step number */
static const struct plan_step **captures;
static size_t capture_count;
static uint64_t launches_made, launches_wanted, start_ns;
static struct prepared *latest;

static const struct named_stream *stream_named(const char *name)
{
    for (size_t i = 0; i < stream_count; i++)
        if (strcmp(streams[i].name, name) == 0)
            return &streams[i];
    struct named_stream *stream = ARRAY_APPEND(streams, stream_count);
    stream->name = name;
    if (strcmp(name, PLAN_DEFAULT_STREAM) != 0)
        REQUIRE_HIP(hipStreamCreateWithFlags, &stream->handle, HIP_STREAM_NON_BLOCKING);
    stream->hold = buffer_take(gpu_under_test(), BUFFER_IN_DEVICE, sizeof *stream->hold)->device;
    REQUIRE_HIP(hipMemsetAsync, stream->hold, 0, sizeof *stream->hold, stream->handle);
    return stream;
}

static size_t count_steps(const struct plan_step *steps, size_t count)
{
    size_t total = count;
    for (size_t i = 0; i < count; i++)
        total += count_steps(steps[i].steps, steps[i].step_count);
    return total;
}

static void prepare(struct plan_step *steps, size_t count)
{
    for (struct plan_step *step = steps; step < steps + count; step++) {
        if (step->action == ACTION_CAPTURE)
            *ARRAY_APPEND(captures, capture_count) = step;
        if (step->action == ACTION_LAUNCH) {
            const struct named_stream *stream = stream_named(step->stream);
            struct launch *launch = launch_create(step, gpu_under_test(), stream->hold, false);
            launch->arguments.gate = NULL;
            prepared[step->number] = (struct prepared){launch, stream->handle};
        }
        prepare(step->steps, step->step_count);
    }
}

static void wait_for(const char *name)
{
    for (size_t i = 0; i < stream_count; i++)
        if (!name[0] || strcmp(streams[i].name, name) == 0)
            REQUIRE_HIP(hipStreamSynchronize, streams[i].handle);
}

static void launch(const struct plan_step *step, bool may_wait)
{
    latest = &prepared[step->number];
    latest->launch->arguments.stamp += 1U << 20;
    launch_submit(latest->launch, latest->stream);
    if ((may_wait && step->launch.wait == LAUNCH_WAIT_DONE) || !launches_made)
        REQUIRE_HIP(hipStreamSynchronize, latest->stream);
    if (!launches_made++)
        start_ns = clock_now_ns();
}

static void run(const struct plan_step *steps, size_t count, bool may_wait);

static void replay(const char *graph)
{
    for (size_t i = 0; i < capture_count; i++)
        if (strcmp(captures[i]->graph, graph) == 0)
            run(captures[i]->steps, captures[i]->step_count, false);
    wait_for(PLAN_DEFAULT_STREAM);
}

static uint64_t rounds_of(const struct plan_step *step)
{
    if (step->action == ACTION_REPEAT)
        return step->times;
    return step->action == ACTION_SPAWN ? step->threads : step->action != ACTION_CAPTURE;
}

static void run(const struct plan_step *steps, size_t count, bool may_wait)
{
    for (const struct plan_step *step = steps;
         step < steps + count && launches_made < launches_wanted; step++) {
        if (step->action == ACTION_LAUNCH)
            launch(step, may_wait);
        else if (step->action == ACTION_SYNC || step->action == ACTION_MEASURE)
            wait_for(step->stream);
        else if (step->action == ACTION_REPLAY)
            replay(step->graph);
        else if (step->action == ACTION_SET_STACK_LIMIT)
            REQUIRE_HIP(hipDeviceSetLimit, HIP_LIMIT_STACK_SIZE, step->bytes);
        for (uint64_t round = 0; round < rounds_of(step) && launches_made < launches_wanted;
             round++)
            run(step->steps, step->step_count, may_wait);
    }
}

int main(int argc, char **argv)
{
    static struct plan plan;
    struct error error;
    if (argc != 3 || count_parse(argv[2], &launches_wanted))
        worker_broken("usage: bare_plan PLAN LAUNCHES");
    if (!plan_load(argv[1], &plan, &error))
        worker_broken("%s", error.message);
    gpus_open(false);
    gpu_select(gpu_under_test());
    launches_open(0);
    prepared = memory_zeroed(count_steps(plan.steps, plan.step_count) + 1, sizeof *prepared);
    prepare(plan.steps, plan.step_count);

    run(plan.steps, plan.step_count, true);
    wait_for("");
    const uint64_t ns = clock_now_ns() - start_ns;
    if (!latest || launches_made != launches_wanted)
        worker_broken("the plan has only %" PRIu64 " launches", launches_made);

    const struct launch *last = latest->launch;
    const struct lane_tally tally = pattern_check(
        &last->pattern, buffer_read(last->reports, 0, pattern_report_bytes(&last->pattern), NULL),
        last->arguments.stamp, 1);
    if (tally.bad.count || tally.missing.count || tally.repeated.count)
        worker_broken("wrong results");
    printf("%" PRIu64 "\n", ns);
    fflush(stdout);
    /* The runtime's shutdown is not the yardstick's business. */
    _Exit(EXIT_SUCCESS);
}
