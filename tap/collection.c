/* SPDX-License-Identifier: MIT */
#include "tap/collection.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "common/tap_interface.h"
#include "include/scratchcheck/collection.h"
#include "tap/api.h"

static const char *const counter_names[] = {COUNTER_WAVES, COUNTER_VALU_INSTRUCTIONS};
/* Indexed by a bit per counter. */
static const char *const counter_sets[] = {
    "",
    COUNTER_WAVES,
    COUNTER_VALU_INSTRUCTIONS,
    (COUNTER_WAVES "," COUNTER_VALU_INSTRUCTIONS),
};

static bool enabled;
static _Atomic(const char *) current;

/* 0 if there is no such counter. */
static unsigned counter_bit(const char *name, size_t length)
{
    for (unsigned i = 0; i < sizeof counter_names / sizeof *counter_names; i++) {
        if (strlen(counter_names[i]) == length && strncmp(counter_names[i], name, length) == 0)
            return 1U << i;
    }
    return 0;
}

/* NULL if a name is unknown. */
static const char *parse_counters(const char *names)
{
    unsigned set = 0;
    while (names && *(names += strspn(names, ", "))) {
        const size_t length = strcspn(names, ", ");
        const unsigned bit = counter_bit(names, length);
        if (!bit)
            return NULL;
        set |= bit;
        names += length;
    }
    return counter_sets[set];
}

static void read_environment(void)
{
    const char *dispatches = getenv(TAP_DISPATCHES_VARIABLE);
    enabled = dispatches && strcmp(dispatches, "1") == 0;
    if (enabled)
        atomic_store(&current, parse_counters(getenv(TAP_COUNTERS_VARIABLE)));
}

bool collection_is_enabled(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_environment);
    return enabled;
}

const char *collection_counters(void)
{
    return atomic_load(&current);
}

EXPORTED scratchcheck_collection_control scratchcheck_tap_collect;

enum scratchcheck_collection_status scratchcheck_tap_collect(const char *counters)
{
    if (!collection_is_enabled())
        return SCRATCHCHECK_NOT_TRACED;
    const char *set = counters ? parse_counters(counters) : NULL;
    if (counters && !set)
        return SCRATCHCHECK_UNKNOWN_COUNTER;
    atomic_store(&current, set);
    return SCRATCHCHECK_OK;
}
