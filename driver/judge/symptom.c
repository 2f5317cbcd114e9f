/* SPDX-License-Identifier: MIT */
#include "driver/judge/symptom.h"

#include "common/suggest.h"
#include "driver/base/document.h"
#include "driver/base/memory.h"

/* Users' expectations and scripts hold these names, so none may change. */
static const struct {
    const char *name;
    enum layer layer;
} symptoms[] = {
    [SYMPTOM_UNREADABLE_RECORD] = {"unreadable-record", LAYER_SETUP},
    [SYMPTOM_RECORD_CUT_OFF] = {"record-cut-off", LAYER_SETUP},
    [SYMPTOM_INTERRUPTED] = {"interrupted", LAYER_SETUP},
    [SYMPTOM_HOST_OUT_OF_MEMORY] = {"host-out-of-memory", LAYER_SETUP},
    [SYMPTOM_DEVICE_OUT_OF_MEMORY] = {"device-out-of-memory", LAYER_SETUP},
    [SYMPTOM_UNSUPPORTED] = {"unsupported", LAYER_SETUP},
    [SYMPTOM_WORKER_BROKEN] = {"worker-broken", LAYER_SETUP},
    [SYMPTOM_TAP_NOT_LOADED] = {"tap-not-loaded", LAYER_SETUP},
    [SYMPTOM_MISSING_EVIDENCE] = {"missing-evidence", LAYER_SETUP},

    [SYMPTOM_WRONG_DATA] = {"wrong-data", LAYER_DATA},
    [SYMPTOM_LANE_NOT_RUN] = {"lane-not-run", LAYER_DATA},
    [SYMPTOM_LANE_RAN_TWICE] = {"lane-ran-twice", LAYER_DATA},

    [SYMPTOM_HANG] = {"hang", LAYER_INVARIANT},
    [SYMPTOM_HANG_AFTER_REFUSAL] = {"hang-after-refusal", LAYER_INVARIANT},
    [SYMPTOM_CRASH] = {"crash", LAYER_INVARIANT},
    [SYMPTOM_CRASH_AT_EXIT] = {"crash-at-exit", LAYER_INVARIANT},
    [SYMPTOM_ABORT] = {"abort", LAYER_INVARIANT},
    [SYMPTOM_ASSERTION] = {"assertion", LAYER_INVARIANT},
    [SYMPTOM_MEMORY_FAULT] = {"memory-fault", LAYER_INVARIANT},
    [SYMPTOM_QUEUE_ERROR] = {"queue-error", LAYER_INVARIANT},
    [SYMPTOM_CALL_FAILED] = {"call-failed", LAYER_INVARIANT},
    [SYMPTOM_UNSETTLED] = {"unsettled", LAYER_INVARIANT},
    [SYMPTOM_UNEXPECTED_REFUSAL] = {"unexpected-refusal", LAYER_INVARIANT},
    [SYMPTOM_REFUSED_INSTEAD_OF_WAITING] = {"refused-instead-of-waiting", LAYER_INVARIANT},
    [SYMPTOM_FRAME_SHORTENED] = {"frame-shortened", LAYER_INVARIANT},
    [SYMPTOM_UNPAIRED_EVENT] = {"unpaired-event", LAYER_INVARIANT},
    [SYMPTOM_CROSSED_EVENTS] = {"crossed-events", LAYER_INVARIANT},
    [SYMPTOM_OVERLAPPING_ALLOCATIONS] = {"overlapping-allocations", LAYER_INVARIANT},
    [SYMPTOM_STRAY_ALLOCATION] = {"stray-allocation", LAYER_INVARIANT},
    [SYMPTOM_NEEDLESS_ALLOCATION] = {"needless-allocation", LAYER_INVARIANT},
    [SYMPTOM_MISSING_ALLOCATION] = {"missing-allocation", LAYER_INVARIANT},
    [SYMPTOM_UNDERSIZED_ALLOCATION] = {"undersized-allocation", LAYER_INVARIANT},
    [SYMPTOM_COOPERATIVE_REDUCED] = {"cooperative-reduced", LAYER_INVARIANT},
    [SYMPTOM_USE_ONCE_NOT_RETURNED] = {"use-once-not-returned", LAYER_INVARIANT},
    [SYMPTOM_FREE_WITHOUT_ALLOCATION] = {"free-without-allocation", LAYER_INVARIANT},
    [SYMPTOM_MEMORY_GROWTH] = {"memory-growth", LAYER_INVARIANT},

    [SYMPTOM_WRONG_PATH] = {"wrong-path", LAYER_POLICY},
    [SYMPTOM_WRONG_SIZE] = {"wrong-size", LAYER_POLICY},
    [SYMPTOM_WRONG_SLOTS] = {"wrong-slots", LAYER_POLICY},
    [SYMPTOM_WRONG_STRIDE] = {"wrong-stride", LAYER_POLICY},
    [SYMPTOM_WRONG_DISPATCH_ID] = {"wrong-dispatch-id", LAYER_POLICY},
    [SYMPTOM_WRONG_ASYNC_LIMIT] = {"wrong-async-limit", LAYER_POLICY},
    [SYMPTOM_MISSING_EVENTS] = {"missing-events", LAYER_POLICY},
    [SYMPTOM_MISSING_FREE] = {"missing-free", LAYER_POLICY},
    [SYMPTOM_UNEXPECTED_FREE] = {"unexpected-free", LAYER_POLICY},
    [SYMPTOM_MISSING_RECLAIM] = {"missing-reclaim", LAYER_POLICY},
    [SYMPTOM_UNEXPECTED_RECLAIM] = {"unexpected-reclaim", LAYER_POLICY},
    [SYMPTOM_PATH_NOT_REACHED] = {"path-not-reached", LAYER_POLICY},
    [SYMPTOM_TOO_MANY_ALLOCATIONS] = {"too-many-allocations", LAYER_POLICY},
    [SYMPTOM_TOO_FEW_RECLAIMS] = {"too-few-reclaims", LAYER_POLICY},
    [SYMPTOM_STALLED] = {"stalled", LAYER_POLICY},

    [SYMPTOM_PIN_CHANGED] = {"pin-changed", LAYER_EXPECTATION},
    [SYMPTOM_UNEXPECTED_PASS] = {"unexpected-pass", LAYER_EXPECTATION},

    /* The worker and the simulator write these into the record. A test holds them to this list. */
    [SYMPTOM_COUNT] = {"copy-corrupted", LAYER_DATA},
    {"wave-size-too-small", LAYER_INVARIANT},
    {"wave-size-mismatch", LAYER_INVARIANT},
    {"descriptor-mismatch", LAYER_INVARIANT},
    {"binding-unmapped", LAYER_INVARIANT},
    {"uneven-wave-count", LAYER_INVARIANT},
    {"too-few-slots", LAYER_INVARIANT},
    {"cooperative-shortfall", LAYER_INVARIANT},
    {"bindings-overlap", LAYER_INVARIANT},
    {"released-in-use", LAYER_INVARIANT},
    {"request-livelock", LAYER_INVARIANT},
    {"request-unanswered", LAYER_INVARIANT},
    {"outside-slot", LAYER_INVARIANT},
    {"free-memory-overstated", LAYER_INVARIANT},
    {"overallocation-granted", LAYER_INVARIANT},
};

const char *symptom_name(enum symptom symptom)
{
    return symptoms[symptom].name;
}

enum layer symptom_layer(enum symptom symptom)
{
    return symptoms[symptom].layer;
}

const char *symptom_find(const char *name, enum layer *layer, struct error *error)
{
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(symptoms); i++) {
        *layer = symptoms[i].layer;
        if (name_equals(name, symptoms[i].name))
            return symptoms[i].name;
        suggestion_offer(&suggestion, symptoms[i].name);
    }
    error_set(error, "no symptom is called '%s'", name);
    suggestion_append(&suggestion, error);
    return NULL;
}
