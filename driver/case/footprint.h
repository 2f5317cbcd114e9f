/* SPDX-License-Identifier: MIT */
/* What simulating a plan costs, predicted from its launches. */
#ifndef DRIVER_CASE_FOOTPRINT_H
#define DRIVER_CASE_FOOTPRINT_H

#include "driver/case/plan.h"
#include "driver/model/sizing.h"

/* A named kernel's frame is taken from its array, which the compiler pads a little. */
struct dispatch_shape launch_shape(const struct plan_launch *launch);
/* Bytes of its frame that each lane writes and checks. */
uint64_t launch_touched_bytes(const struct plan_launch *launch);

/* Host memory at its peak. Only the pages that are touched count, however much is allocated. */
uint64_t footprint_resident_bytes(const struct plan *plan);

#endif
