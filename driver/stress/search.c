/* SPDX-License-Identifier: MIT */
#include "driver/stress/search.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/queue.h>

#include "common/clock.h"
#include "common/random.h"
#include "driver/base/memory.h"
#include "driver/report/terminal.h"
#include "driver/stress/progress.h"

/* A case that is yet to end. */
struct pending {
    struct test_case test_case;
    uint32_t device_seed;
    struct tally *tally;
    LIST_ENTRY(pending) link;
};

struct search {
    struct stress *stress;
    struct generator *generators; /* one for each tally */
    LIST_HEAD(, pending) pending;
    struct pending *next; /* generated while the workers are busy, or NULL */
    uint64_t submitted;
    uint64_t start_ns;
};

/* Every GPU gets a case, however short the time. */
static bool wants_more(const struct search *search)
{
    const struct stress *stress = search->stress;
    return (stress->seconds < stress->options.seconds || search->submitted < stress->tally_count) &&
           search->submitted / stress->tally_count < stress->options.max_cases;
}

static void generate_next(struct search *search)
{
    struct stress *stress = search->stress;
    const size_t index = search->submitted % stress->tally_count;
    struct generator *generator = &search->generators[index];
    struct pending *pending = search->next = memory_zeroed(1, sizeof *pending);
    pending->test_case = generate_case(generator);
    pending->device_seed = (uint32_t)random_next(&generator->random);
    pending->tally = &stress->tallies[index];
    LIST_INSERT_HEAD(&search->pending, pending, link);
}

static void submit_next(struct search *search)
{
    if (!search->next)
        generate_next(search);
    struct pending *pending = search->next;
    search->next = NULL;
    search->submitted++;
    session_submit(search->stress->session, &pending->test_case, pending->tally->target,
                   pending->device_seed)
        ->context = pending;
}

static void forget(struct pending *pending)
{
    LIST_REMOVE(pending, link);
    case_free(&pending->test_case);
    free(pending);
}

static void print_case(const struct job *job)
{
    terminal_printf(stderr, "--- # %s on %s, seed %u: %s\n", job->test_case->name,
                    job->target->label, (unsigned)job->seed, status_name(job->verdict.status));
    case_write(job->test_case, stderr);
}

static void take_job(struct search *search, struct job *job)
{
    struct stress *stress = search->stress;
    struct pending *pending = job->context;
    pending->tally->cases++;
    if (job->timeline)
        tally_add_work(pending->tally, job->timeline);
    terminal_clear_progress(stderr);
    if (stress->settings->verbose)
        print_case(job);
    stress_take_findings(stress, pending->tally, job);
    job_free(job);
    forget(pending);
}

void search_run(struct stress *stress)
{
    assert(stress->tally_count > 0);
    struct search search = {
        .stress = stress,
        .generators = memory_zeroed(stress->tally_count, sizeof *search.generators),
        .start_ns = clock_now_ns(),
    };
    for (size_t i = 0; i < stress->tally_count; i++)
        search.generators[i] = stress_generator(stress, stress->tallies[i].target);

    while (!stress_must_stop(stress) &&
           stress_new_failures(stress) < stress->options.max_failures) {
        while (wants_more(&search) && session_has_room(stress->session))
            submit_next(&search);
        if (!stress->session->job_count)
            break;
        const bool is_behind = wants_more(&search) && !search.next;
        struct job *job =
            session_next_before(stress->session, is_behind ? 0 : clock_now_ns() + NS_PER_SECOND);
        if (job)
            take_job(&search, job);
        else if (is_behind)
            generate_next(&search);
        progress_note(stress, search.start_ns);
    }
    terminal_clear_progress(stderr);

    session_abandon(stress->session);
    for (struct pending *pending = LIST_FIRST(&search.pending), *next; pending; pending = next) {
        next = LIST_NEXT(pending, link);
        forget(pending);
    }
    free(search.generators);
}
