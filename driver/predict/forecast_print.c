/* SPDX-License-Identifier: MIT */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/size.h"
#include "driver/base/demangle.h"
#include "driver/base/json.h"
#include "driver/base/memory.h"
#include "driver/model/arithmetic.h"
#include "driver/predict/forecast.h"
#include "driver/report/text.h"

#define FORECAST_FORMAT 1

static bool is_over_maximum(const struct forecast_launch *launch)
{
    return launch->prediction.cause == CAUSE_OVER_WAVE_MAXIMUM;
}

static int gpu_column_width(const struct forecast *forecast)
{
    uint64_t width = strlen("GPU");
    for (size_t i = 0; i < forecast->count; i++)
        width = larger(width, strlen(forecast->launches[i].gpu));
    return (int)width;
}

static void print_row(const struct forecast_launch *launch, int gpu_width, FILE *stream)
{
    const struct prediction *prediction = &launch->prediction;
    terminal_printf(
        stream, "%-*s  %4" PRIu32 "  %7" PRIu64 "%c %-9s  %12" PRIu64 "  %10s  %13" PRIu64,
        gpu_width, launch->gpu, launch->shape.wave, launch->shape.frame,
        launch->dynamic_stack ? '*' : ' ', path_name(prediction->path), prediction->bound_bytes,
        size_format(prediction->bound_bytes).text, launch->largest_primary_frame);
    if (launch->symbol) {
        char *name = demangle(launch->symbol);
        terminal_printf(stream, "  %s", name);
        free(name);
    }
    fputc('\n', stream);
    if (is_over_maximum(launch))
        fprintf(stream, "    over the per-wave maximum: the largest frame is %" PRIu64 "\n",
                launch->largest_frame);
    else if (prediction->cause == CAUSE_OVER_POOL || prediction->cause == CAUSE_OVER_POOL_SHARE)
        fprintf(stream, "    %s\n", path_cause_text(prediction->cause));
}

static void print_assumptions(const struct forecast *forecast, FILE *stream)
{
    const struct forecast_question *question = &forecast->question;
    bool any_dynamic = false;
    for (size_t i = 0; i < forecast->count; i++)
        any_dynamic |= forecast->launches[i].dynamic_stack;

    fputc('\n', stream);
    if (any_dynamic)
        fprintf(stream, "* has a dynamic stack, taken as %" PRIu64 " bytes (--stack)\n",
                question->stack_bytes);
    terminal_printf(stream, "Predicted for a first launch under ROCm %s%s.\n",
                    question->policy->name,
                    question->groups[0] ? "" : ", with a grid that fills the device");
    for (enum scratch_variable i = 0; i < SCRATCH_VARIABLE_COUNT; i++) {
        if (question->settings.values[i])
            terminal_printf(stream, "With %s=%s.\n", scratch_variable_name(i),
                            question->settings.values[i]);
    }
}

void forecast_print_table(const struct forecast *forecast, FILE *stream)
{
    int gpu_width = gpu_column_width(forecast);
    bool has_kernels = forecast->count && forecast->launches[0].symbol;
    fprintf(stream, "%-*s  %4s  %7s  %-9s  %12s  %10s  %13s%s\n", gpu_width, "GPU", "wave", "frame",
            "path", "bytes", "", "primary up to", has_kernels ? "  kernel" : "");
    for (size_t i = 0; i < forecast->count; i++)
        print_row(&forecast->launches[i], gpu_width, stream);
    print_assumptions(forecast, stream);
}

static json_t *json_of_launch(const struct forecast_launch *launch)
{
    const struct dispatch_shape *shape = &launch->shape;
    const struct prediction *prediction = &launch->prediction;
    char *name = launch->symbol ? demangle(launch->symbol) : NULL;
    json_t *json = json_pack(
        "{s:o, s:s, s:o, s:o, s:I, s:b, s:i, s:[I,I,I], s:[i,i,i], s:s, s:I, s:I, s:s, s:I, s:I, "
        "s:b}",
        "gpu", json_text(launch->gpu), "target", launch->target.name, "kernel", json_text(name),
        "symbol", json_text(launch->symbol), "frame", (json_int_t)shape->frame, "dynamic_stack",
        launch->dynamic_stack, "wave", (int)shape->wave, "grid", (json_int_t)shape->groups[0],
        (json_int_t)shape->groups[1], (json_int_t)shape->groups[2], "block", (int)shape->block[0],
        (int)shape->block[1], (int)shape->block[2], "path", path_name(prediction->path),
        "bound_bytes", (json_int_t)prediction->bound_bytes, "slots",
        (json_int_t)prediction->demand.slots, "reason", path_cause_text(prediction->cause),
        "largest_primary_frame", (json_int_t)launch->largest_primary_frame, "largest_frame",
        (json_int_t)launch->largest_frame, "over_maximum", is_over_maximum(launch));
    free(name);
    return memory_require(json);
}

void forecast_print_json(const struct forecast *forecast, FILE *stream)
{
    json_t *launches = memory_require(json_array());
    for (size_t i = 0; i < forecast->count; i++)
        json_array_append_new(launches, json_of_launch(&forecast->launches[i]));
    json_t *root =
        memory_require(json_pack("{s:i, s:o, s:o}", "format", FORECAST_FORMAT, "policy",
                                 json_text(forecast->question.policy->name), "launches", launches));
    json_print(root, stream);
    json_decref(root);
}
