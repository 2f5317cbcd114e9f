/* SPDX-License-Identifier: MIT */
#include "driver/stress/work.h"

#include "driver/case/footprint.h"
#include "driver/gpu/kernel.h"

enum {
    WORK_TO_START_A_WAVE = 32,
    WORK_PER_HELD_MS = 3000,
    WORK_FOR_A_THREAD = 3000,
    WORK_FOR_A_STREAM = 1500,
    WORK_FOR_A_QUEUE = 8000,
    WORK_FOR_A_CALL = 500,
    WORK_TO_FILL_MEMORY = 50000,
    WORK_TO_COPY = 20000,
};

static uint64_t work_of_launch(const struct scratch_rules *rules, const struct plan_launch *launch,
                               uint64_t weight)
{
    const enum kernel_id kernel = kernel_find(launch->kernel);
    const uint64_t word_cost = 1 + (kernel == KERNEL_COUNT ? 0 : kernel_table[kernel].extra_cost);
    const struct dispatch_shape shape = launch_shape(launch);
    const uint64_t words = launch_touched_bytes(launch) / sizeof(uint32_t);
    const uint64_t data =
        sizing_demand(rules, &shape).waves * (WORK_TO_START_A_WAVE + words * word_cost);
    const bool has_keeper = launch->hold_ms || launch->wait == LAUNCH_WAIT_STARTED;
    return WORK_TO_START_A_LAUNCH + (has_keeper ? WORK_FOR_A_THREAD : 0) +
           launch->hold_ms * WORK_PER_HELD_MS + data / weight;
}

uint64_t work_of_step(const struct scratch_rules *rules, const struct plan_step *step,
                      uint64_t weight)
{
    switch (step->action) {
    case ACTION_LAUNCH:
        return work_of_launch(rules, &step->launch, weight);
    case ACTION_CREATE_STREAM:
        return step->cus ? WORK_FOR_A_QUEUE : WORK_FOR_A_STREAM;
    case ACTION_DESTROY_STREAM:
        return WORK_FOR_A_STREAM;
    case ACTION_CYCLE_QUEUE:
        return WORK_FOR_A_QUEUE;
    case ACTION_SPAWN:
        return step->threads * (WORK_FOR_A_THREAD + WORK_FOR_A_STREAM);
    case ACTION_FILL_MEMORY:
        return WORK_TO_FILL_MEMORY;
    case ACTION_COPY:
        return WORK_TO_COPY;
    case ACTION_REPEAT:
    case ACTION_JOIN:
        return 0;
    default:
        return WORK_FOR_A_CALL;
    }
}
