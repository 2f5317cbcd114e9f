/* SPDX-License-Identifier: MIT */
/* A kernel's instructions by address, and a dispatch's view of memory. */
#ifndef SIM_ISA_PROGRAM_H
#define SIM_ISA_PROGRAM_H

#include "sim/isa/isa.h"
#include "sim/isa/state.h"

enum {
    STEP_BUCKETS = 512,
    CACHED_SPANS = 4
};

/* An instruction at its address, with its registers placed for this program. */
struct step {
    execute_fn *execute;
    uint64_t address;
    uint64_t end;
    struct step *following; /* the step at `end`, once a wave has gone there */
    struct step *target;    /* where it last jumped to */
    bool valu;
    struct instruction parts[MAX_PARTS];
    const struct encoding *encoding;
    struct step *next_in_bucket;
    struct step *older;
};

struct program {
    struct isa *isa;
    struct program_setup setup;
    enum host_variant variant;
    struct program_counters counters;
    uint64_t grid_barriers_passed;
    uint32_t waves_at_grid_barrier;
    struct memory_span spans[CACHED_SPANS]; /* most recent first */
    struct step *newest;
    struct step *buckets[STEP_BUCKETS];
};

/* The instruction at the wave's program counter; NULL after a fault. */
struct step *program_find_step(struct wave *wave);

/* Makes the span that holds `address` the first of `spans`. False if there is none. */
bool program_find_span(struct program *program, uint64_t address);

/* Where the host sees these bytes, or NULL unless one span holds them all and permits the access.
 */
static inline uint8_t *program_memory(struct program *program, uint64_t address, uint64_t bytes,
                                      bool write)
{
    const struct memory_span *span = program->spans;
    if (address - span->address >= span->bytes && !program_find_span(program, address))
        return NULL;
    uint64_t offset = address - span->address;
    return bytes <= span->bytes - offset && (span->writable || !write) ? span->host + offset : NULL;
}

#endif
