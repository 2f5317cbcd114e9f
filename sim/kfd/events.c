/* SPDX-License-Identifier: MIT */
#include "sim/kfd/events.h"

#include <errno.h>
#include <stdlib.h>

#include "sim/base/report.h"
#include "sim/base/wait.h"

enum {
    /* A signal event's id is its slot in the runtime's page of mailboxes. Other kinds follow. */
    SIGNAL_EVENT_LIMIT = 4096,
    EVENT_LIMIT = SIGNAL_EVENT_LIMIT + 256,
};

struct event {
    bool exists;
    bool auto_reset;
    bool is_set;
    uint32_t type;
    uint64_t age; /* counts settings, so that a waiter can tell that it missed one */
};

struct waiter {
    struct waiter *next;
    const struct kfd_wait_events *request;
    pthread_cond_t woken;
    uint32_t seen_count;
    bool seen[]; /* one for each of the request's events */
};

struct events {
    pthread_mutex_t lock;
    struct waiter *waiters;
    struct kfd_memory_fault fault;
    struct event table[EVENT_LIMIT];
};

struct events *events_create(void)
{
    struct events *events = require_memory(calloc(1, sizeof *events));
    pthread_mutex_init(&events->lock, NULL);
    return events;
}

void events_destroy(struct events *events)
{
    pthread_mutex_destroy(&events->lock);
    free(events);
}

static bool exists(const struct events *events, uint32_t id)
{
    return id < EVENT_LIMIT && events->table[id].exists;
}

int events_add(struct events *events, struct kfd_create_event *request)
{
    const bool has_mailbox = request->type == KFD_EVENT_SIGNAL || request->type == KFD_EVENT_DEBUG;
    const uint32_t end = has_mailbox ? SIGNAL_EVENT_LIMIT : EVENT_LIMIT;
    uint32_t id = has_mailbox ? 1 : SIGNAL_EVENT_LIMIT;

    pthread_mutex_lock(&events->lock);
    while (id < end && exists(events, id))
        id++;
    if (id < end)
        events->table[id] = (struct event){
            .exists = true, .auto_reset = request->auto_reset, .type = request->type, .age = 1};
    pthread_mutex_unlock(&events->lock);
    if (id == end)
        return ENOSPC;

    request->event_id = request->trigger_data = request->slot_index = id;
    /* The runtime brings its own page, and only tests this for being other than 0. */
    request->page_offset = has_mailbox;
    return 0;
}

static void see(struct waiter *waiter, uint32_t position)
{
    waiter->seen_count += !waiter->seen[position];
    waiter->seen[position] = true;
}

static void set_locked(struct events *events, uint32_t id)
{
    bool was_awaited = false;
    for (struct waiter *waiter = events->waiters; waiter; waiter = waiter->next) {
        for (uint32_t i = 0; i < waiter->request->count; i++) {
            if (waiter->request->events[i].event_id != id)
                continue;
            see(waiter, i);
            pthread_cond_signal(&waiter->woken);
            was_awaited = true;
        }
    }
    struct event *event = &events->table[id];
    event->age++;
    event->is_set = !event->auto_reset || !was_awaited;
}

static void remove_locked(struct events *events, uint32_t id)
{
    set_locked(events, id);
    events->table[id].exists = false;
}

static void reset_locked(struct events *events, uint32_t id)
{
    events->table[id].is_set = false;
}

static int change(struct events *events, uint32_t id, void (*action)(struct events *, uint32_t))
{
    pthread_mutex_lock(&events->lock);
    const bool found = exists(events, id);
    if (found)
        action(events, id);
    pthread_mutex_unlock(&events->lock);
    return found ? 0 : EINVAL;
}

int events_remove(struct events *events, uint32_t id)
{
    return change(events, id, remove_locked);
}

int events_set(struct events *events, uint32_t id)
{
    return change(events, id, set_locked);
}

int events_reset(struct events *events, uint32_t id)
{
    return change(events, id, reset_locked);
}

void events_raise_memory_fault(struct events *events, const struct kfd_memory_fault *fault)
{
    pthread_mutex_lock(&events->lock);
    events->fault = *fault;
    for (uint32_t id = SIGNAL_EVENT_LIMIT; id < EVENT_LIMIT; id++)
        if (exists(events, id) && events->table[id].type == KFD_EVENT_MEMORY)
            set_locked(events, id);
    pthread_mutex_unlock(&events->lock);
}

static bool keeps_age(const struct event *event, const struct kfd_event_data *data)
{
    return event->type == KFD_EVENT_SIGNAL && data->last_age != 0;
}

static void see_earlier_settings(struct events *events, struct waiter *waiter)
{
    for (uint32_t i = 0; i < waiter->request->count; i++) {
        const struct kfd_event_data *data = &waiter->request->events[i];
        struct event *event = &events->table[data->event_id];
        if (event->is_set || (keeps_age(event, data) && data->last_age != event->age))
            see(waiter, i);
        if (event->auto_reset)
            event->is_set = false;
    }
}

static bool block(struct events *events, struct waiter *waiter)
{
    const struct kfd_wait_events *request = waiter->request;
    const uint32_t needed = request->wait_for_all ? request->count : 1;
    const uint64_t deadline = clock_now_ns() + request->timeout_ms * NS_PER_MS;

    waiter->next = events->waiters;
    events->waiters = waiter;
    while (waiter->seen_count < needed &&
           (request->timeout_ms == KFD_WAIT_FOREVER || clock_now_ns() < deadline))
        condition_wait_until(&waiter->woken, &events->lock, deadline);
    struct waiter **link = &events->waiters;
    while (*link != waiter)
        link = &(*link)->next;
    *link = waiter->next;
    return waiter->seen_count >= needed;
}

static void hand_over(const struct events *events, const struct waiter *waiter)
{
    for (uint32_t i = 0; i < waiter->request->count; i++) {
        struct kfd_event_data *data = &waiter->request->events[i];
        const struct event *event = &events->table[data->event_id];
        if (waiter->seen[i] && keeps_age(event, data))
            data->last_age = event->age;
        if (waiter->seen[i] && event->type == KFD_EVENT_MEMORY)
            data->memory_fault = events->fault;
    }
}

int events_wait(struct events *events, struct kfd_wait_events *request)
{
    struct waiter *waiter = require_memory(calloc(1, sizeof *waiter + request->count));
    waiter->request = request;
    condition_init(&waiter->woken);

    pthread_mutex_lock(&events->lock);
    bool all_exist = true;
    for (uint32_t i = 0; i < request->count; i++)
        all_exist &= exists(events, request->events[i].event_id);
    if (all_exist) {
        see_earlier_settings(events, waiter);
        request->result = block(events, waiter) ? KFD_WAIT_COMPLETE : KFD_WAIT_TIMEOUT;
        if (request->result == KFD_WAIT_COMPLETE)
            hand_over(events, waiter);
    }
    pthread_mutex_unlock(&events->lock);

    pthread_cond_destroy(&waiter->woken);
    free(waiter);
    return all_exist ? 0 : EINVAL;
}
