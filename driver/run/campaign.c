/* SPDX-License-Identifier: MIT */
#include "driver/run/campaign.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/memory.h"
#include "driver/report/terminal.h"
#include "driver/run/announce.h"
#include "driver/run/child.h"
#include "driver/run/context.h"
#include "driver/run/job_result.h"
#include "driver/run/rerun.h"
#include "driver/run/resume.h"

/* A surprise that is being run again. Its first job is the one that is reported. */
struct suspect {
    struct job *first;
    struct words rerun_records;
    struct suspect *next;
};

struct campaign {
    const struct campaign_request *request;
    struct supervisor *supervisor;
    struct campaign_outcome *outcome;
    struct store store;
    json_t *finished_earlier;
    struct suspect *suspects;
    struct column_widths widths;
    size_t total, submitted;
    const char *latest_case;
    bool has_enough, has_invalid_case;
};

static bool stop(struct campaign *campaign, enum campaign_end end, enum exit_code exit_code)
{
    campaign->outcome->end = end;
    campaign->outcome->exit_code = exit_code;
    return false;
}

static void add_once(struct words *words, const char *word)
{
    if (!words_contain(words, word))
        words_add(words, word);
}

static int widest(int width, const char *text)
{
    return (int)strlen(text) > width ? (int)strlen(text) : width;
}

static void describe_plan(struct campaign *campaign)
{
    const struct campaign_request *request = campaign->request;
    struct results *results = &campaign->store.results;
    if (!results->version) {
        results->version = text_copy(SCRATCHCHECK_VERSION);
        results->command = text_copy(request->command);
        if (!request->settings->keep_env)
            inherited_scratch_variables(&results->cleared);
    }
    words_free(&results->options);
    rerun_options(request->settings, &results->options);
    free(results->stopped);
    results->stopped = NULL;
    results->complete = false;

    for (size_t i = 0; request->part_of && i < request->part_of->count; i++)
        add_once(&results->part_of, request->part_of->items[i]);
    for (size_t i = 0; i < request->cases->count; i++) {
        const char *name = request->cases->items[i].name;
        add_once(&results->cases, name);
        campaign->widths.case_name = widest(campaign->widths.case_name, name);
    }
    for (size_t i = 0; i < supervisor_target_count(campaign->supervisor); i++) {
        const struct target *target = supervisor_target(campaign->supervisor, i);
        add_once(&results->gpus, target->name);
        campaign->widths.gpu = widest(campaign->widths.gpu, target->label);
    }
}

/* A round of all the cases comes before any repeat, and neighbouring jobs are on different GPUs. */
static void submit_more(struct campaign *campaign)
{
    const struct case_list *cases = campaign->request->cases;
    const size_t targets = supervisor_target_count(campaign->supervisor);
    while (campaign->submitted < campaign->total && supervisor_has_room(campaign->supervisor)) {
        const size_t index = campaign->submitted++;
        const struct target *target = supervisor_target(campaign->supervisor, index % targets);
        const struct test_case *test_case = &cases->items[index / targets % cases->count];
        const uint64_t seed = campaign->request->settings->seed + index / targets / cases->count;
        if (resume_has(campaign->finished_earlier, test_case, target, seed))
            continue;
        supervisor_submit(campaign->supervisor, test_case, target, seed);
        campaign->latest_case = test_case->name;
    }
}

static bool keep(struct campaign *campaign, const struct job *job, struct result *result)
{
    const struct campaign_request *request = campaign->request;
    if (!request->settings->json) {
        terminal_clear_progress(stdout);
        terminal_print_result(stdout, result, job->target->label, request->folder,
                              campaign->widths);
        if (request->settings->verbose && job->timeline)
            terminal_print_events(stdout, job->timeline);
    }
    campaign->has_invalid_case |= job->invalid_case;
    campaign->has_enough = request->is_enough && request->is_enough(result, request->question);
    return store_add(&campaign->store, result, &campaign->outcome->error) ||
           stop(campaign, CAMPAIGN_STOPPED, EXIT_BROKEN);
}

static void call_it_a_flake(struct result *result)
{
    /* A known failure that comes and goes is still known. */
    result->listed = result->status == STATUS_XPASS;
    free(result->reason);
    result->reason = text_copy(result->listed ? "its known failure showed only when it ran again"
                                              : "it failed, and passed when it ran again");
    result->status = STATUS_FLAKE;
}

/* Reports the first job, and frees the suspect. */
static bool close_suspect(struct campaign *campaign, struct suspect *suspect, bool is_flake)
{
    struct suspect **link = &campaign->suspects;
    while (*link != suspect)
        link = &(*link)->next;
    *link = suspect->next;

    struct result result;
    job_result(suspect->first, campaign->request->settings, &result);
    result.rerun_records = suspect->rerun_records;
    if (is_flake)
        call_it_a_flake(&result);
    const bool kept = keep(campaign, suspect->first, &result);
    job_free(suspect->first);
    free(suspect);
    return kept;
}

/* Frees the job, or holds on to it while it runs again. */
static bool handle_ended(struct campaign *campaign, struct job *job)
{
    const struct campaign_request *request = campaign->request;
    const enum run_status status = job->verdict.status;
    struct suspect *suspect = job->context;
    if (suspect && status != STATUS_BROKEN && job->record_path) {
        words_add(&suspect->rerun_records, job_relative_record(job));
        job_free(job);
    } else {
        /* A broken rerun says nothing on the first run, and is a result of its own. */
        suspect = memory_zeroed(1, sizeof *suspect);
        *suspect = (struct suspect){.first = job, .next = campaign->suspects};
        campaign->suspects = suspect;
    }

    const bool is_surprise = status == STATUS_FAIL || status == STATUS_XPASS;
    if (!is_surprise || request->settings->inject ||
        suspect->rerun_records.count == request->reruns)
        return close_suspect(campaign, suspect, !is_surprise && suspect->rerun_records.count);
    const struct job *first = suspect->first;
    supervisor_submit(campaign->supervisor, first->test_case, first->target, first->seed)->context =
        suspect;
    return true;
}

