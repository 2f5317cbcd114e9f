/* SPDX-License-Identifier: MIT */
/* Rewrites the pins in expected/ from runs, and leaves the rest of each file as it is. */
#ifndef DRIVER_JUDGE_REPIN_H
#define DRIVER_JUDGE_REPIN_H

#include <stdio.h>

#include "driver/judge/verdict.h"
#include "driver/timeline/timeline.h"

struct repin;

/* With `replaces_all`, a table of pins that gets any new one loses all of its old ones. */
struct repin *repin_open(const char *expected_folder, bool replaces_all, struct error *error);
void repin_close(struct repin *repin);

/* Takes a run that passed. Returns NULL if it was pinned, or else why it cannot be. */
const char *repin_add(struct repin *repin, const struct timeline *timeline,
                      const struct verdict *verdict);

/* Replaces each file whose pins changed, and says on `report` which did. */
bool repin_save(struct repin *repin, FILE *report, struct error *error);

#endif
