/* SPDX-License-Identifier: MIT */
#include "driver/stress/lookahead.h"

#include <string.h>

#include "driver/case/footprint.h"

/* Names beyond the last stream share it. */
static struct lookahead_stream *find_stream(struct lookahead *lookahead, const char *name)
{
    struct lookahead_stream *stream = lookahead->streams;
    while (stream->name[0] && strcmp(stream->name, name) != 0 &&
           stream < &lookahead->streams[LOOKAHEAD_MAX_STREAMS - 1])
        stream++;
    snprintf(stream->name, sizeof stream->name, "%s", name);
    return stream;
}

static void finish_launches(struct lookahead *lookahead, struct lookahead_stream *stream)
{
    stream->in_flight = false;
    ledger_return(&lookahead->ledger, &stream->scratch);
}

struct launch_outlook lookahead_launch(struct lookahead *lookahead, const struct plan_step *step)
{
    struct lookahead_stream *stream = find_stream(lookahead, step->stream);
    struct situation situation = {.before = stream->path, .disturbance = lookahead->disturbance};
    for (size_t i = 0; i < LOOKAHEAD_MAX_STREAMS; i++) {
        const struct lookahead_stream *other = &lookahead->streams[i];
        const enum company company = company_of(other->path, other == stream);
        if (other->in_flight && company > situation.company)
            situation.company = company;
    }

    const struct dispatch_shape shape = launch_shape(&step->launch);
    const struct prediction prediction =
        allocator_launch(&lookahead->rules, &lookahead->ledger, &stream->scratch, &shape,
                         step->launch.cooperative != 0);
    situation.path = prediction.path;
    stream->in_flight = true;
    if (step->launch.wait == LAUNCH_WAIT_DONE)
        finish_launches(lookahead, stream);
    if (prediction.path != PATH_NONE) {
        stream->path = prediction.path;
        lookahead->disturbance = DISTURBANCE_NONE;
    }
    const unsigned short_paths = PATH_BIT(PATH_REDUCED) | PATH_BIT(PATH_REFUSED);
    return (struct launch_outlook){
        situation,
        .is_use_once = prediction.path == PATH_USE_ONCE || prediction.path == PATH_REDUCED,
        .may_run_short = (prediction.allowed & short_paths) != 0,
    };
}

static void reclaim_above(struct lookahead *lookahead, uint64_t bytes, enum disturbance otherwise)
{
    const uint64_t bytes_before = lookahead->ledger.bytes;
    for (size_t i = 0; i < LOOKAHEAD_MAX_STREAMS; i++)
        allocator_reclaim(&lookahead->rules, &lookahead->ledger, &lookahead->streams[i].scratch,
                          bytes);
    const bool took_some = lookahead->ledger.bytes < bytes_before;
    lookahead->disturbance = took_some ? DISTURBANCE_RECLAIMED : otherwise;
}

static void destroy_stream(struct lookahead *lookahead, struct lookahead_stream *stream)
{
    ledger_close(&lookahead->ledger, &stream->scratch);
    *stream = (struct lookahead_stream){0};
}

void lookahead_step(struct lookahead *lookahead, const struct plan_step *step)
{
    switch (step->action) {
    case ACTION_SYNC:
        for (size_t i = 0; i < LOOKAHEAD_MAX_STREAMS; i++)
            if (!step->stream[0] || strcmp(step->stream, lookahead->streams[i].name) == 0)
                finish_launches(lookahead, &lookahead->streams[i]);
        break;
    case ACTION_SET_ASYNC_LIMIT:
        lookahead->rules.use_once_limit = step->bytes;
        lookahead->has_changed_limit = true;
        reclaim_above(lookahead, step->bytes, DISTURBANCE_LIMIT_CHANGED);
        break;
    case ACTION_OVERALLOCATE:
        reclaim_above(lookahead, 0, DISTURBANCE_ALLOCATION_FAILED);
        break;
    case ACTION_DESTROY_STREAM:
        destroy_stream(lookahead, find_stream(lookahead, step->stream));
        lookahead->disturbance = DISTURBANCE_QUEUE_DESTROYED;
        break;
    case ACTION_CYCLE_QUEUE:
        lookahead->disturbance = DISTURBANCE_QUEUE_DESTROYED;
        break;
    case ACTION_FILL_MEMORY:
        memcpy(lookahead->filling_buffer, step->buffer, sizeof step->buffer);
        lookahead->disturbance = DISTURBANCE_MEMORY_FILLED;
        break;
    case ACTION_FREE:
        if (strcmp(lookahead->filling_buffer, step->buffer) == 0)
            lookahead->filling_buffer[0] = '\0';
        break;
    case ACTION_SPAWN:
    case ACTION_JOIN:
        lookahead->has_threads = step->action == ACTION_SPAWN;
        break;
    default:
        break;
    }
}

bool lookahead_is_idle(const struct lookahead *lookahead)
{
    for (size_t i = 0; i < LOOKAHEAD_MAX_STREAMS; i++)
        if (lookahead->streams[i].in_flight)
            return false;
    return !lookahead->has_threads;
}

static bool has_used_stream(const struct lookahead *lookahead, const char *name)
{
    for (size_t i = 0; i < LOOKAHEAD_MAX_STREAMS; i++)
        if (strcmp(lookahead->streams[i].name, name) == 0)
            return true;
    return false;
}

bool lookahead_has_queue(const struct lookahead *lookahead)
{
    return has_used_stream(lookahead, PLAN_DEFAULT_STREAM) && !lookahead->has_threads;
}

bool lookahead_may_starve(const struct lookahead *lookahead, const struct plan_step *step)
{
    if (!lookahead->filling_buffer[0])
        return step->action == ACTION_FILL_MEMORY && lookahead->has_threads;
    switch (step->action) {
    case ACTION_LAUNCH:
        return step->launch.results == LAUNCH_RESULTS_DEVICE || step->launch.cooperative ||
               !has_used_stream(lookahead, step->stream);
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
