/* SPDX-License-Identifier: MIT */
/* What a stress run tells its user. docs/stress.md describes the JSON. */
#ifndef DRIVER_STRESS_SUMMARY_H
#define DRIVER_STRESS_SUMMARY_H

#include "driver/stress/stress.h"

#define SUMMARY_FILE "stress.json"

void summary_print_rates(const struct stress *stress, const struct tally *tally, FILE *stream);
void summary_print(const struct stress *stress, FILE *stream);
void summary_write_json(const struct stress *stress, FILE *stream);

#endif
