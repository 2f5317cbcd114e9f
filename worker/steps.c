/* SPDX-License-Identifier: MIT */
#include "worker/steps.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/clock.h"
#include "driver/base/memory.h"
#include "driver/case/language.h"
#include "worker/facts.h"
#include "worker/processes.h"
#include "worker/settle.h"
#include "worker/stream.h"
#include "worker/wait.h"

#define MILESTONE_DEADLINE_NS (30 * NS_PER_SECOND)

/* A host thread that carries out steps. */
struct actor {
    char default_stream[PLAN_NAME_BYTES];
    struct crew *crews;      /* that it has spawned and not yet joined */
    struct activities since; /* when the innermost launch around its step was held */

    /* Of a spawned one. */
    pthread_t thread;
    struct crew *crew;
};

/* The threads of one spawn step. */
struct crew {
    const struct plan_step *step;
    struct actor *members;
    pthread_barrier_t meeting;
    struct crew *next;
};

static void run_list(struct actor *actor, const struct plan_step *steps, size_t count);

static const char *stream_of(const struct actor *actor, const struct plan_step *step)
{
    bool is_default = !step->stream[0] || strcmp(step->stream, PLAN_DEFAULT_STREAM) == 0;
    return is_default ? actor->default_stream : step->stream;
}

static void *run_member(void *argument)
{
    struct actor *actor = argument;
    const struct plan_step *step = actor->crew->step;
    pthread_barrier_wait(&actor->crew->meeting);
    run_list(actor, step->steps, step->step_count);
    stream_sync(actor->default_stream);
    stream_destroy(actor->default_stream);
    return NULL;
}

static void spawn(struct actor *actor, const struct plan_step *step)
{
    uint64_t number = 0;
    for (const struct crew *earlier = actor->crews; earlier; earlier = earlier->next)
        number += earlier->step->threads;

    struct crew *crew = memory_zeroed(1, sizeof *crew);
    crew->step = step;
    crew->members = memory_zeroed(step->threads, sizeof *crew->members);
    pthread_barrier_init(&crew->meeting, NULL, (unsigned)step->threads);
    crew->next = actor->crews;
    actor->crews = crew;
    settle_threads_begin();

    for (size_t i = 0; i < step->threads; i++) {
        struct actor *member = &crew->members[i];
        member->crew = crew;
        member->since = actor->since;
        snprintf(member->default_stream, sizeof member->default_stream, "(thread %u)",
                 (unsigned)++number);
        int failure = pthread_create(&member->thread, NULL, run_member, member);
        if (failure)
            worker_broken("cannot start a thread: %s", strerror(failure));
    }
}

static void join(struct actor *actor)
{
    while (actor->crews) {
        struct crew *crew = actor->crews;
        actor->crews = crew->next;
        for (size_t i = 0; i < crew->step->threads; i++)
            pthread_join(crew->members[i].thread, NULL);
        pthread_barrier_destroy(&crew->meeting);
        settle_threads_ended();
        free(crew->members);
        free(crew);
    }
}

static void repeat(struct actor *actor, const struct plan_step *step)
{
    uint64_t start_ns = clock_now_ns();
    for (uint64_t done = 0;
         done < step->times && (clock_now_ns() - start_ns) / NS_PER_SECOND < step->seconds; done++)
        run_list(actor, step->steps, step->step_count);
}

static void record_bound(const char *kind, uint64_t limit, const char *from, const char *to)
{
    if (limit == PLAN_UNSET)
        return;
    struct fact fact;
    facts_begin(&fact, "check");
    fact_text(&fact, "kind", kind);
    fact_number(&fact, "limit", limit);
    fact_text(&fact, "from", from);
    fact_text(&fact, "to", to);
    facts_write(&fact);
}

static void measure(struct actor *actor, const struct plan_step *step)
{
    static unsigned measurement_count;
    char *from = text_format("measure-%u-start", ++measurement_count);
    char *to = text_format("measure-%u-end", measurement_count);

    streams_sync_all();
    pressure_record(from);
    const bool counts_waves = step->bounds.min_waves_at_once != PLAN_UNSET;
    if (counts_waves)
        launches_check_every_lane(true);
    run_list(actor, step->steps, step->step_count);
    if (counts_waves)
        launches_check_every_lane(false);
    facts_enter_step(step);
    streams_sync_all();
    pressure_record(to);

    for (const struct key *key = action_forms[ACTION_MEASURE].keys; key->name; key++)
        record_bound(key->name, *(const uint64_t *)((const char *)step + key->offset), from, to);
    free(from);
    free(to);
}

/* HIP keeps its ordinary queues to the end, so this goes to ROCr. */
static void cycle_queue(uint32_t private_bytes)
{
    struct bare_queue *queue = bare_queue_create(gpu_under_test(), private_bytes);
    bare_queue_destroy(queue);
    bare_queue_free(queue);
}

/* To change a queue's priority, the driver saves its waves, unmaps it, and restores them after. */
static void preempt(void)
{
    if (!runtime_queue(0))
        facts_state_missed("there was no queue to preempt");
    hsa_queue_t *queue;
    for (size_t age = 0; (queue = runtime_queue(age)); age++) {
        REQUIRE_HSA(hsa_amd_queue_set_priority, queue, HSA_AMD_QUEUE_PRIORITY_LOW);
        REQUIRE_HSA(hsa_amd_queue_set_priority, queue, HSA_AMD_QUEUE_PRIORITY_NORMAL);
    }
}

