/* SPDX-License-Identifier: MIT */
/*
 * What steps cost, so that the generator can keep the launch rate up without looking at a clock.
 * The unit is a word that one simulated wave writes and checks: about 0.3 microseconds.
 */
#ifndef DRIVER_STRESS_WORK_H
#define DRIVER_STRESS_WORK_H

#include "driver/case/plan.h"

enum {
    WORK_TO_LOAD_A_FRAME = 10000,
    WORK_TO_START_A_LAUNCH = 500,
};

/* Of the step itself, not its body. A `weight` makes the data that launches check that much
 * cheaper. */
uint64_t work_of_step(const struct scratch_rules *rules, const struct plan_step *step,
                      uint64_t weight);

#endif
