/* SPDX-License-Identifier: MIT */
/* Starts one wave of a compiled kernel by LLVM's AMDGPUUsage, without the command processor. */
#ifndef TESTS_SIM_ISA_SUPPORT_LAUNCH_H
#define TESTS_SIM_ISA_SUPPORT_LAUNCH_H

#include "driver/gpu/code_object.h"
#include "tests/sim/isa/support_machine.h"

struct launch {
    struct isa *isa;
    const struct code_object *object;
    const char *kernel;
    struct machine_memory memory; /* what the arguments point to */
    uint64_t arguments[2];
    unsigned active_lanes;
    bool portable;
};

/* WAVE_ENDED, or else what stopped it. */
enum wave_state launch_run(const struct launch *launch, struct wave_fault *fault);

#endif
