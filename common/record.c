/* SPDX-License-Identifier: MIT */
#include "common/record.h"

#include <endian.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/utf8.h"

enum {
    /* Room that text leaves for the numbers after it. */
    TEXT_MARGIN_BYTES = 2048,
    GROUP_DIGITS = 8,
    GROUP_LIMIT = 100000000,
};

/*
 * Eight digits at once, a byte each, by halving the number three times within one word. It stores
 * all eight bytes, for which the trailer's room is enough.
 */
static inline void append_digits(struct fact *fact, uint64_t number, bool is_padded)
{
    const uint64_t fours = number / 10000 | number % 10000 << 32;
    const uint64_t hundreds = fours * 10486 >> 20 & UINT64_C(0x0000007f0000007f);
    const uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    const uint64_t tens = twos * 103 >> 10 & UINT64_C(0x000f000f000f000f);
    const uint64_t digits = tens | (twos - 10 * tens) << 8;
    const unsigned zeros =
        is_padded ? 0 : (unsigned)__builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
    const uint64_t text = htole64((digits | UINT64_C(0x3030303030303030)) >> 8 * zeros);
    memcpy(fact->line + fact->length, &text, sizeof text);
    fact->length += GROUP_DIGITS - zeros;
}

void fact_append_number(struct fact *fact, uint64_t number)
{
    if (number < 10) {
        fact->line[fact->length++] = (char)('0' + number);
        return;
    }
    if (number > INT64_MAX)
        number = INT64_MAX;
    const uint64_t upper = number / GROUP_LIMIT;
    if (upper >= GROUP_LIMIT)
        append_digits(fact, upper / GROUP_LIMIT, false);
    if (upper)
        append_digits(fact, upper % GROUP_LIMIT, upper >= GROUP_LIMIT);
    append_digits(fact, number % GROUP_LIMIT, upper != 0);
}

/* Returns the bytes of text consumed. */
static size_t append_character(struct fact *fact, const char *text)
{
    const unsigned char first = (unsigned char)*text;
    if (first >= ' ' && first <= '~' && first != '"' && first != '\\') {
        fact->line[fact->length++] = *text;
        return 1;
    }
    const size_t length = utf8_character_length(text);
    if (length == 0) {
        fact_append(fact, UTF8_REPLACEMENT);
        return 1;
    }
    if (first < ' ') {
        char escape[8];
        snprintf(escape, sizeof escape, "\\u%04x", first);
        fact_append(fact, first == '\n' ? "\\n" : escape);
        return 1;
    }
    if (first == '"' || first == '\\')
        fact_append(fact, "\\");
    memcpy(fact->line + fact->length, text, length);
    fact->length += length;
    return length;
}

void fact_append_text(struct fact *fact, const char *text)
{
    fact_append(fact, "\"");
    while (*text && fact->length < FACT_MAX_BYTES - TEXT_MARGIN_BYTES)
        text += append_character(fact, text);
    if (*text)
        fact->truncated = true;
    fact_append(fact, "\"");
}

void fact_numbers(struct fact *fact, const char *key, const uint64_t *numbers, size_t count)
{
    if (!fact_begin_member(fact, key, strlen("[]") + count * (FACT_LONGEST_NUMBER + 1)))
        return;
    fact_append(fact, "[");
    for (size_t i = 0; i < count; i++) {
        if (i)
            fact_append(fact, ",");
        fact_append_number(fact, numbers[i]);
    }
    fact_append(fact, "]");
}

/* Kept, so that a fact takes no system call. */
static _Thread_local struct {
    size_t length;
    char members[sizeof ",\"pid\":4294967295,\"tid\":4294967295"];
} writer;

static void forget_writer(void)
{
    writer.length = 0;
}

__attribute__((constructor)) static void forget_writer_at_fork(void)
{
    pthread_atfork(NULL, NULL, forget_writer);
}

static void append_trailer(struct record *record, struct fact *fact)
{
    if (!writer.length)
        writer.length =
            (size_t)snprintf(writer.members, sizeof writer.members, ",\"pid\":%u,\"tid\":%u",
                             (unsigned)getpid(), (unsigned)gettid());
    if (fact->truncated)
        fact_append(fact, ",\"truncated\":true");
    memcpy(fact->line + fact->length, writer.members, sizeof writer.members);
    fact->length += writer.length;
    fact_append(fact, ",\"seq\":");
    fact_append_number(fact, atomic_fetch_add(&record->sequence, 1));
    fact_append(fact, ",\"ns\":");
    fact_append_number(fact, clock_now_ns());
    fact_append(fact, "}\n");
}

bool record_write(struct record *record, struct fact *fact)
{
    if (record->space.fd < 0)
        return atomic_load(&record->write_errno) == 0;

    const int saved_errno = errno;
    append_trailer(record, fact);
    const int problem = record_space_put(&record->space, fact->line, fact->length);
    if (problem)
        atomic_store(&record->write_errno, problem);
    errno = saved_errno;
    return !problem;
}

bool record_open(struct record *record, const char *path)
{
    record_space_open(&record->space, path);
    atomic_init(&record->sequence, 0);
    atomic_init(&record->write_errno, record->space.fd < 0 ? errno : 0);
    return record->space.fd >= 0;
}

void record_close(struct record *record)
{
    record_space_close(&record->space);
}

static struct record environment_record = {.space.fd = -1};

static void open_environment_record(void)
{
    const int saved_errno = errno;
    const char *path = getenv(RECORD_PATH_VARIABLE);
    if (path && *path && !record_open(&environment_record, path))
        fprintf(stderr, "scratchcheck: cannot append to %s: %s\n", path, strerror(errno));
    errno = saved_errno;
}

struct record *record_from_environment(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_environment_record);
    return &environment_record;
}
