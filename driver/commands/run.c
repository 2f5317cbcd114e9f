/* SPDX-License-Identifier: MIT */
#include <stdlib.h>

#include "driver/base/file.h"
#include "driver/cli/command.h"
#include "driver/reproducer/reproducer.h"
#include "driver/run/campaign.h"

enum {
    MAX_RERUNS = 100
};

static int run_campaign(const struct campaign_query *query, size_t jobs)
{
    struct campaign_outcome outcome;
    campaign_run_alone(query, jobs, &outcome);
    if (query->settings->json && outcome.results.version)
        results_write_json(&outcome.results, stdout);
    if (*outcome.error.message)
        command_fail(outcome.exit_code, &outcome.error);
    results_free(&outcome.results);
    signals_pass_on_interruption();
    return outcome.exit_code;
}

static void add_reproducer(const struct job *job, void *folder)
{
    reproducer_folder_add(folder, job);
}

/* Among many cases, one that no program can express must not turn a gate red. */
static int run_with_reproducers(struct campaign_query query, size_t jobs, const char *path)
{
    struct error error;
    if (!folder_create(path, &error))
        return command_fail(EXIT_BAD_INPUT, &error);
    struct reproducer_folder folder = {.path = path, .takes_passes = query.cases->count == 1};
    query.observe = add_reproducer;
    query.observer = &folder;
    int exit_code = run_campaign(&query, jobs);
    if (exit_code == EXIT_PASSED && folder.worst == REPRODUCER_FAILED)
        exit_code = EXIT_BROKEN;
    else if (exit_code == EXIT_PASSED && folder.worst == REPRODUCER_REFUSED && folder.takes_passes)
        exit_code = EXIT_BAD_INPUT;
    reproducer_folder_free(&folder);
    return exit_code;
}

static int run_main(int argc, char **argv)
{
    struct run_settings settings;
    struct case_list cases = {0};
    struct words suite_gpus = {0};
    struct campaign_query query = {
        .settings = &settings, .cases = &cases, .repeat = 1, .reruns = 1, .part_of = &suite_gpus};
    const char *tier = NULL;
    const char *part_of = NULL;
    const char *reproducers = NULL;
    uint64_t jobs = 0;
    const struct option_spec options[] = {
        {"tier", .value = "TIER", .text = &tier, .choices = tier_names,
         .help = "quick, standard, comprehensive or full"},
        {"repeat", .value = "N", .count = &query.repeat, .minimum = 1,
         .maximum = CAMPAIGN_MAX_REPEATS, .help = "run each case N times, each with the next seed"},
        {"reruns", .value = "N", .count = &query.reruns, .maximum = MAX_RERUNS,
         .help = "reruns of a surprise, to tell a flake (default 1)"},
        {"jobs", 'j', .value = "N", .count = &jobs, .minimum = 1, .maximum = CAMPAIGN_MAX_JOBS,
         .help = "workers at once (default: 1, or one per CPU with --sim)"},
        {"resume", .flag = &query.resume, .help = "go on from the results in --out"},
        {"part-of", .value = "GPU[,GPU...]", .text = &part_of,
         .help = "this is a piece of a suite on those GPUs, or on hardware[,TARGET...]"},
        {"reproducer", .value = "DIR", .text = &reproducers,
         .help = "write a HIP program and a report there for each failure"},
        {"dispatches", .flag = &settings.dispatches, .help = "record each dispatch's times"},
        {"counters", .flag = &settings.counters,
         .help = "the same, with its waves and vector-ALU instructions"},
        {0},
    };
    struct words operands;
    command_parse(&run_command, argc, argv, options, &settings, &operands);
    char *line = command_line(argc, argv);
    query.command = line;
    query.folder = settings.out ? settings.out : DEFAULT_OUT_FOLDER;

    struct error error;
    const bool is_valid =
        select_cases(&operands, tier, &cases, &error) &&
        (!part_of || targets_name_suite(part_of, &suite_gpus, &settings.suite_has_all, &error) ||
         error_prefix(&error, "--part-of: "));
    int exit_code = EXIT_BAD_INPUT;
    if (!is_valid)
        command_fail(exit_code, &error);
    else
        exit_code = reproducers ? run_with_reproducers(query, jobs, reproducers)
                                : run_campaign(&query, jobs);
    free(line);
    case_list_free(&cases);
    words_free(&suite_gpus);
    words_free(&operands);
    return exit_code;
}

const struct command run_command = {
    .name = "run",
    .summary = "Run cases on every GPU and judge them",
    .operands = "[CASE|GLOB|FILE...]",
    .description = "Runs each case in a process of its own on every GPU, and judges its data, the\n"
                   "runtime's invariants and the allocator's choices. With no case, it runs the\n"
                   "quick tier. Exits 0 if all passed, 1 on a failure, 2 on bad input, 77 if\n"
                   "nothing could run and 99 if the set-up is broken.",
    .example = "scratchcheck run --sim mi210,rx7900xtx\n"
               "scratchcheck run 'paths/*' --sim mi300x --repeat 2 -v",
    .shared = SHARED_MACHINE | SHARED_SIMULATOR | SHARED_WORKERS | SHARED_POLICY | SHARED_KNOWN |
              SHARED_OUT | SHARED_JSON | SHARED_VERBOSE,
    .main = run_main,
};
