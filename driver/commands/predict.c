/* SPDX-License-Identifier: MIT */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/machine.h"
#include "common/size.h"
#include "common/suggest.h"
#include "driver/base/document.h"
#include "driver/base/layout.h"
#include "driver/base/memory.h"
#include "driver/cli/command.h"
#include "driver/judge/policies.h"
#include "driver/predict/forecast.h"
#include "driver/predict/selection.h"
#include "driver/run/runtime.h"

enum {
    DEFAULT_STACK_BYTES = 1024, /* HIP's hipLimitStackSize */
    MAX_BLOCK = 1024,
};

struct arguments {
    const char *gpus, *grid, *block, *wave, *policy, *rocm, *expected;
    struct words files, variables, fail_on;
    uint64_t frame, stack_bytes;
    bool has_frame, json;
};

/* X, XxY or XxYxZ, with commas allowed too. */
static bool parse_axes(const char *option, const char *text, uint64_t axes[3], struct error *error)
{
    axes[0] = axes[1] = axes[2] = 1;
    bool ok = count_parse(text, &axes[0]) == NULL;
    const char *rest = text;
    for (size_t axis = 0; !ok && axis < 3 && *rest >= '1' && *rest <= '9'; axis++) {
        char *end;
        axes[axis] = strtoull(rest, &end, 10);
        ok = *end == '\0';
        rest = ok || !strchr("xX,", *end) ? "" : end + 1;
    }
    for (size_t axis = 0; axis < 3; axis++)
        ok = ok && axes[axis] >= 1 && axes[axis] <= UINT32_MAX;
    return ok || error_set(error, "--%s: '%s' is not one to three counts, such as 64 or 16x16",
                           option, text);
}

static bool parse_launch(const struct arguments *arguments, struct forecast_question *question,
                         struct error *error)
{
    uint64_t block[3];
    if (!parse_axes("block", arguments->block, block, error) ||
        (arguments->grid && !parse_axes("grid", arguments->grid, question->groups, error)))
        return false;
    if (block[0] > MAX_BLOCK || block[1] > MAX_BLOCK || block[0] * block[1] * block[2] > MAX_BLOCK)
        return error_set(error, "--block: a work-group has at most %d work-items", MAX_BLOCK);
    for (size_t axis = 0; axis < 3; axis++) {
        question->block[axis] = (uint32_t)block[axis];
        if (question->groups[axis] * block[axis] > UINT32_MAX)
            return error_set(error, "--grid: an axis has at most %" PRIu32 " work-items",
                             UINT32_MAX);
    }
    question->stack_bytes = arguments->stack_bytes;
    return true;
}

static bool parse_variable(const char *assignment, struct scratch_settings *settings,
                           struct error *error)
{
    const char *equals = strchr(assignment, '=');
    if (!equals)
        return error_set(error, "--env: '%s' is not NAME=VALUE", assignment);
    char *name = text_format("%.*s", (int)(equals - assignment), assignment);
    bool known = scratch_settings_set(settings, name, equals + 1);
    if (!known) {
        struct suggestion suggestion = {.typed = name};
        for (enum scratch_variable i = 0; i < SCRATCH_VARIABLE_COUNT; i++)
            suggestion_offer(&suggestion, scratch_variable_name(i));
        error_set(error, "--env: the scratch allocator does not read '%s'", name);
        suggestion_append(&suggestion, error);
    } else if (equals[1 + strspn(equals + 1, "0123456789")]) {
        fprintf(stderr, "scratchcheck: warning: ROCr reads only the leading digits of %s\n", name);
    }
    free(name);
    return known;
}

static bool parse_question(const struct arguments *arguments, struct forecast_question *question,
                           unsigned *failing_paths, struct error *error)
{
    if (!arguments->gpus)
        return error_set(error, "name a GPU with --gpu");
    if (arguments->has_frame == (arguments->files.count > 0))
        return error_set(error, "give either --frame or a file");
    if (arguments->wave && !arguments->has_frame)
        return error_set(error, "--wave goes with --frame: a compiled kernel has its own");
    if (arguments->policy && arguments->rocm)
        return error_set(error, "give either --policy or --rocm");

    for (size_t i = 0; i < arguments->variables.count; i++) {
        if (!parse_variable(arguments->variables.items[i], &question->settings, error))
            return false;
    }
    for (size_t i = 0; i < arguments->fail_on.count; i++) {
        unsigned paths;
        if (!path_set_parse(arguments->fail_on.items[i], &paths, error))
            return error_prefix(error, "--fail-on: ");
        *failing_paths |= paths;
    }
    /* A build check that rejects use-once must not pass what is worse. */
    if (*failing_paths & PATH_BIT(PATH_USE_ONCE))
        *failing_paths |= PATH_BIT(PATH_REDUCED);
    if (*failing_paths & PATH_BIT(PATH_REDUCED))
        *failing_paths |= PATH_BIT(PATH_REFUSED);
    return parse_launch(arguments, question, error);
}

