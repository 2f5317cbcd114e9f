/* SPDX-License-Identifier: MIT */
/* Reduces a failing case until no single edit leaves its symptom. */
#ifndef DRIVER_STRESS_SHRINK_H
#define DRIVER_STRESS_SHRINK_H

#include "driver/case/case.h"

enum trial {
    TRIAL_REPRODUCED,
    TRIAL_NOT_REPRODUCED,
    TRIAL_STOP, /* time is up, or nothing can run any more */
};

/* Is only given valid cases. */
typedef enum trial trial_function(const struct test_case *candidate, void *context);

/* Leaves the smallest case found in place. Returns false if it was stopped before the end. */
bool shrink_case(struct test_case *test_case, trial_function *trial, void *context);

#endif
