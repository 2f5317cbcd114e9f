/* SPDX-License-Identifier: MIT */
/* What is collected per dispatch, which the traced program can change as it runs. */
#ifndef TAP_COLLECTION_H
#define TAP_COLLECTION_H

#include <stdbool.h>

/* Whether the user asked for dispatches to be recorded at all. */
bool collection_is_enabled(void);
/* The counters for a dispatch that is submitted now: "" for times alone, NULL while stopped. */
const char *collection_counters(void);

#endif
