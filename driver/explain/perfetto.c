/* SPDX-License-Identifier: MIT */
#include "driver/explain/perfetto.h"

#include <stdlib.h>

#include "driver/base/json.h"
#include "driver/base/memory.h"
#include "driver/model/arithmetic.h"
#include "driver/timeline/held_scratch.h"

/* Each queue has these tracks. Slices on one track may not overlap, but its kernels can. */
enum {
    TRACK_SCRATCH,
    TRACK_RECLAIM,
    TRACK_FIRST_KERNELS,
    TRACKS_PER_QUEUE = 32,
};

struct track {
    bool is_named;
    uint64_t busy_until_ns;
};

struct exporter {
    const struct explanation *explanation;
    const struct timeline *timeline;
    FILE *stream;
    bool has_events;
    struct track (*tracks)[TRACKS_PER_QUEUE]; /* per queue */
    struct held_scratch held;
};

static json_t *microseconds(uint64_t ns)
{
    return json_real((double)ns / 1000);
}

/* Processes are numbered from 1 in the record's order, since a pid can stand for several. */
static json_t *new_event(const char *phase, const char *name, uint32_t process, json_t *arguments)
{
    return memory_require(json_pack("{s:s, s:o, s:I, s:o}", "ph", phase, "name", json_text(name),
                                    "pid", (json_int_t)process + 1, "args", arguments));
}

