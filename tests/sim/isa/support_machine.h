/* SPDX-License-Identifier: MIT */
/* The least that the interpreter needs around it: mapped memory, and a runtime to find comgr by. */
#ifndef TESTS_SIM_ISA_SUPPORT_MACHINE_H
#define TESTS_SIM_ISA_SUPPORT_MACHINE_H

#include <stddef.h>

#include "sim/isa/wave.h"

enum {
    MACHINE_MAX_SPANS = 8
};

/* GPU addresses are the host's. */
struct machine_memory {
    struct memory_span spans[MACHINE_MAX_SPANS];
    size_t count;
};

/* Returns the GPU address. */
uint64_t machine_map(struct machine_memory *memory, const void *host, size_t bytes, bool writable);
struct program_setup machine_program(struct machine_memory *memory, unsigned lanes, unsigned vgprs);

/* Loads ROCr alone, as a program without HIP would: SCRATCHCHECK_ROCM's, or the build's default. */
void machine_load_runtime(char *program);

#endif
