/* SPDX-License-Identifier: MIT */
/* The calls that make and destroy queues, and the errors and progress of those in between. */
#ifndef TAP_LIFETIME_H
#define TAP_LIFETIME_H

#include "tap/api.h"

void lifetime_wrap(struct api *wrappers);
/* Called around each change of an async limit. */
void lifetime_limit_change_begins(void);
void lifetime_limit_change_ended(void);
/* The calling thread begins to give back that queue's scratch. */
void lifetime_note_free(const hsa_queue_t *handle);
/* At exit: how far each queue has come. */
void lifetime_record_progress(void);

#endif
