/* SPDX-License-Identifier: MIT */
#include "driver/explain/print.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/clock.h"
#include "common/size.h"
#include "driver/base/memory.h"
#include "driver/explain/wording.h"
#include "driver/report/text.h"

static void print_title(const struct timeline *timeline, const char *path, FILE *stream)
{
    const struct timeline_header *header = &timeline->header;
    const struct timeline_end *end = &timeline->end;
    terminal_colour_printf(stream, COLOUR_BOLD, "%s", path);
    terminal_printf(stream, ": %s", *header->case_name ? header->case_name : header->command);
    if (end->timed_out)
        fputs(", stopped at its deadline", stream);
    else if (end->signal)
        fprintf(stream, ", ended by signal %d (%s)", end->signal, strsignal(end->signal));
    else if (end->line)
        fprintf(stream, ", exited with %d", end->exit_code);
    fputc('\n', stream);
}

static void print_gpu_heading(const struct explanation *explanation, size_t index, FILE *stream)
{
    const struct timeline *timeline = explanation->timeline;
    const struct timeline_agent *agent = &timeline->agents[index];
    const struct timeline_process *process = &timeline->processes[agent->process];
    const struct gpu_rules *gpu = &explanation->gpus[index];
    terminal_printf(stream, "\nGPU %u (%s, %s) in process %u (%s), ROCr %s\n", agent->ordinal,
                    agent->target, timeline->header.simulated ? "simulated" : "hardware",
                    process->pid, process->program, process->hsa.version);
    if (gpu->policy)
        terminal_printf(
            stream, "  policy of ROCm %s: use-once limit %s, pool %s, async reclaim %s\n",
            gpu->policy->name,
            gpu->rules.always_retain ? "off" : size_format(gpu->rules.use_once_limit).text,
            size_format(gpu->rules.pool_bytes).text, gpu->rules.async_reclaim ? "on" : "off");
    for (size_t i = 0; i < process->setting_count; i++)
        terminal_printf(stream, "  %s=%s\n", process->settings[i].name, process->settings[i].value);
}

/* "use-once", or "1 primary, 7 reused". The caller frees it. */
static char *describe_paths(const struct kernel_usage *kernel)
{
    struct words parts = {0};
    for (enum scratch_path path = 0; path < PATH_COUNT; path++) {
        if (kernel->paths[path] == kernel->launches)
            words_add(&parts, path_name(path));
        else if (kernel->paths[path])
            words_add_format(&parts, "%" PRIu64 " %s", kernel->paths[path], path_name(path));
    }
    char *text = words_join(&parts, ", ");
    words_free(&parts);
    return text;
}

static void print_kernels(const struct explanation *explanation, size_t agent, FILE *stream)
{
    bool has_heading = false;
    size_t without_scratch = 0;
    for (size_t i = 0; i < explanation->kernel_count; i++) {
        const struct kernel_usage *kernel = &explanation->kernels[i];
        if (kernel->agent != agent)
            continue;
        if (!kernel->frame) {
            without_scratch++;
            continue;
        }
        if (!has_heading)
            fprintf(stream, "\n  %10s %8s  %-22s %10s %11s %9s  %s\n", "bytes/lane", "launches",
                    "path", "bound", "allocations", "stalled", "kernel");
        has_heading = true;
        char *paths = describe_paths(kernel);
        terminal_printf(stream, "  %10u %8" PRIu64 "  %-22s %10s %11" PRIu64 " %9s  %s%s\n",
                        kernel->frame, kernel->launches, paths,
                        size_format(kernel->most_bound_bytes).text, kernel->allocations,
                        duration_format(kernel->stall_ns).text, kernel->name,
                        kernel->dynamic_stack ? " (dynamic stack)" : "");
        free(paths);
    }
    if (without_scratch)
        fprintf(stream, "  %zu kernel%s used no scratch.\n", without_scratch,
                plural(without_scratch));
}

static void print_diagnosis(const struct diagnosis *diagnosis, FILE *stream)
{
    fputs("\n  ", stream);
    terminal_colour_printf(stream,
                           diagnosis->trouble < TROUBLE_OCCUPANCY_CUT ? COLOUR_RED : COLOUR_YELLOW,
                           "%s", trouble_name(diagnosis->trouble));
    fprintf(stream, ", %" PRIu64 " launch%s\n", diagnosis->launches,
            diagnosis->launches == 1 ? "" : "es");
    paragraph_print(stream, "    ", diagnosis->text);
    for (size_t i = 0; i < diagnosis->remedy_count; i++)
        paragraph_print(stream, i ? "    or:     " : "    Remedy: ", diagnosis->remedies[i].text);
}

/* In milliseconds since the record began. */
static void print_time(const struct timeline *timeline, uint64_t ns, FILE *stream)
{
    if (ns)
        fprintf(stream, " %11.3f", ((double)ns - (double)timeline->header.ns) / NS_PER_MS);
    else
        fprintf(stream, " %11s", "-");
}

static void print_counter(bool is_known, uint64_t count, FILE *stream)
{
    if (is_known)
        fprintf(stream, " %10" PRIu64, count);
    else
        fprintf(stream, " %10s", "-");
}

static void print_dispatches(const struct explanation *explanation, FILE *stream)
{
    const struct timeline *timeline = explanation->timeline;
    fprintf(stream, "\n%8s %3s %5s %11s %11s %11s %11s %10s %10s  %-10s %s\n", "thread", "GPU",
            "queue", "submit ms", "begin ms", "end ms", "complete ms", "waves", "VALU", "path",
            "kernel");
    for (size_t i = 0; i < timeline->dispatch_count; i++) {
        const struct timeline_dispatch *dispatch = &timeline->dispatches[i];
        const struct timeline_queue *queue = &timeline->queues[dispatch->queue];
        const struct timeline_detail *detail = timeline_detail(timeline, dispatch);
        fprintf(stream, "%8u %3u %5u", dispatch->tid, timeline->agents[queue->agent].ordinal,
                queue->id);
        print_time(timeline, dispatch->submit_ns, stream);
        print_time(timeline, detail->begin_ns, stream);
        print_time(timeline, detail->end_ns, stream);
        print_time(timeline, detail->complete_ns, stream);
        print_counter(detail->has_waves, detail->waves, stream);
        print_counter(detail->has_valu_instructions, detail->valu_instructions, stream);
        terminal_printf(stream, "  %-10s %s\n", path_name(dispatch->path),
                        explanation->kernels[explanation->kernel_of_dispatch[i]].name);
    }
}

void explanation_print(const struct explanation *explanation, const char *path,
                       bool with_dispatches, FILE *stream)
{
    print_title(explanation->timeline, path, stream);
    if (with_dispatches)
        print_dispatches(explanation, stream);
    for (size_t agent = 0; agent < explanation->timeline->agent_count; agent++) {
        if (!explanation->gpus[agent].is_used)
            continue;
        print_gpu_heading(explanation, agent, stream);
        print_kernels(explanation, agent, stream);
        for (size_t i = 0; i < explanation->diagnosis_count; i++) {
            if (explanation->kernels[explanation->diagnoses[i].kernel].agent == agent)
                print_diagnosis(&explanation->diagnoses[i], stream);
        }
    }
    fputc('\n', stream);
    notes_print(stream, &explanation->notes);
    terminal_colour_printf(stream, COLOUR_BOLD, "%s\n", explanation->summary);
}
