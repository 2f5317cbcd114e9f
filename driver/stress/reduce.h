/* SPDX-License-Identifier: MIT */
/* Shrinks the example of each new failure on its GPU, and measures how often the result fails. */
#ifndef DRIVER_STRESS_REDUCE_H
#define DRIVER_STRESS_REDUCE_H

#include "driver/stress/stress.h"

void reduce_failures(struct stress *stress);

#endif
