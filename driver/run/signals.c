/* SPDX-License-Identifier: MIT */
#include "driver/run/signals.h"

#include <signal.h>
#include <stdio.h>

#include "common/clock.h"
#include "driver/model/arithmetic.h"

/* All zeros is the empty set. */
static sigset_t interruptions;
static int first_interruption;

void signals_watch_children(void)
{
    /* If our parent left SIGCHLD ignored, exit statuses would be thrown away. */
    signal(SIGCHLD, SIG_DFL);
    sigset_t children;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    sigprocmask(SIG_BLOCK, &children, NULL);
}

void signals_watch_interruptions(void)
{
    sigaddset(&interruptions, SIGINT);
    sigaddset(&interruptions, SIGTERM);
    struct sigaction hangup;
    sigaction(SIGHUP, NULL, &hangup);
    if (hangup.sa_handler != SIG_IGN) /* as under nohup */
        sigaddset(&interruptions, SIGHUP);
    sigprocmask(SIG_BLOCK, &interruptions, NULL);
    /* A file size limit then shows as a failed write, like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
}

static void take_signal(const sigset_t *set, uint64_t deadline_ns)
{
    const uint64_t wait_ns = saturating_subtract(deadline_ns, clock_now_ns());
    const struct timespec timeout = {.tv_sec = (time_t)(wait_ns / NS_PER_SECOND),
                                     .tv_nsec = (long)(wait_ns % NS_PER_SECOND)};
    const int number = sigtimedwait(set, NULL, &timeout);
    if (number > 0 && number != SIGCHLD && !first_interruption)
        first_interruption = number;
}

void signals_wait_until(uint64_t deadline_ns)
{
    sigset_t watched = interruptions;
    sigaddset(&watched, SIGCHLD);
    take_signal(&watched, deadline_ns);
}

void signals_sleep_until(uint64_t deadline_ns)
{
    take_signal(&interruptions, deadline_ns);
}

int signals_interruption(void)
{
    take_signal(&interruptions, 0);
    return first_interruption;
}

void signals_pass_on_interruption(void)
{
    if (!signals_interruption())
        return;
    fflush(NULL);
    signal(first_interruption, SIG_DFL);
    raise(first_interruption);
    sigprocmask(SIG_UNBLOCK, &interruptions, NULL);
}
