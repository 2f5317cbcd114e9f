/* SPDX-License-Identifier: MIT */
#include <stdlib.h>

#include "driver/base/document.h"
#include "driver/base/layout.h"
#include "driver/base/memory.h"
#include "driver/cli/command.h"
#include "driver/judge/judge.h"
#include "driver/judge/repin.h"
#include "driver/report/text.h"
#include "driver/run/campaign.h"
#include "driver/run/signals.h"

static bool pin_record(struct repin *repin, const struct judge *judge, const char *path,
                       struct error *error)
{
    struct timeline *timeline = timeline_read(path, error);
    if (!timeline)
        return false;
    struct verdict verdict;
    judge_timeline(judge, timeline, &verdict);
    const char *obstacle = repin_add(repin, timeline, &verdict);
    if (obstacle)
        terminal_printf(stdout, "%s on %s is not pinned: %s\n", timeline->header.case_name,
                        timeline->header.gpu, obstacle);
    verdict_free(&verdict);
    timeline_free(timeline);
    return true;
}

static bool pin_results(const struct campaign_query *query, const struct results *results,
                        bool replaces_all, struct error *error)
{
    const struct run_settings *settings = query->settings;
    const char *folder = settings->expected ? settings->expected : layout_path(LAYOUT_EXPECTED);
    struct judge *judge =
        judge_load(&(struct judge_options){folder, settings->policy, .ignores_pins = true}, error);
    struct repin *repin = judge ? repin_open(folder, replaces_all, error) : NULL;

    bool ok = repin != NULL;
    for (size_t i = 0; ok && i < results->run_count; i++) {
        if (results->runs[i].status != STATUS_PASS)
            continue;
        char *path = text_format("%s/%s", query->folder, results->runs[i].record);
        ok = pin_record(repin, judge, path, error);
        free(path);
    }
    ok = ok && repin_save(repin, stdout, error);
    repin_close(repin);
    judge_free(judge);
    return ok;
}

static int run_and_pin(const struct campaign_query *query, size_t jobs, bool replaces_all)
{
    struct campaign_outcome outcome;
    campaign_run_alone(query, jobs, &outcome);
    signals_pass_on_interruption();

    int exit_code = outcome.exit_code;
    if (outcome.end == CAMPAIGN_FINISHED && exit_code != EXIT_PASSED)
        error_set(&outcome.error, "no pin was changed, because the run did not pass");
    else if (exit_code == EXIT_PASSED &&
             !pin_results(query, &outcome.results, replaces_all, &outcome.error))
        exit_code = EXIT_BROKEN;
    results_free(&outcome.results);
    return exit_code == EXIT_PASSED ? exit_code : command_fail(exit_code, &outcome.error);
}

static int pin_main(int argc, char **argv)
{
    uint64_t jobs = 0;
    const struct option_spec options[] = {
        {"jobs", 'j', .value = "N", .count = &jobs, .minimum = 1, .maximum = CAMPAIGN_MAX_JOBS,
         .help = "workers at once (default: 1, or one per CPU with --sim)"},
        {0},
    };
    struct run_settings settings;
    struct words operands;
    command_parse(&pin_command, argc, argv, options, &settings, &operands);
    if (settings.policy && name_equals(settings.policy, POLICY_NONE)) {
        words_free(&operands);
        return command_misused(&pin_command, "pins belong to a release, so they need a policy");
    }
    settings.ignore_pins = true;

    struct case_list cases = {0};
    char *line = command_line(argc, argv);
    const struct campaign_query query = {
        .settings = &settings,
        .cases = &cases,
        .folder = settings.out ? settings.out : DEFAULT_OUT_FOLDER,
        .command = line,
        .repeat = 1,
    };
    struct error error;
    int exit_code = select_cases(&operands, NULL, &cases, &error)
                        ? run_and_pin(&query, jobs, operands.count == 0)
                        : command_fail(EXIT_BAD_INPUT, &error);
    free(line);
    case_list_free(&cases);
    words_free(&operands);
    return exit_code;
}

const struct command pin_command = {
    .name = "pin",
    .summary = "Run cases and write their paths and sizes into expected/",
    .operands = "[CASE|GLOB...]",
    .description =
        "With no case, it replaces each GPU's pins for this runtime with those of the quick\n"
        "tier. Pins from a real GPU are marked as measured. Known failures, flakes, skips\n"
        "and other releases' pins stay as they are. If a case fails, nothing is written.",
    .example = "scratchcheck pin --sim mi210",
    .shared = SHARED_MACHINE | SHARED_WORKERS | SHARED_POLICY | SHARED_OUT,
    .main = pin_main,
};
