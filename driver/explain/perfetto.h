/* SPDX-License-Identifier: MIT */
/* A record as a timeline for Perfetto, in the Trace Event JSON format. */
#ifndef DRIVER_EXPLAIN_PERFETTO_H
#define DRIVER_EXPLAIN_PERFETTO_H

#include "driver/explain/explanation.h"

void perfetto_write(const struct explanation *explanation, FILE *stream);

#endif
