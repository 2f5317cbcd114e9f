/* SPDX-License-Identifier: MIT */
#include "driver/stress/stress.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "driver/base/file.h"
#include "driver/base/memory.h"
#include "driver/report/gate.h"
#include "driver/report/terminal.h"
#include "driver/run/rerun.h"

bool stress_find_gpus(struct stress *stress, struct error *error)
{
    const size_t count = stress->session->targets.count;
    stress->tallies = memory_zeroed(count, sizeof *stress->tallies);
    for (size_t i = 0; i < count; i++) {
        const struct target *target = &stress->session->targets.items[i];
        if (!target->problem) {
            stress->tallies[stress->tally_count++].target = target;
            continue;
        }
        const enum run_status status = target->is_optional ? STATUS_SKIP : STATUS_BROKEN;
        terminal_printf(stderr, "%s: %s: %s\n", target->label, status_name(status),
                        target->problem);
    }
    return stress->tally_count > 0 || error_set(error, "no GPU can run a case");
}

struct generator stress_generator(const struct stress *stress, const struct target *target)
{
    return (struct generator){
        .target = &target->resolution,
        .random = stress->settings->seed,
        .weight = stress->options.weight,
        .may_disrupt = target->machine || stress->settings->disruptive,
    };
}

/* One harmless path component, and never that of an earlier example. */
static char *example_path(const struct stress *stress, const struct tally *tally,
                          const struct failure *failure)
{
    char *name = text_format("%s-%.100s-seed-%" PRIu64, failure->symptom, tally->target->label,
                             stress->settings->seed);
    for (char *letter = name; *letter; letter++)
        if (!isalnum((unsigned char)*letter))
            *letter = '-';
    char *path = text_format("%s/%s.yaml", stress->folder, name);
    for (unsigned number = 2; path_is_taken(path); number++) {
        free(path);
        path = text_format("%s/%s-%u.yaml", stress->folder, name, number);
    }
    free(name);
    return path;
}

void stress_save_example(struct stress *stress, const struct tally *tally, struct failure *failure,
                         const char *record_path)
{
    struct test_case *example = &failure->example;
    free(failure->record_path);
    free(failure->rerun);
    free(example->path);
    free(example->about);
    if (!failure->case_path)
        failure->case_path = example_path(stress, tally, failure);
    failure->record_path = text_copy(record_path);
    example->path = text_copy(failure->case_path);
    example->about = text_format("These steps do not end in %s.", failure->symptom);
    failure->rerun = rerun_command(example, tally->target, failure->seed, stress->settings);

    struct output_file file;
    const bool opened = output_file_open(&file, failure->case_path, &stress->error);
    if (opened)
        case_write(example, file.stream);
    stress->is_broken |= !opened || !output_file_commit(&file, &stress->error);
}

void stress_heed(struct stress *stress, struct job *job)
{
    session_check_gpu(stress->session, job);
    const struct verdict *verdict = &job->verdict;
    const bool never_judged = verdict->status == STATUS_BROKEN && verdict->finding_count == 0;
    if (!stress->is_broken && (job->stops_session || (never_judged && !job->invalid_case))) {
        stress->is_broken = true;
        error_set(&stress->error, "%s", verdict->reason);
    }
}

void stress_take_findings(struct stress *stress, struct tally *tally, struct job *job)
{
    const size_t count_before = tally->failure_count;
    const uint64_t examples = tally_add_findings(tally, job);
    for (size_t i = 0; i < tally->failure_count; i++) {
        struct failure *failure = &tally->failures[i];
        if (!(examples >> i & 1))
            continue;
        stress_save_example(stress, tally, failure, job->record_path);
        terminal_clear_progress(stderr);
        if (i >= count_before)
            terminal_colour_printf(stderr, COLOUR_RED, "%s: %s in %s: %s\n", tally->target->label,
                                   failure->symptom, job->test_case->name, failure->message);
    }
    stress_heed(stress, job);
    if (examples == 0 && !stress->is_broken)
        job_remove_files(job);
}

bool stress_must_stop(const struct stress *stress)
{
    return stress->is_broken || signals_interruption();
}

static void add_tally(struct gate *gate, const struct tally *tally, bool may_be_untried)
{
    for (const struct failure *failure = tally->failures;
         failure < tally->failures + tally->failure_count; failure++) {
        const enum run_status status = failure->known ? STATUS_XFAIL : STATUS_FAIL;
        gate_add_status(gate, failure->layer == LAYER_SETUP ? STATUS_BROKEN : status);
    }
    if (tally->launches)
        gate_add_status(gate, STATUS_PASS);
    else if (!tally->failure_count && !may_be_untried)
        gate_add_status(gate, STATUS_BROKEN);
}

uint64_t stress_new_failures(const struct stress *stress)
{
    uint64_t found = 0;
    for (size_t i = 0; i < stress->tally_count; i++)
        found += tally_new_failures(&stress->tallies[i]);
    return found;
}

enum exit_code stress_exit_code(const struct stress *stress)
{
    struct gate gate = {.must_test = stress->settings->require_gpu,
                        .is_broken = stress_must_stop(stress)};
    const struct target_list *targets = &stress->session->targets;
    for (size_t i = 0; i < targets->count; i++)
        if (targets->items[i].problem)
            gate_add_status(&gate, targets->items[i].is_optional ? STATUS_SKIP : STATUS_BROKEN);
    for (size_t i = 0; i < stress->tally_count; i++)
        add_tally(&gate, &stress->tallies[i],
                  stress_new_failures(stress) >= stress->options.max_failures);
    return gate_exit_code(&gate);
}

void stress_free(struct stress *stress)
{
    for (size_t i = 0; i < stress->tally_count; i++)
        tally_free(&stress->tallies[i]);
    free(stress->tallies);
    results_free(&(struct results){.origin = stress->origin});
    session_close(stress->session);
}
