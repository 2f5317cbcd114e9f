/* SPDX-License-Identifier: MIT */
#include "worker/facts.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/worker_protocol.h"

static _Thread_local const struct plan_step *current_step;

void facts_enter_step(const struct plan_step *step)
{
    current_step = step;
}

void facts_begin(struct fact *fact, const char *kind)
{
    fact_begin(fact, kind);
    if (current_step) {
        fact_number(fact, "step", current_step->number);
        fact_number(fact, "line", current_step->line);
    }
}

void facts_write(struct fact *fact)
{
    struct record *record = record_from_environment();
    if (record_write(record, fact))
        return;
    fprintf(stderr, "scratchcheck-worker: cannot write the record: %s\n",
            strerror(record->write_errno));
    _exit(WORKER_BROKEN);
}

void facts_check_failed(const struct failed_check *check)
{
    struct fact fact;
    facts_begin(&fact, "check-failed");
    fact_text(&fact, "layer", layer_name(symptom_layer(check->symptom)));
    fact_text(&fact, "symptom", symptom_name(check->symptom));
    fact_text(&fact, "message", check->message);
    fact_text(&fact, "expected", check->expected);
    fact_text(&fact, "observed", check->observed);
    facts_write(&fact);
}

static void write_activity(enum worker_activity activity, const char *edge)
{
    static const char *const names[ACTIVITY_COUNT] = WORKER_ACTIVITY_NAMES;
    struct fact fact;
    facts_begin(&fact, "activity");
    fact_text(&fact, "name", names[activity]);
    fact_text(&fact, "edge", edge);
    facts_write(&fact);
}

void facts_activity_start(enum worker_activity activity)
{
    write_activity(activity, "start");
}

void facts_activity_end(enum worker_activity activity)
{
    write_activity(activity, "end");
}

void facts_state_missed(const char *format, ...)
{
    struct error reason;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason.message, sizeof reason.message, format, arguments);
    va_end(arguments);

    struct fact fact;
    facts_begin(&fact, "state-missed");
    fact_text(&fact, "reason", reason.message);
    facts_write(&fact);
}

static void begin_failed_call(struct fact *fact, const char *call, unsigned status,
                              const char *message, bool expected)
{
    facts_begin(fact, "call-failed");
    fact_flag(fact, "expected", expected || (current_step && current_step->may_fail));
    fact_text(fact, "call", call);
    fact_number(fact, "status", status);
    fact_text(fact, "message", message);
}

void facts_wanted_failure(const char *call, hsa_status_t status)
{
    struct fact fact;
    begin_failed_call(&fact, call, status, hsa_status_text(status), true);
    facts_write(&fact);
}

static _Noreturn void leave_after(struct fact *fact, enum worker_exit code)
{
    facts_write(fact);
    _exit((int)code);
}

static _Noreturn void leave_with_reason(const char *kind, enum worker_exit code, const char *format,
                                        va_list arguments)
{
    struct error reason;
    vsnprintf(reason.message, sizeof reason.message, format, arguments);
    if (record_from_environment()->space.fd < 0)
        fprintf(stderr, "scratchcheck-worker: %s\n", reason.message);

    struct fact fact;
    facts_begin(&fact, kind);
    fact_text(&fact, "reason", reason.message);
    leave_after(&fact, code);
}

void worker_skip(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    leave_with_reason("skip", WORKER_SKIPPED, format, arguments);
}

void worker_lacks(const char *feature)
{
    worker_broken("the runtime does not offer %s", feature);
}

void worker_broken(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    leave_with_reason("broken", WORKER_BROKEN, format, arguments);
}

void require_hip(const char *call, hipError_t status)
{
    if (status == HIP_OK)
        return;
    struct fact fact;
    begin_failed_call(&fact, call, status, hip.hipGetErrorName(status), false);
    leave_after(&fact, WORKER_CALL_FAILED);
}

void require_hsa(const char *call, hsa_status_t status)
{
    if (status == HSA_STATUS_SUCCESS)
        return;
    struct fact fact;
    begin_failed_call(&fact, call, status, hsa_status_text(status), false);
    leave_after(&fact, WORKER_CALL_FAILED);
}

void require_launch(const char *call, hipError_t status, uint64_t launch)
{
    if (status == HIP_OK)
        return;
    struct fact fact;
    begin_failed_call(&fact, call, status, hip.hipGetErrorName(status), false);
    fact_number(&fact, "launch", launch);
    leave_after(&fact, WORKER_CALL_FAILED);
}
