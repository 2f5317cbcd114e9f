/* SPDX-License-Identifier: MIT */
/* A GPU's programs. The latest are kept: to link a short kernel takes longer than to run it. */
#ifndef SIM_CP_PROGRAMS_H
#define SIM_CP_PROGRAMS_H

#include "sim/isa/wave.h"

struct programs;

struct programs *programs_create(const char *target);
void programs_destroy(struct programs *programs);

/* A program for one dispatch of the kernel. */
struct program *programs_take(struct programs *programs, uint64_t kernel_object,
                              const struct program_setup *setup);
/* Destroy its waves first. */
void programs_give_back(struct programs *programs, uint64_t kernel_object, struct program *program);

#endif