/* That of the runtime that `run` would test. Its version is in its file's name. */
static const struct policy *choose_policy(const struct arguments *arguments,
                                          const struct policies *policies, struct error *error)
{
    if (arguments->policy)
        return policies_find(policies, arguments->policy, error);
    const char *choice = arguments->rocm ? arguments->rocm : getenv("SCRATCHCHECK_ROCM");
    struct runtime runtime;
    if (!runtime_find(choice && *choice ? choice : NULL, NULL, &runtime, error))
        return choice && *choice ? NULL : policies_newest(policies);

    char *file = realpath(runtime.hsa_library, NULL);
    const char *suffix = file ? strstr(strrchr(file, '/'), ".so.") : NULL;
    bool known;
    const struct policy *policy =
        policies_for_runtime(policies, suffix ? suffix + strlen(".so.") : NULL, &known);
    if (!known)
        fprintf(stderr, "scratchcheck: warning: %s is of no release that has a policy; using %s\n",
                runtime.hsa_library, policy->name);
    free(file);
    runtime_free(&runtime);
    return policy;
}

static const char *gpu_name(const struct machine *machine, size_t gpu)
{
    return machine->gpu_count == 1 ? machine->name : machine->gpus[gpu].name;
}

static bool add_frame(const struct arguments *arguments, const struct machine *machine, size_t gpu,
                      struct forecast *forecast, struct error *error)
{
    struct code_kernel kernel = {
        .frame = (uint32_t)arguments->frame,
        .wave = arguments->wave ? (uint32_t)strtoul(arguments->wave, NULL, 10) : 0,
    };
    return forecast_add(forecast, gpu_name(machine, gpu), &machine->gpus[gpu], &kernel, error);
}

static bool add_kernels(const struct binary *binary, const struct machine *machine, size_t gpu,
                        struct forecast *forecast, struct error *error)
{
    const struct profile *profile = &machine->gpus[gpu];
    struct code_kernel *kernels;
    size_t count;
    bool ok = selection_for_target(binary, profile_target(profile).name, &kernels, &count, error);
    for (size_t i = 0; ok && i < count; i++)
        ok = forecast_add(forecast, gpu_name(machine, gpu), profile, &kernels[i], error);
    free(kernels);
    return ok;
}

/* With no binary, the frame is meant. Of `all` GPUs, those that it cannot run on are left out. */
static bool add_gpus(const struct arguments *arguments, const struct binary *binary,
                     const struct machine_list *machines, struct forecast *forecast,
                     struct error *error)
{
    bool any = false;
    for (size_t i = 0; i < machines->count; i++) {
        const struct machine *machine = machines->machines[i];
        for (size_t gpu = 0; gpu < machine->gpu_count; gpu++) {
            bool added = binary ? add_kernels(binary, machine, gpu, forecast, error)
                                : add_frame(arguments, machine, gpu, forecast, error);
            if (!added && !name_equals(arguments->gpus, "all"))
                return false;
            any |= added;
        }
    }
    return any;
}

static bool make_forecast(const struct arguments *arguments, struct forecast *forecast,
                          struct error *error)
{
    struct machine_list machines;
    if (!machine_list_parse(arguments->gpus, layout_path(LAYOUT_GPUS), &machines, error))
        return false;
    bool ok = !arguments->has_frame || add_gpus(arguments, NULL, &machines, forecast, error);
    for (size_t i = 0; ok && i < arguments->files.count; i++) {
        const char *path = arguments->files.items[i];
        struct binary binary;
        if (!(ok = binary_read(path, &binary, error)))
            break;
        ok = add_gpus(arguments, &binary, &machines, forecast, error) ||
             error_prefix(error, "%s: ", path);
        binary_free(&binary);
    }
    machine_list_free(&machines);
    return ok;
}

