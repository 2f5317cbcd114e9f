/* SPDX-License-Identifier: MIT */
/* Runs generated cases on each GPU in turn, until time is up or enough has been found. */
#ifndef DRIVER_STRESS_SEARCH_H
#define DRIVER_STRESS_SEARCH_H

#include "driver/stress/stress.h"

void search_run(struct stress *stress);

#endif
