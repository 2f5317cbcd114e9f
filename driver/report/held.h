/* SPDX-License-Identifier: MIT */
/* The scratch that a run's queues held over time, going by the runtime's events. */
#ifndef DRIVER_REPORT_HELD_H
#define DRIVER_REPORT_HELD_H

#include "driver/report/results.h"
#include "driver/timeline/timeline.h"

enum {
    MAX_HELD_SAMPLES = 400
};

/* Sets result->held. A longer series is thinned, and keeps its peaks and troughs. */
void result_trace_held(struct result *result, const struct timeline *timeline);

#endif
