/* SPDX-License-Identifier: MIT */
#include "sim/kfd/scratch_pages.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "sim/base/report.h"
#include "sim/kfd/abi.h"

enum {
    CHUNK_PAGES = 512, /* one huge page of the host */
    CHUNK_BYTES = CHUNK_PAGES * KFD_PAGE_BYTES,
    MOST_SPARE_CHUNKS = 64,
    FIRST_TABLE_BITS = 6,
};

struct chunk {
    struct chunk *next;
    uint8_t *host;
};

struct page {
    uint64_t number;
    uint8_t *host; /* NULL in a free place of the table */
};

struct scratch_pages {
    struct scratch_stock *stock;
    struct chunk *chunks; /* all but the first are full */
    uint64_t count;
    struct page *table; /* hashed by number, and at most half full */
    unsigned table_bits;
};

/* Many buffers have only a few pages touched, so the first chunk of each is not a huge page. */
static struct chunk *take_chunk(struct scratch_stock *stock, bool is_first)
{
    struct chunk *chunk = stock->spare;
    if (chunk) {
        stock->spare = chunk->next;
        stock->spare_count--;
        return chunk;
    }
    chunk = require_memory(malloc(sizeof *chunk));
    chunk->host = mmap(NULL, CHUNK_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (chunk->host == MAP_FAILED)
        report_broken("cannot map memory for scratch: %s", strerror(errno));
    madvise(chunk->host, CHUNK_BYTES, is_first ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);
    madvise(chunk->host, CHUNK_BYTES, MADV_DONTDUMP);
    madvise(chunk->host, CHUNK_BYTES, MADV_DONTFORK);
    return chunk;
}

static void trim(struct scratch_stock *stock, size_t most_chunks)
{
    while (stock->spare_count > most_chunks) {
        struct chunk *chunk = take_chunk(stock, false);
        munmap(chunk->host, CHUNK_BYTES);
        free(chunk);
    }
}

void scratch_stock_free(struct scratch_stock *stock)
{
    trim(stock, 0);
}

struct scratch_pages *scratch_pages_create(struct scratch_stock *stock)
{
    struct scratch_pages *pages = require_memory(calloc(1, sizeof *pages));
    pages->stock = stock;
    return pages;
}

void scratch_pages_destroy(struct scratch_pages *pages)
{
    scratch_pages_discard(pages);
    free(pages);
}

/* Where the page is, or else where it belongs. */
static struct page *place_of(const struct scratch_pages *pages, uint64_t number)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    size_t place = number * golden_ratio >> (64 - pages->table_bits);
    while (pages->table[place].host && pages->table[place].number != number)
        place = (place + 1) % ((size_t)1 << pages->table_bits);
    return &pages->table[place];
}

static void grow_table(struct scratch_pages *pages)
{
    struct page *old = pages->table;
    const size_t old_size = old ? (size_t)1 << pages->table_bits : 0;
    pages->table_bits = old ? pages->table_bits + 1 : FIRST_TABLE_BITS;
    pages->table = require_memory(calloc((size_t)1 << pages->table_bits, sizeof *old));
    for (size_t i = 0; i < old_size; i++)
        if (old[i].host)
            *place_of(pages, old[i].number) = old[i];
    free(old);
}

static uint8_t *take_page(struct scratch_pages *pages)
{
    const size_t position = pages->count++ % CHUNK_PAGES;
    if (position == 0) {
        struct chunk *chunk = take_chunk(pages->stock, !pages->chunks);
        chunk->next = pages->chunks;
        pages->chunks = chunk;
    }
    pages->stock->pages_in_use++;
    return memset(pages->chunks->host + position * KFD_PAGE_BYTES, SCRATCH_POISON_BYTE,
                  KFD_PAGE_BYTES);
}

uint8_t *scratch_pages_reach(struct scratch_pages *pages, uint64_t number)
{
    if (!pages->table || 2 * pages->count >> pages->table_bits)
        grow_table(pages);
    struct page *page = place_of(pages, number);
    if (!page->host)
        *page = (struct page){.number = number, .host = take_page(pages)};
    return page->host;
}

void scratch_pages_discard(struct scratch_pages *pages)
{
    struct scratch_stock *stock = pages->stock;
    for (struct chunk *chunk = pages->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        chunk->next = stock->spare;
        stock->spare = chunk;
        stock->spare_count++;
    }
    trim(stock, MOST_SPARE_CHUNKS);
    stock->pages_in_use -= pages->count;
    free(pages->table);
    *pages = (struct scratch_pages){.stock = stock};
}
