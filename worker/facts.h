/* SPDX-License-Identifier: MIT */
/* Writes the worker's facts, among them those that end it early. */
#ifndef WORKER_FACTS_H
#define WORKER_FACTS_H

#include "common/record.h"
#include "common/symptom.h"
#include "common/worker_protocol.h"
#include "driver/case/plan.h"
#include "driver/gpu/hip.h"
#include "driver/gpu/hsa.h"

/* The step that this thread's facts belong to from now on. May be NULL. */
void facts_enter_step(const struct plan_step *step);
/* Like fact_begin, with the step's number and line. */
void facts_begin(struct fact *fact, const char *kind);
/* A fact that cannot be written ends the worker as broken. */
void facts_write(struct fact *fact);

/* Something that the worker can tell is wrong without the judge. The plan goes on. */
struct failed_check {
    enum symptom symptom;
    const char *message;
    const char *expected;
    const char *observed;
};

void facts_check_failed(const struct failed_check *check);
/* A step did not get to the state that it is for. The plan goes on. */
void facts_state_missed(const char *format, ...) PRINTF_LIKE(1);
/* A call that failed because the case meant it to. */
void facts_wanted_failure(const char *call, hsa_status_t status);

void facts_activity_start(enum worker_activity activity);
void facts_activity_end(enum worker_activity activity);

/* These leave at once, with no exit handlers: other threads may be inside the runtime. */
_Noreturn void worker_broken(const char *format, ...) PRINTF_LIKE(1);
/* Only for a need of the case that this GPU is not meant to meet. */
_Noreturn void worker_skip(const char *format, ...) PRINTF_LIKE(1);
/* For a part of ROCm that every release has. */
_Noreturn void worker_lacks(const char *feature);

/* Each ends the worker unless the call succeeded. */
void require_hip(const char *call, hipError_t status);
void require_hsa(const char *call, hsa_status_t status);
void require_launch(const char *call, hipError_t status, uint64_t launch);

#define REQUIRE_HIP(function, ...) require_hip(#function, hip.function(__VA_ARGS__))
#define REQUIRE_HSA(function, ...) require_hsa(#function, hsa.function(__VA_ARGS__))

#endif
