/* SPDX-License-Identifier: MIT */
/*
 * The host memory behind a buffer that serves as scratch. A page is poisoned when a wave first
 * reaches it, so a ring of many gigabytes costs only what is used of it.
 */
#ifndef SIM_KFD_SCRATCH_PAGES_H
#define SIM_KFD_SCRATCH_PAGES_H

#include <stdint.h>

enum {
    SCRATCH_POISON_BYTE = 0xa5
};

struct scratch_pages {
    uint8_t *host;
    uint64_t page_count;
    uint64_t resident_count;
    uint64_t resident[]; /* a bit per page */
};

struct byte_range {
    uint64_t begin;
    uint64_t end;
};

struct scratch_pages *scratch_pages_create(uint64_t bytes);
void scratch_pages_destroy(struct scratch_pages *pages);
/* Makes the byte at `offset` usable, and gives a usable range around it. */
struct byte_range scratch_pages_reach(struct scratch_pages *pages, uint64_t offset);
/* Gives the memory back to the host. All of it reads as poison again. */
void scratch_pages_discard(struct scratch_pages *pages);

#endif
