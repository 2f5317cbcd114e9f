/* SPDX-License-Identifier: MIT */
/* Published GPU shapes, and the project's own policy files. */
#ifndef TESTS_DRIVER_MODEL_SUPPORT_GPUS_H
#define TESTS_DRIVER_MODEL_SUPPORT_GPUS_H

#include "driver/model/allocator.h"

extern const struct gpu_geometry radeon_vii, mi210, mi250x, mi300x, mi350x, rx6800, rx7900xtx;

const struct policy *policy_of(const char *release);
/* With one variable set, unless `name` is NULL. */
struct scratch_rules rules_with(const char *release, const struct gpu_geometry *gpu,
                                const char *name, const char *value);
struct scratch_rules rules_of(const char *release, const struct gpu_geometry *gpu);

#endif
