/* SPDX-License-Identifier: MIT */
#ifndef DRIVER_RUN_ANNOUNCE_H
#define DRIVER_RUN_ANNOUNCE_H

#include "driver/report/store.h"
#include "driver/run/supervisor.h"

/* Says what is about to be tested, on what, and what was done to the environment and the folder. */
void announce_run(FILE *stream, const struct supervisor *supervisor,
                  const struct run_settings *settings, const struct store *store);

#endif
