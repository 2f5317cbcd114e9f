/* SPDX-License-Identifier: MIT */
/*
 * Times dispatches. The firmware stamps begin and end into a packet's completion signal, so the tap
 * puts in a signal of its own, and completes the program's when that one fires.
 */
#ifndef TAP_TIMING_H
#define TAP_TIMING_H

#include "tap/queues.h"

void timing_wrap(struct api *wrappers);
/* `completion` is the field of a packet whose doorbell has not been passed on yet. */
void timing_watch(const struct queue *queue, uint64_t index, hsa_signal_t *completion);
/*
 * A program that has seen a later packet complete may read, reset or destroy a dispatch's signal
 * while the tap still owes it the completion, even on the thread that would deliver that. This
 * pays it first.
 */
void timing_before_access(hsa_signal_t signal);
/* Records the dispatches that have ended but whose handlers have not run yet. */
void timing_flush(void);
/* At shut-down, which takes the signals and handlers with it. */
void timing_forget(void);

#endif
