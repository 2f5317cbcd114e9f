/* SPDX-License-Identifier: MIT */
#include <stdlib.h>

#include "driver/base/file.h"
#include "driver/base/memory.h"
#include "driver/case/language.h"
#include "driver/cli/command.h"
#include "driver/run/provenance.h"
#include "driver/stress/reduce.h"
#include "driver/stress/search.h"
#include "driver/stress/soak.h"
#include "driver/stress/summary.h"

enum {
    DEFAULT_SECONDS = 60,
    DEFAULT_SHRINK_SECONDS = 300,
    MAX_SECONDS = CASE_MAX_SECONDS / 2, /* leaves room for a soak's deadline in its saved case */
    /* Past the worker's own deadlines, which say more about what it waited for. */
    SIMULATED_STALL_SECONDS = 12,
    HARDWARE_STALL_SECONDS = 60,
    MAX_JOBS = 256,
    MAX_WEIGHT = 10000,
};

static void report(struct stress *stress, const char *path)
{
    struct output_file file;
    const bool opened = output_file_open(&file, path, &stress->error);
    if (opened)
        summary_write_json(stress, file.stream);
    stress->is_broken |= !opened || !output_file_commit(&file, &stress->error);

    if (stress->settings->json)
        summary_write_json(stress, stdout);
    else
        summary_print(stress, stdout);
}

static int run_stress(struct stress *stress, size_t jobs, bool shrinks, const char *summary_path)
{
    enum exit_code why = EXIT_BROKEN;
    stress->session = session_open(stress->settings, jobs, &why, &stress->error);
    if (!stress->session ||
        !session_take_folder(stress->session, stress->folder, STRESS_RECORDS_FOLDER, &why,
                             &stress->error) ||
        !file_move_aside(summary_path, &stress->error) ||
        !session_find_targets(stress->session, &why, &stress->error))
        return command_fail(why, &stress->error);
    if (!stress_find_gpus(stress, &stress->error))
        return command_fail(stress_exit_code(stress), &stress->error);

    if (stress->options.soak)
        soak_run(stress);
    else
        search_run(stress);
    if (shrinks && !stress->options.soak)
        reduce_failures(stress);
    report(stress, summary_path);
    return stress->is_broken ? command_fail(EXIT_BROKEN, &stress->error)
                             : (int)stress_exit_code(stress);
}

/* A stream may be long, so a search gives --timeout to each step and not to each case. */
static void watch_for_stalls(struct run_settings *settings, uint64_t weight)
{
    const double usual =
        settings->sim ? SIMULATED_STALL_SECONDS + (double)(weight - 1) : HARDWARE_STALL_SECONDS;
    settings->stall_seconds = settings->timeout_seconds > 0 ? settings->timeout_seconds : usual;
    settings->timeout_seconds = 0;
}

static int stress_main(int argc, char **argv)
{
    struct run_settings settings;
    struct stress stress = {
        .settings = &settings,
        .options = {.seconds = DEFAULT_SECONDS,
                    .shrink_seconds = DEFAULT_SHRINK_SECONDS,
                    .max_cases = UINT64_MAX,
                    .max_failures = UINT64_MAX,
                    .weight = 1},
    };
    struct stress_options *chosen = &stress.options;
    uint64_t jobs = 0;
    bool no_shrink = false;
    bool has_search_option = false;
    const struct option_spec options[] = {
        {"duration", .value = "TIME", .seconds = &chosen->seconds,
         .help = "how long to search or soak (default 1m)"},
        {"soak", .flag = &chosen->soak, .help = "keep one process alive and watch for growth"},
        {"weight", .value = "N", .count = &chosen->weight, .minimum = 1, .maximum = MAX_WEIGHT,
         .help = "let launches check N times the data; try 100 on hardware"},
        {"max-cases", .value = "N", .count = &chosen->max_cases, .minimum = 1,
         .given = &has_search_option, .help = "stop after N cases on each GPU"},
        {"max-failures", .value = "N", .count = &chosen->max_failures, .minimum = 1,
         .given = &has_search_option, .help = "stop after N new symptoms"},
        {"shrink-time", .value = "TIME", .seconds = &chosen->shrink_seconds,
         .given = &has_search_option, .help = "the most to spend on each (default 5m)"},
        {"no-shrink", .flag = &no_shrink, .given = &has_search_option,
         .help = "save failing cases as they are"},
        {"jobs", 'j', .value = "N", .count = &jobs, .minimum = 1, .maximum = MAX_JOBS,
         .given = &has_search_option,
         .help = "workers at once (default: 1, or one per CPU with --sim)"},
        {0},
    };
    command_parse(&stress_command, argc, argv, options, &settings, NULL);
    if (chosen->seconds > MAX_SECONDS || chosen->shrink_seconds > MAX_SECONDS)
        return command_misused(&stress_command, "a time is over the limit of %d s", MAX_SECONDS);
    if (chosen->soak && has_search_option)
        return command_misused(&stress_command,
                               "--soak runs one case, so --max-cases, "
                               "--max-failures, --shrink-time, --no-shrink and -j do not apply");
    if (!chosen->soak)
        watch_for_stalls(&settings, chosen->weight);
    settings.known_by_symptom = true;
    stress.folder = settings.out ? settings.out : DEFAULT_OUT_FOLDER;

    stress.origin = provenance_origin(&settings);
    char *summary_path = text_format("%s/" SUMMARY_FILE, stress.folder);
    const int exit_code = run_stress(&stress, jobs, !no_shrink, summary_path);
    free(summary_path);
    stress_free(&stress);
    signals_pass_on_interruption();
    return exit_code;
}

const struct command stress_command = {
    .name = "stress",
    .summary = "Run seeded random cases, and shrink those that fail",
    .description = "Generates cases from the seed and judges them like any other. Failures are\n"
                   "grouped by symptom: known ones are counted, and each new one is shrunk to a\n"
                   "case file in --out. -v prints every case. The exit codes are those of 'run'.",
    .example = "scratchcheck stress --sim mi210 --duration 5s --seed 7\n"
               "scratchcheck stress --sim rx7900xtx --duration 5s --soak",
    .shared = SHARED_MACHINE | SHARED_SIMULATOR | SHARED_WORKERS | SHARED_POLICY | SHARED_KNOWN |
              SHARED_OUT | SHARED_JSON | SHARED_VERBOSE,
    .main = stress_main,
};
