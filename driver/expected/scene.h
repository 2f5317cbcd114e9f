/* SPDX-License-Identifier: MIT */
/* A finding in its record, and what can be told of its own launch or call. */
#ifndef DRIVER_EXPECTED_SCENE_H
#define DRIVER_EXPECTED_SCENE_H

#include "driver/model/policy.h"
#include "driver/timeline/timeline.h"

enum {
    /* What HIP cuts a dynamic stack to, where it does. */
    OLD_HIP_STACK_BYTES = 16384
};

struct scene {
    const struct timeline *timeline;
    const struct scratch_rules *rules; /* of the GPU under test; NULL if it has none */
    /* What one finding is about. Either may be NULL. */
    const struct timeline_dispatch *dispatch;
    const struct timeline_problem *problem;
    uint32_t line; /* at which the record shows it */
};

/* The `line` of a finding that only the end of the record shows. */
#define LINE_AT_END (UINT32_MAX - 1)

/* Each is the circumstance of that name in docs/judging.md. */
bool scene_no_failed_alloc(const struct scene *scene);
bool scene_reclaimed_since_request(const struct scene *scene);
bool scene_reclaim_of_refused_queue(const struct scene *scene);
bool scene_queue_missed_limit(const struct scene *scene);
bool scene_queue_created_empty(const struct scene *scene);
bool scene_outgrew_alternate(const struct scene *scene);
bool scene_queue_creation_failed(const struct scene *scene);
bool scene_frame_of_16_kib(const struct scene *scene);
bool scene_accumulators_spilled(const struct scene *scene);
bool scene_unoptimised_kernel(const struct scene *scene);
bool scene_wave_over_maximum(const struct scene *scene);
bool scene_reduced_occupancy(const struct scene *scene);

#endif
