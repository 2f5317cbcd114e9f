/* SPDX-License-Identifier: MIT */
/*
 * Holds threads up where they pass through the tap, mostly in the middle of the runtime's critical
 * sections, so that a race shows in seconds. The same seed delays the same visits of each point.
 */
#ifndef TAP_DELAYS_H
#define TAP_DELAYS_H

#include <stdbool.h>
#include <stdint.h>

#include "tap/api.h"

enum delay_point {
    DELAY_EVENT, /* one for each kind */
    DELAY_MAP = DELAY_EVENT + SCRATCH_EVENT_KINDS,
    DELAY_UNMAP,
    DELAY_QUEUE_CHANGE,
    DELAY_POINT_COUNT,
};

void delays_start(uint64_t seed);
void delays_stop(void);
void delay_at(enum delay_point point);

/*
 * A runtime that spins on a packet writes hundreds of megabytes of facts a second. So once it has
 * long done nothing but repeat requests, each waits twice as long as the one before.
 */
void delay_if_spinning(bool repeats_request);

#endif
