/* SPDX-License-Identifier: MIT */
/* How far a search or soak has got, on stderr. */
#ifndef DRIVER_STRESS_PROGRESS_H
#define DRIVER_STRESS_PROGRESS_H

#include "driver/stress/stress.h"

/*
 * Brings stress->seconds up to date. A terminal gets one line, which terminal_clear_progress()
 * takes away, and a log gets a line for each GPU now and then.
 */
void progress_note(struct stress *stress, uint64_t start_ns);

#endif
