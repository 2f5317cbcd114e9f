/* SPDX-License-Identifier: MIT */
#include "driver/base/json.h"
#include "driver/base/layout.h"
#include "driver/cli/command.h"
#include "driver/report/device_table.h"
#include "driver/run/inventory.h"

static int show_machine(const struct inventory_source *source, const char *profile_folder)
{
    struct inventory inventory;
    enum exit_code why;
    struct error error;
    if (!inventory_take(source, &inventory, &why, &error))
        return command_fail(why, &error);

    if (source->settings->json)
        json_print(inventory.devices, stdout);
    else
        device_table_print(stdout, inventory.devices);
    bool saved = !profile_folder || inventory_save_topology(&inventory, profile_folder, &error);
    inventory_free(&inventory);
    return saved ? EXIT_PASSED : command_fail(EXIT_BAD_INPUT, &error);
}

/* A machine whose GPUs the runtime does not know is passed over, as a run would skip it. */
static int show_machines(struct inventory_source *source, const struct machine_list *machines,
                         const char *profile_folder)
{
    if (!machines->count)
        return show_machine(source, profile_folder);
    if (machines->count > 1 && (source->settings->json || profile_folder))
        return command_misused(&devices_command, "--json and --save-profile take one machine");

    int outcome = EXIT_NOTHING_RAN;
    for (size_t i = 0; i < machines->count; i++) {
        if (i)
            putchar('\n');
        source->machine = machines->machines[i];
        int code = show_machine(source, profile_folder);
        if (code == EXIT_PASSED)
            outcome = code;
        else if (code != EXIT_NOTHING_RAN)
            return code;
    }
    return outcome;
}

static int show_with_runtime(const struct run_settings *settings, const struct judge *judge,
                             const struct machine_list *machines, const char *profile_folder)
{
    struct runtime runtime;
    struct error error;
    if (!runtime_find_for_workers(settings, &runtime, &error))
        return command_fail(settings->rocm || settings->base_rocm ? EXIT_BAD_INPUT : EXIT_BROKEN,
                            &error);
    struct inventory_source source = {.settings = settings, .runtime = &runtime, .judge = judge};
    int code = show_machines(&source, machines, profile_folder);
    runtime_free(&runtime);
    return code;
}

static int devices_main(int argc, char **argv)
{
    struct run_settings settings;
    const char *profile_folder = NULL;
    const struct option_spec options[] = {
        {"save-profile", .value = "DIR", .text = &profile_folder,
         .help = "capture this machine's topology, so that --sim DIR reproduces it"},
        {"keep-env", .flag = &settings.keep_env,
         .help = "show the limits under the scratch variables that are set, not the defaults"},
        {0},
    };
    command_parse(&devices_command, argc, argv, options, &settings, NULL);

    struct error error;
    struct machine_list machines = {0};
    if (settings.sim &&
        !machine_list_parse(settings.sim, layout_path(LAYOUT_GPUS), &machines, &error)) {
        error_prefix(&error, "--sim: ");
        return command_fail(EXIT_BAD_INPUT, &error);
    }
    struct judge *judge = judge_load(
        &(struct judge_options){.expected_folder = settings.expected, .policy = settings.policy},
        &error);
    int code = judge ? show_with_runtime(&settings, judge, &machines, profile_folder)
                     : command_fail(EXIT_BAD_INPUT, &error);
    judge_free(judge);
    machine_list_free(&machines);
    return code;
}

const struct command devices_command = {
    .name = "devices",
    .summary = "Show agents, memory pools, links and scratch limits",
    .example = "scratchcheck devices --sim mi300x+rx7900xtx\n"
               "scratchcheck devices --save-profile my-machine",
    .shared = SHARED_MACHINE | SHARED_POLICY | SHARED_JSON,
    .main = devices_main,
};
