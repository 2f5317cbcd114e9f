/* SPDX-License-Identifier: MIT */
/*
 * Each GPU's scratch pool, as the kernel driver sees it: a range of addresses, and the blocks of
 * memory that ROCr maps into it. The tap stands in for libc's ioctl() to watch that.
 */
#ifndef TAP_POOLS_H
#define TAP_POOLS_H

#include "common/record.h"
#include "tap/api.h"

/* The runtime makes the pools before it loads its tools. This records them. */
void pools_begin(struct api *wrappers);
/* The runtime shuts down: from here on only what is left in the end is recorded. */
void pools_stop_recording(void);
/* Whether the calling thread is answering a request, which is what its mappings are then for. */
void pools_note_request(bool is_open);
/* What the driver last told the calling thread is free, if it has asked since it forgot. */
void pools_forget_available(void);
void pools_add_available(struct fact *fact);
/* Rises with each change to any pool. */
uint64_t pools_change_count(void);
/* Writes a `census` fact for each pool. */
void pools_record_census(void);

#endif
