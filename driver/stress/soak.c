/* SPDX-License-Identifier: MIT */
#include "driver/stress/soak.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "common/clock.h"
#include "driver/base/memory.h"
#include "driver/report/terminal.h"
#include "driver/stress/progress.h"
#include "driver/stress/window.h"

#define POLL_NS (250 * NS_PER_MS)

struct soak {
    struct stress *stress;
    struct tally *tally;
    struct test_case test_case;
    struct job *job;
    struct window window;
    uint64_t first_round_ns;
};

static void read_gauges(struct soak *soak, const struct timeline *rounds)
{
    if (rounds->memory_reading_count == 0)
        return;
    if (soak->first_round_ns == 0)
        soak->first_round_ns = rounds->memory_readings[0].ns;
    const double duration_ns = ceil(soak->stress->options.seconds) * NS_PER_SECOND;

    struct growth *growth = &soak->tally->growth;
    for (size_t i = 0; i < rounds->memory_reading_count; i++) {
        const struct timeline_memory *reading = &rounds->memory_readings[i];
        const double progress = (double)(reading->ns - soak->first_round_ns) / duration_ns;
        growth_read(growth, GAUGE_DEVICE_BYTES, progress,
                    reading->total_bytes - reading->free_bytes);
        growth_read(growth, GAUGE_HOST_BYTES, progress, reading->host_bytes);
    }
    for (size_t i = 0; i < rounds->operation_count; i++) {
        const struct timeline_operation *request = &rounds->operations[i];
        if (request->kind == OPERATION_ALLOC && request->start_ns > soak->first_round_ns &&
            request->end_line)
            growth_read(growth, GAUGE_REQUEST_NS,
                        (double)(request->start_ns - soak->first_round_ns) / duration_ns,
                        request->end_ns - request->start_ns);
    }
}

static void count_rounds(struct soak *soak, const struct timeline *rounds)
{
    soak->tally->cases += rounds->memory_reading_count / 2;
    tally_add_work(soak->tally, rounds);
    read_gauges(soak, rounds);
}

/* Time is judged on hardware only. */
static void judge_growth(const struct soak *soak)
{
    const struct growth *growth = &soak->tally->growth;
    struct observation observations[GAUGE_COUNT];
    size_t count = 0;
    for (enum gauge gauge = 0; gauge < GAUGE_COUNT; gauge++) {
        if (!growth_is_steady(growth, gauge) ||
            (gauge == GAUGE_REQUEST_NS && soak->tally->target->machine))
            continue;
        observations[count].symptom = gauges[gauge].symptom;
        snprintf(observations[count].message, sizeof observations[count].message,
                 "%s rose in every part of the soak", gauges[gauge].label);
        count++;
    }
    struct job *job = soak->job;
    if (!count || job->verdict.status == STATUS_BROKEN)
        return;
    verdict_free(&job->verdict);
    judge_timeline_with(soak->stress->session->site.judge, job->timeline, observations, count,
                        &job->verdict);
}

/* The process has ended by itself: what is left of its record is judged like any other. */
static void finish(struct soak *soak)
{
    struct stress *stress = soak->stress;
    stress->is_broken |= !window_write_back(&soak->window, false, &stress->error);
    job_judge(soak->job);
    if (soak->job->timeline) {
        count_rounds(soak, soak->job->timeline);
        judge_growth(soak);
    }
    stress_take_findings(stress, soak->tally, soak->job);
}

/* Ends the process, and leaves the rounds that the job's verdict is about as its record. */
static void fail(struct soak *soak)
{
    struct stress *stress = soak->stress;
    job_stop(soak->job);
    stress->is_broken |= !window_write_back(&soak->window, true, &stress->error);
    stress_take_findings(stress, soak->tally, soak->job);
}

static void judge_rounds(struct soak *soak, struct timeline *rounds)
{
    struct stress *stress = soak->stress;
    struct verdict *verdict = &soak->job->verdict;
    /* These rounds have ended well, though the process goes on. */
    rounds->end.line = UINT32_MAX;
    for (size_t i = 0; i < rounds->process_count; i++)
        rounds->processes[i].finished = true;
    judge_timeline(stress->session->site.judge, rounds, verdict);
    count_rounds(soak, rounds);
    if (verdict_first_surprise(verdict)) {
        fail(soak);
        return;
    }
    tally_add_findings(soak->tally, soak->job);
    verdict_free(verdict);
    job_extend(soak->job);
    stress->is_broken |= !window_advance(&soak->window, rounds, &stress->error);
}

static bool is_running(const struct soak *soak)
{
    return soak->job->stage == JOB_RUNNING;
}

static void tend(struct soak *soak)
{
    struct stress *stress = soak->stress;
    while (is_running(soak) && !stress_must_stop(stress)) {
        struct timeline *rounds = NULL;
        stress->is_broken |= !window_read(&soak->window, &rounds, &stress->error);
        if (!rounds)
            break;
        judge_rounds(soak, rounds);
        timeline_free(rounds);
    }
    if (!stress_must_stop(stress) && job_poll(soak->job))
        finish(soak);
}

static void start(struct soak *soak, struct stress *stress, struct tally *tally)
{
    struct generator generator = stress_generator(stress, tally->target);
    *soak = (struct soak){
        .stress = stress,
        .tally = tally,
        .test_case = generate_soak(&generator, (uint64_t)ceil(stress->options.seconds)),
    };
    soak->job =
        session_start(stress->session, &soak->test_case, tally->target, stress->settings->seed);
    if (!is_running(soak)) {
        stress->is_broken = true;
        error_set(&stress->error, "%s: %s", tally->target->label, soak->job->verdict.reason);
        return;
    }

    /* The deadline of a case is that of each round here; the saved case needs one for them all. */
    soak->test_case.timeout_seconds =
        (uint64_t)(ceil(stress->options.seconds) + job_timeout_seconds(soak->job));
    stress->is_broken |= !window_open(&soak->window, soak->job->record_path, &stress->error);
}

static void soak_free(struct soak *soak)
{
    if (is_running(soak)) {
        struct error unused; /* an earlier error, or the interruption, is the news */
        job_stop(soak->job);
        window_write_back(&soak->window, false, &unused);
    }
    window_close(&soak->window);
    job_free(soak->job);
    case_free(&soak->test_case);
}

void soak_run(struct stress *stress)
{
    struct soak *soaks = memory_zeroed(stress->tally_count, sizeof *soaks);
    const uint64_t start_ns = clock_now_ns();
    for (size_t i = 0; i < stress->tally_count; i++)
        start(&soaks[i], stress, &stress->tallies[i]);

    for (bool any_running = true; any_running && !stress_must_stop(stress);) {
        signals_wait_until(clock_now_ns() + POLL_NS);
        any_running = false;
        for (size_t i = 0; i < stress->tally_count; i++) {
            tend(&soaks[i]);
            any_running |= is_running(&soaks[i]);
        }
        progress_note(stress, start_ns);
    }
    terminal_clear_progress(stderr);

    for (size_t i = 0; i < stress->tally_count; i++)
        soak_free(&soaks[i]);
    free(soaks);
}
