/* SPDX-License-Identifier: MIT */
/*
 * Which engine takes a dispatch's next work-group, and which scratch slots its waves get. A group
 * stays within one engine, and a wave holds its slot until it ends.
 */
#ifndef SIM_CP_SLOTS_H
#define SIM_CP_SLOTS_H

#include "sim/cp/kernel.h"

/* How many of each engine's CUs a queue may use. */
struct cu_mask {
    unsigned cus[GPU_MAX_ENGINES];
};

/* NULL bits enable every CU. */
struct cu_mask cu_mask_from_bits(const struct gpu *gpu, const uint32_t *bits, unsigned bit_count);

struct slots;

/* Without scratch, `binding` is empty and only the CUs limit how many waves are resident. */
struct slots *slots_create(const struct kernel *kernel, const struct binding *binding,
                           const struct cu_mask *mask);
void slots_destroy(struct slots *slots);

/* Finds the next engine in turn with room for a group; with `used_only`, in slots used before. */
bool slots_find_engine(struct slots *slots, unsigned waves, bool used_only, unsigned *engine);
unsigned slots_take(struct slots *slots, unsigned engine);
void slots_give_back(struct slots *slots, unsigned engine, unsigned slot);

#endif
