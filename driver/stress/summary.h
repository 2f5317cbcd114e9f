/* SPDX-License-Identifier: MIT */
/* What a stress run tells its user. docs/stress.md describes the JSON. */
#ifndef DRIVER_STRESS_SUMMARY_H
#define DRIVER_STRESS_SUMMARY_H

#include "driver/stress/stress.h"

#define SUMMARY_FILE "stress.json"

/* Brings stress->seconds up to date, and now and then prints a line for each GPU on stderr. */
void summary_note_progress(struct stress *stress, uint64_t start_ns);
void summary_print(const struct stress *stress, FILE *stream);
void summary_write_json(const struct stress *stress, FILE *stream);

#endif
