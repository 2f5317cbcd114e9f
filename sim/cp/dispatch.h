/* SPDX-License-Identifier: MIT */
/* Runs one kernel's waves, a little at a time, so that they interleave with everything else. */
#ifndef SIM_CP_DISPATCH_H
#define SIM_CP_DISPATCH_H

#include "sim/cp/slots.h"

enum dispatch_state {
    DISPATCH_BUSY,
    DISPATCH_ASLEEP, /* every wave waits for something outside the dispatch */
    DISPATCH_DONE,
    DISPATCH_FAULTED,
};

struct dispatch;

/* `binding` is empty for a kernel without scratch. The kernel must outlive the dispatch. */
struct dispatch *dispatch_create(struct kernel *kernel, const struct binding *binding,
                                 const struct cu_mask *mask, bool cooperative);
/* Ends the waves that are left. */
void dispatch_destroy(struct dispatch *dispatch);

enum dispatch_state dispatch_step(struct dispatch *dispatch, struct wave_fault *fault);
/* Whether an injected fault has taken its scratch away. */
bool dispatch_lost_scratch(const struct dispatch *dispatch);
uint64_t dispatch_waves_launched(const struct dispatch *dispatch);
struct program_counters dispatch_counters(const struct dispatch *dispatch);

#endif
