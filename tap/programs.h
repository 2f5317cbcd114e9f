/* SPDX-License-Identifier: MIT */
/* What the runtime has programmed into a queue for its scratch, as the firmware will read it. */
#ifndef TAP_PROGRAMS_H
#define TAP_PROGRAMS_H

#include "tap/queues.h"

/* Each writes a `queue-scratch` fact: for a queue that the calling thread has just created, */
void programs_record_initial(const struct queue *queue);
/* and ahead of the END of a request or a reclaim. */
void programs_follow_event(hsa_amd_tool_event_t event);
/* The calling thread calls the driver, and may have restarted the queue that it is answering. */
void programs_note_call(void);
/* The calling thread is about to take a queue off the hardware, or to put it back. */
void programs_record_suspension(bool begins);
/* Records every queue and every pool, if any has changed. Nothing else may be going on. */
void programs_take_census(void);

#endif
