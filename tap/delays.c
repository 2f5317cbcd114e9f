/* SPDX-License-Identifier: MIT */
#include "tap/delays.h"

#include <errno.h>
#include <stdatomic.h>
#include <unistd.h>

#include "common/random.h"

enum {
    ONE_VISIT_IN = 3,
    SHORTEST_MICROSECONDS = 50,
    DOUBLINGS = 6,
    /* This bounds what a start costs, at about 35 ms of sleep for each point. */
    DELAYED_VISITS = 200,
    FREE_REPEATS = 1000,
    /* To over three minutes, so that `stress` sees the record stand still. */
    SPIN_DOUBLINGS = 22,
};

static atomic_bool is_on;
static _Atomic uint64_t current_seed;
static atomic_uint visits[DELAY_POINT_COUNT];

void delays_start(uint64_t seed)
{
    current_seed = seed;
    for (size_t point = 0; point < DELAY_POINT_COUNT; point++)
        visits[point] = 0;
    is_on = true;
}

void delays_stop(void)
{
    is_on = false;
}

static void sleep_doubled(unsigned doublings)
{
    const int saved_errno = errno;
    usleep((useconds_t)SHORTEST_MICROSECONDS << doublings);
    errno = saved_errno;
}

void delay_at(enum delay_point point)
{
    const unsigned visit = is_on ? visits[point]++ : DELAYED_VISITS;
    if (visit >= DELAYED_VISITS)
        return;
    uint64_t state = (current_seed * DELAY_POINT_COUNT + point) * DELAYED_VISITS + visit;
    if (!random_below(&state, ONE_VISIT_IN))
        sleep_doubled((unsigned)random_below(&state, DOUBLINGS));
}

void delay_if_spinning(bool repeats_request)
{
    static _Thread_local unsigned repeats;
    repeats = repeats_request ? repeats + (repeats < FREE_REPEATS + SPIN_DOUBLINGS) : 0;
    if (repeats > FREE_REPEATS)
        sleep_doubled(repeats - FREE_REPEATS);
}