static bool run_jobs(struct campaign *campaign)
{
    struct error *error = &campaign->outcome->error;
    while (!campaign->has_enough) {
        submit_more(campaign);
        if (!campaign->request->settings->json && campaign->latest_case)
            terminal_show_progress(stdout, campaign->store.results.run_count, campaign->total,
                                   campaign->latest_case);
        struct job *job = supervisor_next(campaign->supervisor);
        if (!job)
            break;
        const bool must_stop = job->stop_reason != NULL;
        if (must_stop)
            error_set(error, "%s", job->stop_reason);
        if (!handle_ended(campaign, job) || must_stop)
            return stop(campaign, CAMPAIGN_STOPPED, EXIT_BROKEN);
    }
    return true;
}

static bool begin(struct campaign *campaign)
{
    const struct campaign_request *request = campaign->request;
    struct results *results = &campaign->store.results;
    struct error *error = &campaign->outcome->error;
    if (!resume_check(results, request->settings, campaign->supervisor, error))
        return stop(campaign, CAMPAIGN_STOPPED, EXIT_BAD_INPUT);
    campaign->finished_earlier = resume_keep_finished(results);
    campaign->total =
        request->cases->count * supervisor_target_count(campaign->supervisor) * request->repeat;
    describe_plan(campaign);
    if (!store_begin(&campaign->store, error))
        return stop(campaign, CAMPAIGN_STOPPED, EXIT_BROKEN);
    announce_run(request->settings->json ? stderr : stdout, campaign->supervisor, request->settings,
                 &campaign->store);
    return true;
}

static int compare_runs(const void *left, const void *right)
{
    const struct result *a = left;
    const struct result *b = right;
    int order = strcmp(a->case_name, b->case_name);
    order = order ? order : (a->seed > b->seed) - (a->seed < b->seed);
    order = order ? order : strcmp(a->machine ? a->machine : "", b->machine ? b->machine : "");
    return order ? order : (a->agent > b->agent) - (a->agent < b->agent);
}

static void finish(struct campaign *campaign)
{
    struct campaign_outcome *outcome = campaign->outcome;
    struct results *results = &campaign->store.results;
    if (signals_interruption()) {
        error_set(&outcome->error, "interrupted; add --resume to go on from here");
        stop(campaign, CAMPAIGN_STOPPED, EXIT_BROKEN);
    }
    /* Having no GPU is an answer, not a run cut short. */
    results->complete = outcome->end == CAMPAIGN_FINISHED || outcome->exit_code == EXIT_NOTHING_RAN;
    if (outcome->end != CAMPAIGN_FINISHED)
        results->stopped = text_copy(outcome->error.message);
    /* So that the file does not depend on which worker ended first. */
    if (results->run_count)
        qsort(results->runs, results->run_count, sizeof *results->runs, compare_runs);
    if (!store_finish(&campaign->store, &outcome->error))
        stop(campaign, CAMPAIGN_STOPPED, EXIT_BROKEN);

    const struct status_tally tally = results_tally(results);
    if (outcome->end == CAMPAIGN_FINISHED)
        outcome->exit_code =
            campaign->has_invalid_case ? EXIT_BAD_INPUT : status_tally_exit_code(&tally);
}

static void conduct(struct campaign *campaign)
{
    const struct campaign_request *request = campaign->request;
    struct campaign_outcome *outcome = campaign->outcome;
    enum exit_code why = EXIT_BROKEN;
    if (!store_open(&campaign->store, request->folder, request->resume, &why, &outcome->error)) {
        stop(campaign, CAMPAIGN_STOPPED, why);
    } else if (!supervisor_find_targets(campaign->supervisor, request->folder, &why,
                                        &outcome->error)) {
        const bool is_final =
            why == EXIT_BAD_INPUT || supervisor_context(campaign->supervisor)->found_wedged;
        stop(campaign, is_final ? CAMPAIGN_STOPPED : CAMPAIGN_NOT_STARTED, why);
        /* Results that were to be resumed stay as they are. */
        if (!campaign->store.results.run_count) {
            describe_plan(campaign);
            finish(campaign);
        }
    } else if (begin(campaign)) {
        run_jobs(campaign);
        supervisor_abandon(campaign->supervisor);
        while (campaign->suspects)
            close_suspect(campaign, campaign->suspects, false);
        terminal_clear_progress(request->settings->json ? stderr : stdout);
        finish(campaign);
        if (!request->settings->json)
            terminal_print_summary(stdout, &campaign->store.results);
    }
}

void campaign_run(struct supervisor *supervisor, const struct campaign_request *request,
                  struct campaign_outcome *outcome)
{
    *outcome = (struct campaign_outcome){.end = CAMPAIGN_FINISHED};
    struct campaign campaign = {.request = request, .supervisor = supervisor, .outcome = outcome};
    conduct(&campaign);
    outcome->results = campaign.store.results;
    campaign.store.results = (struct results){0};
    store_close(&campaign.store);
    json_decref(campaign.finished_earlier);
}
