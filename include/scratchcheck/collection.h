/* SPDX-License-Identifier: MIT */
/*
 * Lets a program choose for which dispatches `scratchcheck trace --dispatches` collects times and
 * counters. It is C and C++, needs no library but libdl, and does nothing in a program that is not
 * traced. A dispatch keeps what was in force when it was submitted, so a change loses nothing that
 * is in flight. Scratch events are recorded throughout.
 */
#ifndef SCRATCHCHECK_COLLECTION_H
#define SCRATCHCHECK_COLLECTION_H

#include <dlfcn.h>
#include <string.h>

enum scratchcheck_collection_status {
    SCRATCHCHECK_OK,
    SCRATCHCHECK_NOT_TRACED,      /* or traced with neither --dispatches nor --counters */
    SCRATCHCHECK_UNKNOWN_COUNTER, /* nothing has changed */
};

typedef enum scratchcheck_collection_status scratchcheck_collection_control(const char *counters);

static inline enum scratchcheck_collection_status scratchcheck_collection_set(const char *counters)
{
    scratchcheck_collection_control *control = NULL;
    void *program = dlopen(NULL, RTLD_LAZY);
    if (program) {
        void *symbol = dlsym(program, "scratchcheck_tap_collect");
        memcpy((void *)&control, (const void *)&symbol, sizeof control);
        dlclose(program);
    }
    return control ? control(counters) : SCRATCHCHECK_NOT_TRACED;
}

/* `counters` is "waves", "valu-instructions", both with a comma between, or "" for times alone. */
static inline enum scratchcheck_collection_status
scratchcheck_collection_start(const char *counters)
{
    return scratchcheck_collection_set(counters ? counters : "");
}

static inline enum scratchcheck_collection_status scratchcheck_collection_stop(void)
{
    return scratchcheck_collection_set(NULL);
}

#endif
