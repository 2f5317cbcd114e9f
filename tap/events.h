/* SPDX-License-Identifier: MIT */
/* ROCr's scratch events, and the calls of a program that can race with them. */
#ifndef TAP_EVENTS_H
#define TAP_EVENTS_H

#include "common/tap_interface.h"
#include "tap/api.h"

/* Takes over the handlers, and goes on calling those that were there. */
void events_subscribe(hsa_amd_tool_event handlers[SCRATCH_EVENT_KINDS]);
/* END is sent after the queue restarts, so a program can get to its exit first. */
void events_await_request_end(void);
uint64_t events_begun(enum tap_activity activity);
void events_wrap(struct api *wrappers);

#endif
