/* SPDX-License-Identifier: MIT */
/*
 * Writes facts to a record, one JSON line each. Several threads and processes can share a file, and
 * a crash loses nothing. It needs only libc and leaves errno alone, because it runs inside other
 * people's programs.
 */
#ifndef COMMON_RECORD_H
#define COMMON_RECORD_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "common/inline.h"
#include "common/record_space.h"

#define RECORD_FORMAT 1
/* How every line starts. */
#define FACT_OPENING "{\"fact\":\""
/* Names the file that the worker, the tap and the simulator append to. */
#define RECORD_PATH_VARIABLE "SCRATCHCHECK_RECORD"

enum {
    FACT_MAX_BYTES = 16384,
    /* Room that is kept for what record_write() adds. */
    FACT_TRAILER_BYTES = 160,
    FACT_LONGEST_NUMBER = 20,
};

struct record {
    struct record_space space;     /* with a negative `fd`, facts are discarded */
    atomic_uint_fast64_t sequence; /* counts this writer's facts */
    atomic_int write_errno;        /* why a fact was lost, or 0 */
};

struct fact {
    size_t length;
    bool truncated;
    char line[FACT_MAX_BYTES];
};

/* Creates the file if need be. On failure errno says why. */
bool record_open(struct record *record, const char *path);
void record_close(struct record *record);
/* The record that RECORD_PATH_VARIABLE names. It discards facts if the variable is unset. */
struct record *record_from_environment(void);

/* For the functions below, which are inline so that a key costs a store or two. */
void fact_append_text(struct fact *fact, const char *text);
void fact_append_number(struct fact *fact, uint64_t number);

static ALWAYS_INLINE void fact_append(struct fact *fact, const char *bytes)
{
    const size_t length = strlen(bytes);
    memcpy(fact->line + fact->length, bytes, length);
    fact->length += length;
}

/* Starts a member, if a value of that many bytes still fits behind it. */
static ALWAYS_INLINE bool fact_begin_member(struct fact *fact, const char *key, size_t value_bytes)
{
    if (fact->length + strlen(key) + strlen(",\"\":") + value_bytes >
        FACT_MAX_BYTES - FACT_TRAILER_BYTES) {
        fact->truncated = true;
        return false;
    }
    fact_append(fact, ",\"");
    fact_append(fact, key);
    fact_append(fact, "\":");
    return true;
}

static ALWAYS_INLINE void fact_begin(struct fact *fact, const char *kind)
{
    fact->length = 0;
    fact->truncated = false;
    fact_append(fact, FACT_OPENING);
    fact_append(fact, kind);
    fact_append(fact, "\"");
}

/* Invalid UTF-8 is replaced. Text that does not fit is cut, and the fact gets "truncated". */
static ALWAYS_INLINE void fact_text(struct fact *fact, const char *key, const char *text)
{
    if (fact_begin_member(fact, key, strlen("\"\"")))
        fact_append_text(fact, text);
}

/* Readers hold integers in 63 bits, so larger values are written as INT64_MAX. */
static ALWAYS_INLINE void fact_number(struct fact *fact, const char *key, uint64_t number)
{
    if (fact_begin_member(fact, key, FACT_LONGEST_NUMBER))
        fact_append_number(fact, number);
}

static ALWAYS_INLINE void fact_flag(struct fact *fact, const char *key, bool flag)
{
    if (fact_begin_member(fact, key, strlen("false")))
        fact_append(fact, flag ? "true" : "false");
}

void fact_numbers(struct fact *fact, const char *key, const uint64_t *numbers, size_t count);
/* Adds process, thread, sequence number and time. Returns false if the fact was lost. */
bool record_write(struct record *record, struct fact *fact);

#endif
