/* SPDX-License-Identifier: MIT */
#include "worker/keeper.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/memory.h"
#include "worker/buffer.h"
#include "worker/facts.h"
#include "worker/wait.h"

#define ARRIVAL_DEADLINE_NS (10 * NS_PER_SECOND)

struct keeper {
    const struct plan_step *step;
    struct buffer *buffer;
    struct gate *gate; /* the host's view */
    uint64_t launch;
    pthread_t thread;
    atomic_uint owners;
    atomic_bool is_held, kernel_ended;
    struct activities before_steps; /* published by `steps_began` */
    atomic_bool steps_began, steps_ended;
};

static atomic_uint unended_steps;

struct keeper *keeper_create(const struct gpu *gpu, const struct plan_step *step)
{
    struct keeper *keeper = memory_zeroed(1, sizeof *keeper);
    keeper->step = step;
    unended_steps += step->step_count != 0;
    keeper->buffer = buffer_take(gpu, BUFFER_IN_HOST, sizeof(struct gate));
    keeper->gate = keeper->buffer->host;
    *keeper->gate = (struct gate){0};
    return keeper_share(keeper);
}

struct keeper *keeper_share(struct keeper *keeper)
{
    keeper->owners++;
    return keeper;
}

void keeper_drop(struct keeper *keeper)
{
    if (--keeper->owners)
        return;
    buffer_give_back(keeper->buffer);
    free(keeper);
}

struct gate *keeper_gate(const struct keeper *keeper)
{
    return keeper->buffer->device;
}

static void record_hold(const struct keeper *keeper, const char *edge)
{
    struct fact fact;
    fact_begin(&fact, "hold");
    fact_number(&fact, "launch", keeper->launch);
    fact_text(&fact, "edge", edge);
    facts_write(&fact);
}

static bool has_reached_milestone(const struct keeper *keeper)
{
    const uint64_t milestone = keeper->step->launch.hold_from;
    return keeper->steps_began &&
           (milestone == PLAN_UNSET || milestone_is_reached(milestone, &keeper->before_steps));
}

/* The time starts only once the steps have got to their milestone, however slow the host is. */
static void hold_for_steps(const struct keeper *keeper)
{
    const struct plan_launch *launch = &keeper->step->launch;
    while (!keeper->steps_ended && !keeper->kernel_ended && !has_reached_milestone(keeper))
        sleep_ns(POLL_INTERVAL_NS);
    if (!has_reached_milestone(keeper))
        facts_state_missed("no %s began while the kernel was held",
                           milestone_name(launch->hold_from));

    const uint64_t end_ns =
        launch->hold_ms ? clock_now_ns() + launch->hold_ms * NS_PER_MS : UINT64_MAX;
    while (!keeper->steps_ended && !keeper->kernel_ended && clock_now_ns() < end_ns)
        sleep_ns(POLL_INTERVAL_NS);
}

static void *keep_gate(void *argument)
{
    struct keeper *keeper = argument;
    facts_enter_step(keeper->step);
    /* Pairs with the store in the kernels' wait_at_gate(). Nothing else is published by it. */
    while (!__atomic_load_n(&keeper->gate->reached, __ATOMIC_RELAXED)) {
        if (keeper->kernel_ended)
            return NULL;
        sleep_ns(POLL_INTERVAL_NS);
    }
    record_hold(keeper, "start");
    keeper->is_held = true;
    if (keeper->step->step_count)
        hold_for_steps(keeper);
    else
        sleep_ns(keeper->step->launch.hold_ms * NS_PER_MS);

    if (__atomic_load_n(&keeper->gate->open, __ATOMIC_RELAXED))
        facts_state_missed("the kernel gave up waiting at its gate");
    record_hold(keeper, "end");
    /* Pairs with the polling load in wait_at_gate(). */
    __atomic_store_n(&keeper->gate->open, 1, __ATOMIC_RELAXED);
    return NULL;
}

void keeper_start(struct keeper *keeper, uint64_t launch)
{
    keeper->launch = launch;
    int failure = pthread_create(&keeper->thread, NULL, keep_gate, keeper);
    if (failure)
        worker_broken("cannot start a thread: %s", strerror(failure));
}

void keeper_stop(struct keeper *keeper)
{
    keeper->kernel_ended = true;
    pthread_join(keeper->thread, NULL);
}

bool keeper_is_held(const struct keeper *keeper)
{
    return keeper->is_held;
}

static void await_hold(const struct keeper *keeper, uint64_t deadline_ns)
{
    while (!keeper->is_held && !keeper->kernel_ended && clock_now_ns() < deadline_ns)
        sleep_ns(POLL_INTERVAL_NS);
}

void keeper_await_arrival(const struct keeper *keeper)
{
    await_hold(keeper, clock_now_ns() + ARRIVAL_DEADLINE_NS);
}

struct activities keeper_begin_steps(struct keeper *keeper)
{
    /* A kernel that never starts is a hang, which the case's deadline ends. */
    await_hold(keeper, UINT64_MAX);
    keeper->before_steps = activities_now();
    keeper->steps_began = true;
    return keeper->before_steps;
}

void keeper_end_steps(struct keeper *keeper)
{
    keeper->steps_ended = true;
    unended_steps--;
}

bool keepers_hold_for_steps(void)
{
    return unended_steps != 0;
}
