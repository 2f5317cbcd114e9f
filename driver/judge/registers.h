/* SPDX-License-Identifier: MIT */
/* The fields through which a queue tells the hardware of its scratch, by GPU family. */
#ifndef DRIVER_JUDGE_REGISTERS_H
#define DRIVER_JUDGE_REGISTERS_H

#include "driver/judge/trial.h"

/* Judges those of a queue that has scratch. `grant` is NULL if no request is known for them. */
void registers_check(struct trial *trial, const struct timeline_program *program,
                     const struct timeline_operation *grant);
/* The memory that waves can reach through them, over all XCCs. 0 for an unknown family. */
uint64_t registers_reach(const struct gpu_geometry *gpu, const struct timeline_program *program);
/* Of a queue that has just been created. */
void registers_check_initial(struct trial *trial, const struct timeline_program *program);

#endif
