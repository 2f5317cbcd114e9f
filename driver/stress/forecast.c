/* SPDX-License-Identifier: MIT */
#include "driver/stress/forecast.h"

#include <string.h>

#include "driver/case/footprint.h"

/* Names beyond the last stream share it. */
static struct forecast_stream *find_stream(struct forecast *forecast, const char *name)
{
    struct forecast_stream *stream = forecast->streams;
    while (stream->name[0] && strcmp(stream->name, name) != 0 &&
           stream < &forecast->streams[FORECAST_MAX_STREAMS - 1])
        stream++;
    snprintf(stream->name, sizeof stream->name, "%s", name);
    return stream;
}

static uint64_t bytes_held(const struct forecast_stream *stream)
{
    const uint64_t retained = stream->scratch.main.bytes + stream->scratch.alternate.bytes;
    return retained == 0 && stream->in_flight ? stream->bound_bytes : retained;
}

struct launch_forecast forecast_launch(struct forecast *forecast, const struct plan_step *step)
{
    struct forecast_stream *stream = find_stream(forecast, step->stream);
    struct situation situation = {.before = stream->path, .disturbance = forecast->disturbance};
    struct request_context context = {.cooperative = step->launch.cooperative != 0};
    for (size_t i = 0; i < FORECAST_MAX_STREAMS; i++) {
        const struct forecast_stream *other = &forecast->streams[i];
        const enum company company = company_of(other->path, other == stream);
        if (other->in_flight && company > situation.company)
            situation.company = company;
        if (other != stream && bytes_held(other) > 0) {
            context.others_hold_least += bytes_held(other);
            context.other_bindings++;
        }
    }
    context.others_hold_most = context.others_hold_least;

    const struct dispatch_shape shape = launch_shape(&step->launch);
    const struct prediction prediction =
        allocator_predict(&forecast->rules, &stream->scratch, &context, &shape);
    allocator_apply(&forecast->rules.gpu, &stream->scratch, &shape, prediction.path,
                    prediction.bound_bytes);
    situation.path = prediction.path;
    stream->in_flight = step->launch.wait != LAUNCH_WAIT_DONE;
    if (prediction.path != PATH_NONE) {
        stream->path = prediction.path;
        stream->bound_bytes = prediction.bound_bytes;
        forecast->disturbance = DISTURBANCE_NONE;
    }
    const unsigned short_paths = PATH_BIT(PATH_REDUCED) | PATH_BIT(PATH_REFUSED);
    return (struct launch_forecast){situation, (prediction.allowed & short_paths) != 0};
}

static void reclaim_above(struct forecast *forecast, uint64_t bytes)
{
    for (size_t i = 0; forecast->rules.async_reclaim && i < FORECAST_MAX_STREAMS; i++)
        if (forecast->streams[i].scratch.main.bytes > bytes)
            forecast->streams[i].scratch = (struct queue_scratch){0};
}

void forecast_step(struct forecast *forecast, const struct plan_step *step)
{
    switch (step->action) {
    case ACTION_SYNC:
        for (size_t i = 0; i < FORECAST_MAX_STREAMS; i++)
            if (!step->stream[0] || strcmp(step->stream, forecast->streams[i].name) == 0)
                forecast->streams[i].in_flight = false;
        break;
    case ACTION_SET_ASYNC_LIMIT:
        forecast->rules.use_once_limit = step->bytes;
        reclaim_above(forecast, step->bytes);
        forecast->disturbance = DISTURBANCE_LIMIT_CHANGED;
        break;
    case ACTION_OVERALLOCATE:
        reclaim_above(forecast, 0);
        forecast->disturbance = DISTURBANCE_ALLOCATION_FAILED;
        break;
    case ACTION_DESTROY_STREAM:
        *find_stream(forecast, step->stream) = (struct forecast_stream){0};
        forecast->disturbance = DISTURBANCE_QUEUE_DESTROYED;
        break;
    case ACTION_CYCLE_QUEUE:
        forecast->disturbance = DISTURBANCE_QUEUE_DESTROYED;
        break;
    case ACTION_FILL_MEMORY:
        memcpy(forecast->filling_buffer, step->buffer, sizeof step->buffer);
        break;
    case ACTION_FREE:
        if (strcmp(forecast->filling_buffer, step->buffer) == 0)
            forecast->filling_buffer[0] = '\0';
        break;
    case ACTION_SPAWN:
    case ACTION_JOIN:
        forecast->has_threads = step->action == ACTION_SPAWN;
        break;
    default:
        break;
    }
}

static bool has_used_stream(const struct forecast *forecast, const char *name)
{
    for (size_t i = 0; i < FORECAST_MAX_STREAMS; i++)
        if (strcmp(forecast->streams[i].name, name) == 0)
            return true;
    return false;
}

bool forecast_may_starve(const struct forecast *forecast, const struct plan_step *step)
{
    if (!forecast->filling_buffer[0])
        return step->action == ACTION_FILL_MEMORY && forecast->has_threads;
    switch (step->action) {
    case ACTION_LAUNCH:
        return step->launch.results == LAUNCH_RESULTS_DEVICE || step->launch.cooperative ||
               !has_used_stream(forecast, step->stream);
    case ACTION_SYNC:
    case ACTION_FREE:
    case ACTION_OVERALLOCATE:
    case ACTION_SET_ASYNC_LIMIT:
    case ACTION_REPEAT:
        return false;
    default:
        return true;
    }
}
