/* SPDX-License-Identifier: MIT */
/* Which queues the driver has on the hardware, by what the runtime asked of it. */
#ifndef TAP_RESIDENCE_H
#define TAP_RESIDENCE_H

#include <stdbool.h>
#include <stdint.h>

/* `id` is the driver's. */
void residence_note_created(uint32_t id, uint64_t ring);
void residence_note_running(uint32_t id, bool is_running);

/* A number that no other queue has, if one with that ring is known to be running; else 0. */
uint64_t residence_of(const void *ring);

#endif
