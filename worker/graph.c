/* SPDX-License-Identifier: MIT */
#include <string.h>

#include "common/clock.h"
#include "driver/base/memory.h"
#include "worker/facts.h"
#include "worker/steps.h"
#include "worker/stream.h"

struct graph {
    const char *name;
    hipGraph_t captured;
    hipGraphExec_t executable;
    struct launch *launches;
};

static struct graph *graphs;
static size_t graph_count;

static struct graph *find(const char *name)
{
    for (size_t i = 0; i < graph_count; i++)
        if (strcmp(graphs[i].name, name) == 0)
            return &graphs[i];
    return NULL;
}

static void clear(struct graph *graph)
{
    REQUIRE_HIP(hipGraphExecDestroy, graph->executable);
    REQUIRE_HIP(hipGraphDestroy, graph->captured);
    while (graph->launches) {
        struct launch *launch = graph->launches;
        graph->launches = launch->next;
        launch_destroy(launch);
    }
}

void graph_capture(const struct plan_step *step)
{
    struct graph *graph = find(step->graph);
    if (graph)
        clear(graph);
    else
        graph = ARRAY_APPEND(graphs, graph_count);
    graph->name = step->graph;

    /* Replays wait, so every graph can use this stream's hold state, once it has been cleared. */
    struct stream *stream = stream_acquire(CAPTURE_STREAM);
    REQUIRE_HIP(hipStreamSynchronize, stream->handle);
    struct launch **end = &graph->launches;
    for (size_t i = 0; i < step->step_count; i++) {
        *end = launch_create(&step->steps[i], stream->gpu, stream->hold->device, false);
        end = &(*end)->next;
    }

    REQUIRE_HIP(hipStreamBeginCapture, stream->handle, HIP_CAPTURE_RELAXED);
    for (struct launch *launch = graph->launches; launch; launch = launch->next)
        launch_submit(launch, stream->handle);
    REQUIRE_HIP(hipStreamEndCapture, stream->handle, &graph->captured);
    REQUIRE_HIP(hipGraphInstantiateWithFlags, &graph->executable, graph->captured, 0);
    stream_release(stream);
}

void graph_replay(const char *name, const char *stream_name)
{
    const struct graph *graph = find(name);
    if (!graph)
        worker_broken("the plan replays '%s' before capturing it", name);
    struct stream *stream = stream_acquire(stream_name);
    if (stream->gpu != gpu_under_test())
        worker_broken("a graph cannot be replayed on another GPU's stream, as '%s' is",
                      stream_name);

    for (struct launch *launch = graph->launches; launch; launch = launch->next)
        launch_announce(launch, stream_name);
    REQUIRE_HIP(hipGraphLaunch, graph->executable, stream->handle);
    REQUIRE_HIP(hipStreamSynchronize, stream->handle);
    uint64_t completed_ns = clock_now_ns();
    for (struct launch *launch = graph->launches; launch; launch = launch->next)
        launch_check(launch, stream->handle, completed_ns);
    stream_release(stream);
    stream_sync(stream_name);
}
