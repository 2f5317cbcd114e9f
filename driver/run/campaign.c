/* SPDX-License-Identifier: MIT */
#include "driver/run/campaign.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/memory.h"
#include "driver/model/arithmetic.h"
#include "driver/report/gate.h"
#include "driver/report/secrets.h"
#include "driver/report/terminal.h"
#include "driver/run/job_result.h"
#include "driver/run/provenance.h"
#include "driver/run/resume.h"

/* A result that is stored and not yet shown, as a surprise may still turn out to be a flake. */
struct suspect {
    struct job *first;
    size_t index; /* in the results */
    struct suspect *next;
};

struct campaign {
    const struct campaign_query *query;
    struct session *session;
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
    const struct campaign_query *query = campaign->query;
    struct results *results = &campaign->store.results;
    if (!results->version) {
        results->version = text_copy(SCRATCHCHECK_VERSION);
        results->command = text_copy(query->command);
        results->origin = provenance_origin(query->settings);
        if (!query->settings->keep_env)
            inherited_scratch_variables(&results->cleared);
    }
    results->repeat = larger(results->repeat, query->repeat);
    free(results->stopped);
    results->stopped = NULL;
    results->complete = false;

    for (size_t i = 0; query->part_of && i < query->part_of->count; i++)
        add_once(&results->part_of, query->part_of->items[i]);
    for (size_t i = 0; i < query->cases->count; i++) {
        const char *name = query->cases->items[i].name;
        add_once(&results->cases, name);
        campaign->widths.case_name = widest(campaign->widths.case_name, name);
    }
    for (size_t i = 0; i < campaign->session->targets.count; i++) {
        const struct target *target = &campaign->session->targets.items[i];
        add_once(&results->gpus, target->name);
        results_plan_target(results, target->name, target->machine_name, target->agent);
        campaign->widths.gpu = widest(campaign->widths.gpu, target->label);
    }
}

/* A round of all the cases comes before any repeat, and neighbouring jobs are on different GPUs. */
static void submit_more(struct campaign *campaign)
{
    const struct case_list *cases = campaign->query->cases;
    const size_t targets = campaign->session->targets.count;
    while (campaign->submitted < campaign->total && session_has_room(campaign->session)) {
        const size_t index = campaign->submitted++;
        const struct target *target = &campaign->session->targets.items[index % targets];
        const struct test_case *test_case = &cases->items[index / targets % cases->count];
        const uint64_t seed = campaign->query->settings->seed + index / targets / cases->count;
        if (resume_has(campaign->finished_earlier, test_case, target, seed))
            continue;
        session_submit(campaign->session, test_case, target, seed);
        campaign->latest_case = test_case->name;
    }
}

/* At once, so that neither a kill nor a dying machine can lose what was seen. */
static struct suspect *store_job(struct campaign *campaign, struct job *job)
{
    struct suspect *suspect = memory_zeroed(1, sizeof *suspect);
    *suspect = (struct suspect){job, campaign->store.results.run_count, campaign->suspects};
    campaign->suspects = suspect;
    campaign->has_invalid_case |= job->invalid_case;
    struct result result;
    job_result(job, &result);
    if (!store_add(&campaign->store, &result, &campaign->outcome->error))
        stop(campaign, CAMPAIGN_STOPPED, EXIT_BROKEN);
    return suspect;
}

