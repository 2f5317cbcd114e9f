/* SPDX-License-Identifier: MIT */
/*
 * The host memory behind a buffer that serves as scratch. A page gets its memory, poisoned, when a
 * wave first reaches it, so a ring of many gigabytes costs only what is used of it. Pages lie side
 * by side in chunks, which pass from one buffer to the next: a page fault costs more than a wave.
 */
#ifndef SIM_KFD_SCRATCH_PAGES_H
#define SIM_KFD_SCRATCH_PAGES_H

#include <stddef.h>
#include <stdint.h>

enum {
    SCRATCH_POISON_BYTE = 0xa5
};

/* What the buffers of a process share. It starts as zeros. */
struct scratch_stock {
    struct chunk *spare;
    size_t spare_count;
    uint64_t pages_in_use;
};

struct scratch_pages;

void scratch_stock_free(struct scratch_stock *stock);

struct scratch_pages *scratch_pages_create(struct scratch_stock *stock);
void scratch_pages_destroy(struct scratch_pages *pages);
/* The host's view of the buffer's page with that number. */
uint8_t *scratch_pages_reach(struct scratch_pages *pages, uint64_t number);
/* Gives the memory back. All of it reads as poison again. */
void scratch_pages_discard(struct scratch_pages *pages);

#endif
