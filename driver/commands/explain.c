/* SPDX-License-Identifier: MIT */
#include <string.h>

#include "driver/base/json.h"
#include "driver/base/layout.h"
#include "driver/base/memory.h"
#include "driver/cli/command.h"
#include "driver/explain/explain.h"
#include "driver/explain/inputs.h"

enum {
    JSON_FORMAT = 1
};

/* One bad file among many costs only its own explanation. */
static int explain_files(const struct explain_request *request, const struct words *files)
{
    int exit_code = EXIT_PASSED;
    for (size_t i = 0; i < files->count; i++) {
        struct error error;
        if (i && !request->json)
            putchar('\n');
        const int outcome = explain_file(request, files->items[i], &error);
        if (outcome != EXIT_PASSED)
            exit_code = command_fail(outcome, &error);
    }
    return exit_code;
}

static int explain_as_json(struct explain_request *request, const struct words *files)
{
    request->json = memory_require(json_array());
    json_t *root = memory_require(
        json_pack("{s:i, s:o}", "format", JSON_FORMAT, "explanations", request->json));
    const int exit_code = explain_files(request, files);
    if (json_array_size(request->json))
        json_print(root, stdout);
    json_decref(root);
    return exit_code;
}

static bool find_files(const struct explain_request *request, const struct words *paths,
                       struct words *files, struct error *error)
{
    for (size_t i = 0; i < paths->count; i++) {
        if (!inputs_find(paths->items[i], files, error))
            return false;
    }
    return files->count == 1 || !explain_request_needs_one_record(request) ||
           error_set(error,
                     "--counters, --perfetto and --case take one record, and there are %zu; "
                     "name one, such as %s",
                     files->count, files->items[0]);
}

static int explain(struct explain_request *request, const struct run_settings *settings,
                   const struct words *paths)
{
    if (!paths->count)
        return command_misused(&explain_command, "name a record, a folder or a file of rocprofv3");
    if (request->perfetto_path && request->case_path &&
        strcmp(request->perfetto_path, request->case_path) == 0)
        return command_misused(&explain_command, "--perfetto and --case name the same file");
    struct error error;
    struct policies *policies = policies_load(
        settings->expected ? settings->expected : layout_path(LAYOUT_EXPECTED), &error);
    if (!policies)
        return command_fail(settings->expected ? EXIT_BAD_INPUT : EXIT_BROKEN, &error);
    request->policies = policies;
    request->policy = settings->policy ? policies_find(policies, settings->policy, &error) : NULL;

    struct words files = {0};
    int exit_code = EXIT_PASSED;
    if ((settings->policy && !request->policy) || !find_files(request, paths, &files, &error))
        exit_code = command_fail(EXIT_BAD_INPUT, &error);
    else
        exit_code =
            settings->json ? explain_as_json(request, &files) : explain_files(request, &files);
    words_free(&files);
    policies_free(policies);
    return exit_code;
}

static int explain_main(int argc, char **argv)
{
    struct run_settings settings;
    struct explain_request request = {0};
    const struct option_spec options[] = {
        {"dispatches", .flag = &request.lists_dispatches, .help = "also list every dispatch"},
        {"counters", .value = "FILE", .texts = &request.counter_files,
         .help = "list them with the counters in this file of rocprofv3; may be repeated"},
        {"perfetto", .value = "FILE", .text = &request.perfetto_path,
         .help = "write a timeline that Perfetto opens"},
        {"case", .value = "FILE", .text = &request.case_path,
         .help = "write a case that replays the launches, without the program's code or names"},
        {"policy", .value = "RELEASE", .text = &settings.policy,
         .help = "assume this release's policy instead of the recorded runtime's"},
        {"expected", .value = "DIR", .text = &settings.expected,
         .help = "read policies from this folder"},
        {0},
    };
    struct words paths = {0};
    command_parse(&explain_command, argc, argv, options, &settings, &paths);
    const int exit_code = explain(&request, &settings, &paths);
    words_free(&request.counter_files);
    words_free(&paths);
    return exit_code;
}

const struct command explain_command = {
    .name = "explain",
    .summary = "Say what a program's scratch did, why, and what to change",
    .operands = "PATH...",
    .description =
        "A path is a record, a folder of 'trace' or 'run', or rocprofv3's scratch memory trace\n"
        "as CSV or JSON. The exit code is 0 whatever the answer is.",
    .example =
        "scratchcheck explain scratchcheck-trace\n"
        "scratchcheck explain scratchcheck-trace --perfetto timeline.json --case replay.yaml",
    .shared = SHARED_JSON,
    .main = explain_main,
};
