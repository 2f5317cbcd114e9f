/* SPDX-License-Identifier: MIT */
#include "sim/base/report.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/record.h"

enum {
    EXIT_BROKEN = 99
};

static const char *const symptoms[] = {
    [VIOLATION_WAVE_SIZE_TOO_SMALL] = "wave-size-too-small",
    [VIOLATION_WAVE_SIZE_MISMATCH] = "wave-size-mismatch",
    [VIOLATION_DESCRIPTOR_MISMATCH] = "descriptor-mismatch",
    [VIOLATION_BINDING_UNMAPPED] = "binding-unmapped",
    [VIOLATION_UNEVEN_WAVE_COUNT] = "uneven-wave-count",
    [VIOLATION_TOO_FEW_SLOTS] = "too-few-slots",
    [VIOLATION_COOPERATIVE_SHORTFALL] = "cooperative-shortfall",
    [VIOLATION_BINDINGS_OVERLAP] = "bindings-overlap",
    [VIOLATION_RELEASED_IN_USE] = "released-in-use",
    [VIOLATION_REQUEST_LIVELOCK] = "request-livelock",
    [VIOLATION_REQUEST_UNANSWERED] = "request-unanswered",
    [VIOLATION_OUTSIDE_SLOT] = "outside-slot",
    [VIOLATION_MEMORY_FAULT] = "memory-fault",
};

static void print(struct error *text, const char *kind, const char *format, va_list arguments)
{
    vsnprintf(text->message, sizeof text->message, format, arguments);
    dprintf(STDERR_FILENO, "scratchcheck: simulated GPU: %s: %s\n", kind, text->message);
}

static void write_violation(struct packet_id packet, enum violation violation, bool fatal,
                            const char *format, va_list arguments)
{
    struct error text;
    print(&text, symptoms[violation], format, arguments);
    struct fact fact;
    fact_begin(&fact, "violation");
    fact_text(&fact, "symptom", symptoms[violation]);
    fact_text(&fact, "message", text.message);
    fact_number(&fact, "address", packet.queue);
    fact_number(&fact, "index", packet.index);
    fact_flag(&fact, "fatal", fatal);
    record_write(record_from_environment(), &fact);
}

static void write_unsupported(const char *format, va_list arguments)
{
    struct error text;
    print(&text, "cannot simulate", format, arguments);
    struct fact fact;
    fact_begin(&fact, "unsupported");
    fact_text(&fact, "message", text.message);
    record_write(record_from_environment(), &fact);
}

void report_violation(struct packet_id packet, enum violation violation, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_violation(packet, violation, false, format, arguments);
    va_end(arguments);
}

void report_fatal_violation(struct packet_id packet, enum violation violation, const char *format,
                            ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_violation(packet, violation, true, format, arguments);
    va_end(arguments);
    abort();
}

void report_unsupported(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_unsupported(format, arguments);
    va_end(arguments);
}

void report_broken(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_unsupported(format, arguments);
    va_end(arguments);
    _exit(EXIT_BROKEN);
}

void report_broken_kernel(const char *message)
{
    report_unsupported("%s", message);
    report_note("`scratchcheck trace --skip-kernels` shows scratch use without executing kernels");
    _exit(EXIT_BROKEN);
}

void report_note(const char *format, ...)
{
    struct error text;
    va_list arguments;
    va_start(arguments, format);
    print(&text, "note", format, arguments);
    va_end(arguments);
}

void *require_memory(void *allocation)
{
    if (!allocation)
        report_broken("the host is out of memory");
    return allocation;
}
