/* SPDX-License-Identifier: MIT */
/* Everything that a runtime says about one machine, and what follows from it for scratch. */
#ifndef DRIVER_RUN_INVENTORY_H
#define DRIVER_RUN_INVENTORY_H

#include <jansson.h>

#include "common/machine.h"
#include "driver/base/exit_code.h"
#include "driver/judge/judge.h"
#include "driver/run/runtime.h"
#include "driver/run/settings.h"

struct inventory_source {
    const struct run_settings *settings;
    const struct runtime *runtime;
    const struct judge *judge;
    const struct machine *machine; /* NULL: hardware */
};

struct inventory {
    json_t *devices;  /* as docs/devices.md describes it */
    json_t *topology; /* the text of each of KFD's files, by its path */
};

/* On failure *why is the exit code, and there is nothing to free. */
bool inventory_take(const struct inventory_source *source, struct inventory *inventory,
                    enum exit_code *why, struct error *error);
void inventory_free(struct inventory *inventory);

/* Writes a topology folder that --sim can read. It refuses to mix with an earlier one. */
bool inventory_save_topology(const struct inventory *inventory, const char *folder,
                             struct error *error);

#endif