/* One at a time, so that a long record needs no more memory. */
static void emit(struct exporter *exporter, json_t *event)
{
    fputs(exporter->has_events ? ",\n" : "\n", exporter->stream);
    json_dumpf(event, exporter->stream, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(event);
    exporter->has_events = true;
}

static void emit_at(struct exporter *exporter, json_t *event, uint64_t ns)
{
    json_object_set_new(event, "ts",
                        microseconds(saturating_subtract(ns, exporter->timeline->header.ns)));
    emit(exporter, event);
}

static json_t *new_track_event(struct exporter *exporter, const char *phase, const char *name,
                               uint32_t queue, unsigned track, json_t *arguments)
{
    json_t *event = new_event(phase, name, exporter->timeline->queues[queue].process, arguments);
    /* Above every process's number, which Perfetto would take for its main thread. */
    const uint64_t id =
        exporter->timeline->process_count + 1 + (uint64_t)queue * TRACKS_PER_QUEUE + track;
    json_object_set_new(event, "tid", json_count(id));
    return event;
}

static void name_track(struct exporter *exporter, uint32_t index, unsigned track)
{
    static const char *const purposes[] = {
        [TRACK_SCRATCH] = "scratch",
        [TRACK_RECLAIM] = "reclaim",
        [TRACK_FIRST_KERNELS] = "kernels",
    };
    if (exporter->tracks[index][track].is_named)
        return;
    exporter->tracks[index][track].is_named = true;
    const struct timeline_queue *queue = &exporter->timeline->queues[index];
    char *name = text_format("GPU %u queue %u %s", exporter->timeline->agents[queue->agent].ordinal,
                             queue->id, purposes[smaller(track, TRACK_FIRST_KERNELS)]);
    emit(exporter, new_track_event(exporter, "M", "thread_name", index, track,
                                   json_pack("{s:s}", "name", name)));
    free(name);
}

struct slice {
    const char *name;
    uint32_t queue;
    unsigned track;
    uint64_t begin_ns, end_ns; /* an instant if the end is 0 */
    json_t *arguments;
};

static void emit_slice(struct exporter *exporter, struct slice slice)
{
    name_track(exporter, slice.queue, slice.track);
    json_t *event = new_track_event(exporter, slice.end_ns ? "X" : "i", slice.name, slice.queue,
                                    slice.track, slice.arguments);
    if (slice.end_ns)
        json_object_set_new(event, "dur",
                            microseconds(saturating_subtract(slice.end_ns, slice.begin_ns)));
    emit_at(exporter, event, slice.begin_ns);
}

static unsigned claim_kernel_track(struct exporter *exporter, uint32_t queue,
                                   const struct timeline_detail *detail)
{
    struct track *tracks = exporter->tracks[queue];
    unsigned track = TRACK_FIRST_KERNELS;
    while (track + 1 < TRACKS_PER_QUEUE && tracks[track].busy_until_ns > detail->begin_ns)
        track++;
    tracks[track].busy_until_ns = detail->end_ns;
    return track;
}

static const char *kernel_name(const struct exporter *exporter, uint32_t dispatch)
{
    return exporter->explanation->kernels[exporter->explanation->kernel_of_dispatch[dispatch]].name;
}

static void emit_dispatch(struct exporter *exporter, uint32_t index)
{
    const struct timeline_dispatch *dispatch = &exporter->timeline->dispatches[index];
    const struct timeline_detail *detail = timeline_detail(exporter->timeline, dispatch);
    json_t *arguments =
        json_pack("{s:s, s:o, s:o, s:o}", "path", path_name(dispatch->path), "frame",
                  json_count(dispatch->frame), "bound_bytes", json_count(dispatch->bound_bytes),
                  "thread", json_count(dispatch->tid));
    if (detail->has_waves)
        json_object_set_new(arguments, "waves", json_count(detail->waves));
    if (detail->has_valu_instructions)
        json_object_set_new(arguments, "valu_instructions", json_count(detail->valu_instructions));
    emit_slice(exporter,
               (struct slice){
                   .name = kernel_name(exporter, index),
                   .queue = dispatch->queue,
                   .track = detail->end_ns ? claim_kernel_track(exporter, dispatch->queue, detail)
                                           : TRACK_FIRST_KERNELS,
                   .begin_ns = detail->end_ns ? detail->begin_ns : dispatch->submit_ns,
                   .end_ns = detail->end_ns,
                   .arguments = arguments,
               });
}

static void emit_operation(struct exporter *exporter, const struct timeline_operation *operation)
{
    const struct timeline *timeline = exporter->timeline;
    json_t *arguments = memory_require(json_object());
    if (operation->dispatch != TIMELINE_NONE) {
        json_object_set_new(arguments, "kernel",
                            json_text(kernel_name(exporter, operation->dispatch)));
        json_object_set_new(arguments, "path",
                            json_text(path_name(timeline->dispatches[operation->dispatch].path)));
    }
    if (operation->kind == OPERATION_ALLOC)
        json_object_set_new(arguments, "bytes", json_count(operation->bytes));
    const struct timeline_operation *outermost =
        operation->parent == TIMELINE_NONE ? operation : &timeline->operations[operation->parent];
    emit_slice(exporter,
               (struct slice){
                   .name = operation_kind_name(operation->kind),
                   .queue = operation->queue,
                   .track = outermost->kind == OPERATION_RECLAIM ? TRACK_RECLAIM : TRACK_SCRATCH,
                   .begin_ns = operation->start_ns,
                   .end_ns = operation->end_ns,
                   .arguments = arguments,
               });
}

static void emit_problem(struct exporter *exporter, const struct timeline_problem *problem)
{
    if (problem->queue == TIMELINE_NONE)
        return;
    emit_slice(exporter,
               (struct slice){
                   .name = problem->kind == PROBLEM_QUEUE_ERROR ? "queue error" : problem->name,
                   .queue = problem->queue,
                   .track = TRACK_SCRATCH,
                   .begin_ns = problem->ns,
                   .arguments = json_pack("{s:o}", "message", json_text(problem->message)),
               });
}

static void emit_held(struct exporter *exporter, uint32_t index)
{
    const struct timeline_agent *agent = &exporter->timeline->agents[index];
    char *name = text_format("GPU %u scratch held", agent->ordinal);
    json_t *arguments = json_pack("{s:o}", "bytes", json_count(exporter->held.agents[index].bytes));
    emit_at(exporter, new_event("C", name, agent->process, arguments), exporter->held.booked_ns);
    free(name);
}

static void emit_moment(struct exporter *exporter, struct timeline_moment moment)
{
    if (moment.kind == MOMENT_DISPATCH)
        emit_dispatch(exporter, moment.item);
    else if (moment.kind == MOMENT_OPERATION_START)
        emit_operation(exporter, &exporter->timeline->operations[moment.item]);
    else if (moment.kind == MOMENT_PROBLEM)
        emit_problem(exporter, &exporter->timeline->problems[moment.item]);
    const uint32_t agent = held_scratch_advance(&exporter->held, moment);
    if (agent != TIMELINE_NONE)
        emit_held(exporter, agent);
}

void perfetto_write(const struct explanation *explanation, FILE *stream)
{
    const struct timeline *timeline = explanation->timeline;
    struct exporter exporter = {
        .explanation = explanation,
        .timeline = timeline,
        .stream = stream,
        .tracks = memory_zeroed(timeline->queue_count, sizeof *exporter.tracks),
    };
    held_scratch_init(&exporter.held, timeline);
    fputs("{\"traceEvents\":[", stream);
    for (uint32_t i = 0; i < timeline->process_count; i++) {
        char *name =
            text_format("%s, pid %u%s", timeline->processes[i].program, timeline->processes[i].pid,
                        timeline->header.simulated ? " (simulated GPU)" : "");
        emit(&exporter,
             new_event("M", "process_name", i, json_pack("{s:o}", "name", json_text(name))));
        free(name);
    }
    for (size_t i = 0; i < timeline->moment_count; i++)
        emit_moment(&exporter, timeline->moments[i]);
    fputs("\n]}\n", stream);
    held_scratch_free(&exporter.held);
    free(exporter.tracks);
}
