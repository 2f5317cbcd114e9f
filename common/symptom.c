/* SPDX-License-Identifier: MIT */
#include "common/symptom.h"

/* Users' expectations and scripts hold these names, so none may change. */
static const struct {
    const char *name;
    enum layer layer;
} symptoms[SYMPTOM_COUNT] = {
    [SYMPTOM_UNREADABLE_RECORD] = {"unreadable-record", LAYER_SETUP},
    [SYMPTOM_RECORD_CUT_OFF] = {"record-cut-off", LAYER_SETUP},
    [SYMPTOM_INTERRUPTED] = {"interrupted", LAYER_SETUP},
    [SYMPTOM_HOST_OUT_OF_MEMORY] = {"host-out-of-memory", LAYER_SETUP},
    [SYMPTOM_HOST_LIMIT] = {"host-limit", LAYER_SETUP},
    [SYMPTOM_DEVICE_OUT_OF_MEMORY] = {"device-out-of-memory", LAYER_SETUP},
    [SYMPTOM_UNSUPPORTED] = {"unsupported", LAYER_SETUP},
    [SYMPTOM_WORKER_BROKEN] = {"worker-broken", LAYER_SETUP},
    [SYMPTOM_TAP_NOT_LOADED] = {"tap-not-loaded", LAYER_SETUP},
    [SYMPTOM_MISSING_EVIDENCE] = {"missing-evidence", LAYER_SETUP},
    [SYMPTOM_STATE_NOT_REACHED] = {"state-not-reached", LAYER_SETUP},

    [SYMPTOM_WRONG_DATA] = {"wrong-data", LAYER_DATA},
    [SYMPTOM_LEFTOVER_DATA] = {"leftover-data", LAYER_DATA},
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
    [SYMPTOM_WRONG_EVENT_FLAGS] = {"wrong-event-flags", LAYER_INVARIANT},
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
    [SYMPTOM_CACHE_MISSED] = {"cache-missed", LAYER_POLICY},
    [SYMPTOM_CACHE_NOT_TRIMMED] = {"cache-not-trimmed", LAYER_POLICY},
    [SYMPTOM_STALLED] = {"stalled", LAYER_POLICY},

    [SYMPTOM_PIN_CHANGED] = {"pin-changed", LAYER_EXPECTATION},
    [SYMPTOM_UNEXPECTED_PASS] = {"unexpected-pass", LAYER_EXPECTATION},

    [SYMPTOM_SCRATCH_LEAKED] = {"scratch-leaked", LAYER_INVARIANT},
    [SYMPTOM_POOL_NOT_RESERVED] = {"pool-not-reserved", LAYER_INVARIANT},
    [SYMPTOM_BINDING_NOT_CLEARED] = {"binding-not-cleared", LAYER_INVARIANT},
    [SYMPTOM_WRONG_WAVE_COUNT] = {"wrong-wave-count", LAYER_INVARIANT},
    [SYMPTOM_RECLAIM_WITHOUT_SUSPEND] = {"reclaim-without-suspend", LAYER_INVARIANT},
    [SYMPTOM_WRONG_CUTOFF] = {"wrong-cutoff", LAYER_INVARIANT},
    [SYMPTOM_WRONG_POOL] = {"wrong-pool", LAYER_POLICY},
    [SYMPTOM_WRONG_BLOCK] = {"wrong-block", LAYER_POLICY},
    [SYMPTOM_TRIM_FORGOTTEN] = {"trim-forgotten", LAYER_POLICY},
    [SYMPTOM_LOCK_NOT_HELD] = {"lock-not-held", LAYER_POLICY},
    [SYMPTOM_WRONG_SEARCH] = {"wrong-search", LAYER_POLICY},
    [SYMPTOM_QUEUE_NOT_STOPPED] = {"queue-not-stopped", LAYER_INVARIANT},
    [SYMPTOM_RESTARTED_EARLY] = {"restarted-early", LAYER_INVARIANT},

    [SYMPTOM_COPY_CORRUPTED] = {"copy-corrupted", LAYER_DATA},
    [SYMPTOM_FREE_MEMORY_OVERSTATED] = {"free-memory-overstated", LAYER_INVARIANT},
    [SYMPTOM_OVERALLOCATION_GRANTED] = {"overallocation-granted", LAYER_INVARIANT},

    [SYMPTOM_WAVE_SIZE_TOO_SMALL] = {"wave-size-too-small", LAYER_INVARIANT},
    [SYMPTOM_WAVE_SIZE_MISMATCH] = {"wave-size-mismatch", LAYER_INVARIANT},
    [SYMPTOM_DESCRIPTOR_MISMATCH] = {"descriptor-mismatch", LAYER_INVARIANT},
    [SYMPTOM_BINDING_UNMAPPED] = {"binding-unmapped", LAYER_INVARIANT},
    [SYMPTOM_UNEVEN_WAVE_COUNT] = {"uneven-wave-count", LAYER_INVARIANT},
    [SYMPTOM_TOO_FEW_SLOTS] = {"too-few-slots", LAYER_INVARIANT},
    [SYMPTOM_COOPERATIVE_SHORTFALL] = {"cooperative-shortfall", LAYER_INVARIANT},
    [SYMPTOM_FENCE_WEAKENED] = {"fence-weakened", LAYER_INVARIANT},
    [SYMPTOM_BINDINGS_OVERLAP] = {"bindings-overlap", LAYER_INVARIANT},
    [SYMPTOM_RELEASED_IN_USE] = {"released-in-use", LAYER_INVARIANT},
    [SYMPTOM_REQUEST_LIVELOCK] = {"request-livelock", LAYER_INVARIANT},
    [SYMPTOM_REQUEST_UNANSWERED] = {"request-unanswered", LAYER_INVARIANT},
    [SYMPTOM_OUTSIDE_SLOT] = {"outside-slot", LAYER_INVARIANT},

    [SYMPTOM_DEVICE_MEMORY_GROWS] = {"device-memory-grows", LAYER_INVARIANT},
    [SYMPTOM_HOST_MEMORY_GROWS] = {"host-memory-grows", LAYER_INVARIANT},
    [SYMPTOM_REQUEST_TIME_GROWS] = {"request-time-grows", LAYER_INVARIANT},
};

const char *symptom_name(enum symptom symptom)
{
    return symptoms[symptom].name;
}

enum layer symptom_layer(enum symptom symptom)
{
    return symptoms[symptom].layer;
}

const char *layer_name(enum layer layer)
{
    static const char *const names[LAYER_COUNT] = {
        [LAYER_SETUP] = "setup",
        [LAYER_DATA] = "data",
        [LAYER_INVARIANT] = "invariant",
        [LAYER_POLICY] = "policy",
        [LAYER_EXPECTATION] = "expectation",
    };
    return names[layer];
}
