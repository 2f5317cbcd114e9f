/* SPDX-License-Identifier: MIT */
#include "driver/run/announce.h"

#include <stdlib.h>

#include "driver/report/text.h"
#include "driver/run/child.h"

static void print_gpus(FILE *stream, const struct supervisor *supervisor)
{
    struct words gpus = {0};
    for (size_t i = 0; i < supervisor_target_count(supervisor); i++) {
        const struct target *target = supervisor_target(supervisor, i);
        if (target->machine)
            words_add(&gpus, target->label);
        else
            words_add_format(&gpus, "%s (%s)", target->label,
                             target->probe->agents[target->agent].name);
    }
    char *list = words_join(&gpus, ", ");
    terminal_printf(stream, "%s: %s\n",
                    supervisor_target(supervisor, 0)->machine ? "Simulated" : "Hardware", list);
    free(list);
    words_free(&gpus);
}

/* The library that was really loaded, which need not be the one that was asked for. */
static void print_runtime(FILE *stream, const struct supervisor *supervisor)
{
    for (size_t i = 0; i < supervisor_target_count(supervisor); i++) {
        const struct target *target = supervisor_target(supervisor, i);
        if (!target->runtime_version)
            continue;
        const struct timeline_process *process = &target->probe->processes[0];
        const struct timeline_library *library =
            process->cuda.loaded ? &process->cuda : &process->hsa;
        terminal_printf(stream, "Runtime: %s %s, %s\n", process->cuda.loaded ? "CUDA" : "ROCr",
                        library->version, library->path);
        return;
    }
}

static void print_inherited(FILE *stream, bool are_kept)
{
    struct words inherited = {0};
    inherited_scratch_variables(&inherited);
    char *list = words_quote(&inherited);
    if (inherited.count && are_kept)
        terminal_printf(stream, "Kept from the environment: %s\n", list);
    else if (inherited.count)
        terminal_printf(stream, "Cleared from the environment (--keep-env keeps them): %s\n", list);
    free(list);
    words_free(&inherited);
}

void announce_run(FILE *stream, const struct supervisor *supervisor,
                  const struct run_settings *settings, const struct store *store)
{
    print_gpus(stream, supervisor);
    print_runtime(stream, supervisor);
    print_inherited(stream, settings->keep_env);
    if (store->earlier)
        terminal_printf(stream, "Earlier results are now in %s\n", store->earlier);
    if (store->results.run_count)
        fprintf(stream, "Resuming after %zu finished runs\n", store->results.run_count);
    fputc('\n', stream);
}