/* The judge knows from the tap whether a limit was rightly rejected. */
static void set_async_limit(const struct plan_step *step)
{
    static const char call[] = "hsa_amd_agent_set_async_scratch_limit";
    if (!hsa.hsa_amd_agent_set_async_scratch_limit)
        worker_lacks(call);
    const hsa_status_t status =
        hsa.hsa_amd_agent_set_async_scratch_limit(gpu_under_test()->agent->handle, step->bytes);
    if (!step->may_fail)
        require_hsa(call, status);
}

static void set_stack_limit(uint64_t bytes)
{
    gpu_select(gpu_under_test());
    REQUIRE_HIP(hipDeviceSetLimit, HIP_LIMIT_STACK_SIZE, bytes);
}

static void synchronise(const struct actor *actor, const struct plan_step *step)
{
    if (step->stream[0])
        stream_sync(stream_of(actor, step));
    else
        streams_sync_all();
}

static void launch(struct actor *actor, const struct plan_step *step)
{
    struct keeper *keeper = stream_launch(stream_of(actor, step), step);
    if (!keeper)
        return;
    const struct activities outer = actor->since;
    actor->since = keeper_begin_steps(keeper);
    run_list(actor, step->steps, step->step_count);
    keeper_end_steps(keeper);
    keeper_drop(keeper);
    actor->since = outer;
    facts_enter_step(step);
    stream_sync(stream_of(actor, step));
}

static void await_runtime(const struct actor *actor, enum milestone milestone)
{
    const uint64_t deadline = clock_now_ns() + MILESTONE_DEADLINE_NS;
    while (!milestone_is_reached(milestone, &actor->since)) {
        if (clock_now_ns() > deadline) {
            facts_state_missed("no %s began", milestone_name(milestone));
            return;
        }
        sleep_ns(POLL_INTERVAL_NS);
    }
}

static void await(const struct actor *actor, enum milestone milestone)
{
    if (milestone == MILESTONE_TURN)
        processes_await_turn();
    else if (milestone != MILESTONE_OTHERS)
        await_runtime(actor, milestone);
    else if (actor->crew)
        pthread_barrier_wait(&actor->crew->meeting);
    else
        processes_meet();
}

static void run_step(struct actor *actor, const struct plan_step *step)
{
    switch (step->action) {
    case ACTION_LAUNCH:
        launch(actor, step);
        break;
    case ACTION_SYNC:
        synchronise(actor, step);
        break;
    case ACTION_CREATE_STREAM:
        stream_create(step, step->peer ? gpu_peer() : gpu_under_test());
        break;
    case ACTION_DESTROY_STREAM:
        stream_destroy(step->stream);
        break;
    case ACTION_CYCLE_QUEUE:
        cycle_queue(step->bytes);
        break;
    case ACTION_ALLOCATE:
        pressure_allocate(step->buffer, step->bytes);
        break;
    case ACTION_FILL_MEMORY:
        pressure_fill(step->buffer, step->bytes);
        break;
    case ACTION_FREE:
        pressure_free(step->buffer);
        break;
    case ACTION_OVERALLOCATE:
        pressure_overallocate();
        break;
    case ACTION_COPY:
        copy_exercise(stream_of(actor, step), step->bytes);
        break;
    case ACTION_MEASURE:
        measure(actor, step);
        break;
    case ACTION_SET_ASYNC_LIMIT:
        set_async_limit(step);
        break;
    case ACTION_SET_STACK_LIMIT:
        set_stack_limit(step->bytes);
        break;
    case ACTION_CAPTURE:
        graph_capture(step);
        break;
    case ACTION_REPLAY:
        graph_replay(step->graph, stream_of(actor, step));
        break;
    case ACTION_REPEAT:
        repeat(actor, step);
        break;
    case ACTION_SPAWN:
        spawn(actor, step);
        break;
    case ACTION_JOIN:
        join(actor);
        break;
    case ACTION_AWAIT:
        await(actor, step->milestone);
        break;
    case ACTION_PREEMPT:
        preempt();
        break;
    case ACTION_COUNT:
        worker_broken("the plan has an unknown action");
    }
}

static void run_list(struct actor *actor, const struct plan_step *steps, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        settle_take_census();
        facts_enter_step(&steps[i]);
        run_step(actor, &steps[i]);
    }
}

static void load_kernels(const struct gpu *gpu, const struct plan_step *steps, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        facts_enter_step(&steps[i]);
        if (steps[i].action == ACTION_LAUNCH)
            function_for(gpu, &steps[i].launch, false);
        load_kernels(gpu, steps[i].steps, steps[i].step_count);
    }
}

void steps_prepare(const struct plan *plan)
{
    const struct gpu *gpu = gpu_under_test();
    gpu_select(gpu);
    load_kernels(gpu, plan->steps, plan->step_count);
    /* Likewise the block that small allocations, such as each stream's hold state, come from. */
    buffer_give_back(buffer_take(gpu, BUFFER_IN_DEVICE, sizeof(struct hold_state)));
}

void steps_run(const struct plan *plan)
{
    struct actor main_thread = {.default_stream = PLAN_DEFAULT_STREAM};
    run_list(&main_thread, plan->steps, plan->step_count);
    facts_enter_step(NULL);
    join(&main_thread);
    streams_sync_all();
    settle_take_census();
    streams_destroy_bare();
    settle_take_census();
}
