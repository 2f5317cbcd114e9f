/* SPDX-License-Identifier: MIT */
/*
 * Finds where a record proves that a bug has corrupted the runtime's own state. Each function gives
 * the line of the first such proof, or NO_DAMAGE.
 */
#ifndef DRIVER_EXPECTED_DAMAGE_H
#define DRIVER_EXPECTED_DAMAGE_H

#include "driver/timeline/timeline.h"

#define NO_DAMAGE UINT32_MAX

/* One use-once grant has both a FREE inside a reclaim and the FREE of its return. */
uint32_t damage_released_twice(const struct timeline *timeline);
/* A reclaim, and another thread's operation on the same queue, were open together. */
uint32_t damage_reclaim_overlapped(const struct timeline *timeline);
/* An operation left the use-once bit unchanged, while the queue's profiling was being set. */
uint32_t damage_use_once_bit_undone(const struct timeline *timeline);
/* The async limit of a GPU was changing when, or after, one of its queues was destroyed. */
uint32_t damage_limit_after_destruction(const struct timeline *timeline);
/* A queue was restarted with scratch at address 0. */
uint32_t damage_binding_at_zero(const struct timeline *timeline);
/* The simulated firmware lags from the start, so a request can be sized from any packet. */
uint32_t damage_read_index_lags(const struct timeline *timeline);
/* A request was granted no bytes. */
uint32_t damage_empty_grant(const struct timeline *timeline);

#endif
