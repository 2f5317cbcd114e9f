/* SPDX-License-Identifier: MIT */
/* What each kernel would get as the first launch of a process, on GPUs known by their profile. */
#ifndef DRIVER_PREDICT_FORECAST_H
#define DRIVER_PREDICT_FORECAST_H

#include <stdio.h>

#include "common/profile.h"
#include "driver/gpu/code_object.h"
#include "driver/model/allocator.h"

struct forecast_question {
    const struct policy *policy;
    struct scratch_settings settings;
    uint64_t groups[3]; /* all 0: enough to fill the device */
    uint32_t block[3];
    uint64_t stack_bytes; /* for kernels with a dynamic stack */
};

struct forecast_launch {
    char *gpu;
    struct profile_target target;
    char *symbol; /* NULL for a bare frame */
    bool dynamic_stack;
    struct dispatch_shape shape;
    struct prediction prediction;
    uint64_t largest_primary_frame;
    uint64_t largest_frame;
};

struct forecast {
    struct forecast_question question;
    struct forecast_launch *launches;
    size_t count;
};

/* A kernel's wave of 0 is the GPU's own width. */
bool forecast_add(struct forecast *forecast, const char *gpu_name, const struct profile *profile,
                  const struct code_kernel *kernel, struct error *error);
void forecast_free(struct forecast *forecast);

void forecast_print_table(const struct forecast *forecast, FILE *stream);
void forecast_print_json(const struct forecast *forecast, FILE *stream);

#endif