static struct result *result_of(struct campaign *campaign, const struct suspect *suspect)
{
    return &campaign->store.results.runs[suspect->index];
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

/* Shows the result as it stands, and frees the suspect. */
static void close_suspect(struct campaign *campaign, struct suspect *suspect)
{
    struct suspect **link = &campaign->suspects;
    while (*link != suspect)
        link = &(*link)->next;
    *link = suspect->next;

    const struct campaign_query *query = campaign->query;
    const struct result *result = result_of(campaign, suspect);
    const struct job *job = suspect->first;
    if (!query->settings->json) {
        terminal_clear_progress(stdout);
        terminal_print_result(stdout, result, job->target->label, query->folder, campaign->widths);
        if (query->settings->verbose && job->timeline)
            terminal_print_events(stdout, job->timeline);
    }
    if (query->observe)
        query->observe(job, query->observer);
    campaign->has_enough |= query->is_enough && query->is_enough(result, query->question);
    job_free(suspect->first);
    free(suspect);
}

static void run_again_or_close(struct campaign *campaign, struct suspect *suspect,
                               enum run_status latest)
{
    struct result *result = result_of(campaign, suspect);
    const struct job *first = suspect->first;
    const bool is_surprise = latest == STATUS_FAIL || latest == STATUS_XPASS;
    if (is_surprise && !campaign->query->settings->inject &&
        result->rerun_records.count < campaign->query->reruns) {
        session_submit(campaign->session, first->test_case, first->target, first->seed)->context =
            suspect;
        return;
    }
    if (!is_surprise && result->rerun_records.count)
        call_it_a_flake(result);
    close_suspect(campaign, suspect);
}

/* Such a rerun neither confirms the first run nor clears it. */
static bool is_news_of_its_own(const struct job *rerun, const struct job *first)
{
    const enum run_status status = rerun->verdict.status;
    return status == STATUS_BROKEN || !rerun->record_path ||
           (status == STATUS_FAIL && first->verdict.status != STATUS_FAIL);
}

static void handle_ended(struct campaign *campaign, struct job *job)
{
    struct suspect *earlier = job->context;
    struct suspect *own = earlier ? NULL : store_job(campaign, job);
    session_check_gpu(campaign->session, job);
    const enum run_status status = job->verdict.status;
    if (job->stops_session) {
        error_set(&campaign->outcome->error, "%s", job->verdict.reason);
        stop(campaign, CAMPAIGN_STOPPED, EXIT_BROKEN);
    }

    if (own && job->stops_session) {
        result_free(result_of(campaign, own));
        job_result(job, result_of(campaign, own));
    } else if (earlier && is_news_of_its_own(job, earlier->first)) {
        close_suspect(campaign, earlier);
        own = store_job(campaign, job);
    } else if (earlier) {
        words_add(&result_of(campaign, earlier)->rerun_records, job_relative_record(job));
        job_free(job);
    }
    run_again_or_close(campaign, own ? own : earlier, status);
}

static void run_jobs(struct campaign *campaign)
{
    while (!campaign->has_enough && campaign->outcome->end == CAMPAIGN_FINISHED) {
        submit_more(campaign);
        if (!campaign->query->settings->json && campaign->latest_case)
            terminal_show_progress(stdout, campaign->store.results.run_count, campaign->total,
                                   campaign->latest_case);
        struct job *job = session_next(campaign->session);
        if (!job)
            break;
        handle_ended(campaign, job);
    }
}

static void print_gpus(FILE *stream, const struct session *session)
{
    struct words gpus = {0};
    for (size_t i = 0; i < session->targets.count; i++) {
        const struct target *target = &session->targets.items[i];
        if (target->machine || !target->runtime_version)
            words_add(&gpus, target->label);
        else
            words_add_format(&gpus, "%s (%s)", target->label,
                             target->probe->agents[target->agent].name);
    }
    char *list = words_join(&gpus, ", ");
    terminal_printf(stream, "%s: %s\n",
                    session->targets.items[0].machine ? "Simulated" : "Hardware", list);
    free(list);
    words_free(&gpus);
}

/* The library that was really loaded, which need not be the one that was asked for. */
static void print_runtime(FILE *stream, const struct session *session)
{
    for (size_t i = 0; i < session->targets.count; i++) {
        const struct target *target = &session->targets.items[i];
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

/* Says what is about to be tested, on what, and what was done to the environment and the folder. */
static void announce_run(FILE *stream, const struct session *session,
                         const struct run_settings *settings, const struct store *store)
{
    print_gpus(stream, session);
    print_runtime(stream, session);
    print_inherited(stream, settings->keep_env);
    if (store->earlier)
        terminal_printf(stream, "Earlier results are now in %s\n", store->earlier);
    if (store->results.run_count)
        fprintf(stream, "Resuming after %zu finished runs\n", store->results.run_count);
    fputc('\n', stream);
}

static bool begin(struct campaign *campaign)
{
    const struct campaign_query *query = campaign->query;
    struct results *results = &campaign->store.results;
    struct error *error = &campaign->outcome->error;
    campaign->finished_earlier = resume_begin(results, campaign->session, query->cases, error);
    if (!campaign->finished_earlier)
        return stop(campaign, CAMPAIGN_STOPPED, EXIT_BAD_INPUT);
    campaign->total = query->cases->count * campaign->session->targets.count * query->repeat;
    describe_plan(campaign);
    if (!store_begin(&campaign->store, error))
        return stop(campaign, CAMPAIGN_STOPPED, EXIT_BROKEN);
    announce_run(query->settings->json ? stderr : stdout, campaign->session, query->settings,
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
    secrets_hide_in_text(&results->stopped, campaign->query->settings->launcher);
    /* So that the file does not depend on which worker ended first. */
    if (results->run_count)
        qsort(results->runs, results->run_count, sizeof *results->runs, compare_runs);
    if (!store_finish(&campaign->store, &outcome->error))
        stop(campaign, CAMPAIGN_STOPPED, EXIT_BROKEN);

    if (outcome->end != CAMPAIGN_FINISHED)
        return;
    struct gate gate = {.must_test = campaign->query->settings->require_gpu};
    gate_add_results(&gate, results);
    outcome->exit_code = campaign->has_invalid_case ? EXIT_BAD_INPUT : gate_exit_code(&gate);
    outcome->is_whole = gate_is_whole(&gate);
    if (gate.gaps.count)
        error_set(&outcome->error, "%s", gate.gaps.items[0]);
    else if (outcome->exit_code == EXIT_BROKEN && !gate.tally.statuses[STATUS_BROKEN])
        error_set(&outcome->error, "nothing ran, and --require-gpu makes that an error");
    gate_free(&gate);
}

static void conduct(struct campaign *campaign)
{
    const struct campaign_query *query = campaign->query;
    struct campaign_outcome *outcome = campaign->outcome;
    enum exit_code why = EXIT_BROKEN;
    if (!session_take_folder(campaign->session, query->folder, RECORDS_FOLDER, &why,
                             &outcome->error) ||
        !store_open(&campaign->store, query->folder, query->resume, &why, &outcome->error)) {
        stop(campaign, CAMPAIGN_STOPPED, why);
    } else if (!session_find_targets(campaign->session, &why, &outcome->error)) {
        const bool is_final = why == EXIT_BAD_INPUT || campaign->session->blames_machine;
        stop(campaign, is_final ? CAMPAIGN_STOPPED : CAMPAIGN_NOT_STARTED, why);
        /* Results that were to be resumed stay as they are. */
        if (!campaign->store.results.run_count) {
            campaign->finished_earlier = resume_begin(&campaign->store.results, campaign->session,
                                                      query->cases, &outcome->error);
            describe_plan(campaign);
            finish(campaign);
        }
    } else if (begin(campaign)) {
        run_jobs(campaign);
        session_abandon(campaign->session);
        while (campaign->suspects)
            close_suspect(campaign, campaign->suspects);
        terminal_clear_progress(query->settings->json ? stderr : stdout);
        finish(campaign);
        if (!query->settings->json)
            terminal_print_summary(stdout, &campaign->store.results);
    }
}

void campaign_run(struct session *session, const struct campaign_query *query,
                  struct campaign_outcome *outcome)
{
    *outcome = (struct campaign_outcome){.end = CAMPAIGN_FINISHED};
    struct campaign campaign = {
        .query = query, .session = session, .outcome = outcome, .store = {.folder_fd = -1}};
    conduct(&campaign);
    outcome->results = campaign.store.results;
    campaign.store.results = (struct results){0};
    store_close(&campaign.store);
    json_decref(campaign.finished_earlier);
}

void campaign_run_alone(const struct campaign_query *query, size_t max_workers,
                        struct campaign_outcome *outcome)
{
    *outcome = (struct campaign_outcome){.end = CAMPAIGN_STOPPED};
    struct session *session =
        session_open(query->settings, max_workers, &outcome->exit_code, &outcome->error);
    if (session)
        campaign_run(session, query, outcome);
    session_close(session);
}