static int report(const struct forecast *forecast, unsigned failing_paths, bool json)
{
    if (json)
        forecast_print_json(forecast, stdout);
    else
        forecast_print_table(forecast, stdout);

    size_t failing = 0;
    unsigned taken = 0;
    for (size_t i = 0; i < forecast->count; i++) {
        unsigned path = PATH_BIT(forecast->launches[i].prediction.path) & failing_paths;
        failing += path != 0;
        taken |= path;
    }
    if (failing == 0)
        return EXIT_PASSED;
    struct error error;
    error_set(&error, "%zu of %zu launches would be %s", failing, forecast->count,
              path_set_format(taken, " or ").text);
    fflush(stdout);
    return command_fail(EXIT_FAILED, &error);
}

static int predict(const struct arguments *arguments)
{
    struct error error;
    struct forecast forecast = {0};
    unsigned failing_paths = 0;
    if (!parse_question(arguments, &forecast.question, &failing_paths, &error))
        return command_misused(&predict_command, "%s", error.message);

    struct policies *policies = policies_load(
        arguments->expected ? arguments->expected : layout_path(LAYOUT_EXPECTED), &error);
    if (policies)
        forecast.question.policy = choose_policy(arguments, policies, &error);
    int exit_code = forecast.question.policy && make_forecast(arguments, &forecast, &error)
                        ? report(&forecast, failing_paths, arguments->json)
                        : command_fail(EXIT_BAD_INPUT, &error);
    forecast_free(&forecast);
    policies_free(policies);
    return exit_code;
}

static int predict_main(int argc, char **argv)
{
    static const char *const waves[] = {"32", "64", NULL};
    struct arguments arguments = {.block = "64", .stack_bytes = DEFAULT_STACK_BYTES};
    const struct option_spec options[] = {
        {"gpu", .value = "GPU[,GPU...]", .text = &arguments.gpus,
         .help = "a card, a target, a profile, or all"},
        {"frame", .value = "BYTES", .size = &arguments.frame, .maximum = UINT32_MAX,
         .given = &arguments.has_frame, .help = "private bytes per lane, instead of a file"},
        {"grid", .value = "GROUPS", .text = &arguments.grid,
         .help = "work-groups, such as 100 or 64x64 (default: fill the device)"},
        {"block", .value = "ITEMS", .text = &arguments.block,
         .help = "work-items per group (default: 64)"},
        {"wave", .value = "LANES", .text = &arguments.wave, .choices = waves,
         .help = "32 or 64, with --frame (default: the GPU's own)"},
        {"stack", .value = "BYTES", .size = &arguments.stack_bytes, .maximum = UINT32_MAX,
         .help = "hipLimitStackSize, for kernels with a dynamic stack (default: 1024)"},
        {"env", .value = "NAME=VALUE", .texts = &arguments.variables,
         .help = "predict with this scratch variable set; may be repeated"},
        {"policy", .value = "RELEASE", .text = &arguments.policy,
         .help = "the ROCm release to predict for (default: the installed one)"},
        {"rocm", .value = "PATH", .text = &arguments.rocm,
         .help = "predict for the release of this runtime, which is not loaded"},
        {"expected", .value = "DIR", .text = &arguments.expected,
         .help = "read policies from here instead of the installed expected/"},
        {"fail-on", .value = "PATH", .texts = &arguments.fail_on,
         .help = "exit 1 if a launch takes this path; use-once covers reduced and refused"},
        {0},
    };
    struct run_settings settings;
    command_parse(&predict_command, argc, argv, options, &settings, &arguments.files);
    arguments.json = settings.json;

    int exit_code = predict(&arguments);
    words_free(&arguments.files);
    words_free(&arguments.variables);
    words_free(&arguments.fail_on);
    return exit_code;
}

const struct command predict_command = {
    .name = "predict",
    .summary = "Say what scratch a frame or a binary's kernels would get on any GPU",
    .operands = "[FILE...]",
    .description = "FILE is a code object, an offload bundle, an executable or a shared library.\n"
                   "No GPU is needed, and no runtime is started.",
    .example = "scratchcheck predict --gpu mi210,rx7900xtx --frame 704\n"
               "scratchcheck predict --gpu mi300x --fail-on use-once ./libkernels.so",
    .shared = SHARED_JSON,
    .main = predict_main,
};
