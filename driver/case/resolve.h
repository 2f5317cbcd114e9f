/* SPDX-License-Identifier: MIT */
/* Turns a case into a plan for one GPU and runtime. */
#ifndef DRIVER_CASE_RESOLVE_H
#define DRIVER_CASE_RESOLVE_H

#include "driver/case/case.h"
#include "driver/case/plan.h"

struct gpu_geometry;
struct policy;

struct case_target {
    const struct gpu_geometry *geometry; /* as probed, with the case's simulator overrides */
    const struct policy *policy;         /* before the case's own `env` and `limits` */
    size_t gpu_count;                    /* in the machine */
    bool simulated;
    bool is_cuda;
    bool has_large_bar;  /* the host can reach all of its memory */
    bool has_assertions; /* the runtime was built with them */
    bool has_events;     /* whether the runtime reports scratch events */
};

/*
 * A case that does not apply gives a plan with a skip reason. It fails only for a case that is
 * wrong, such as a size that overflows. The plan is to be freed in either event.
 */
bool case_resolve(const struct test_case *test_case, const struct case_target *target,
                  struct plan *plan, struct error *error);

#endif
