/* SPDX-License-Identifier: MIT */
/* Condition variables whose deadlines are on the clock of common/clock.h. */
#ifndef SIM_BASE_WAIT_H
#define SIM_BASE_WAIT_H

#include <pthread.h>

#include "common/clock.h"

static inline void condition_init(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

/* May also return early for no reason. */
static inline void condition_wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                        uint64_t deadline_ns)
{
    const struct timespec deadline = {.tv_sec = (time_t)(deadline_ns / NS_PER_SECOND),
                                      .tv_nsec = (long)(deadline_ns % NS_PER_SECOND)};
    pthread_cond_timedwait(condition, mutex, &deadline);
}

#endif
