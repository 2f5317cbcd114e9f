/* SPDX-License-Identifier: MIT */
/* Keeps one process on each GPU repeating a round, judges it as it goes, and watches for growth. */
#ifndef DRIVER_STRESS_SOAK_H
#define DRIVER_STRESS_SOAK_H

#include "driver/stress/stress.h"

void soak_run(struct stress *stress);

#endif
