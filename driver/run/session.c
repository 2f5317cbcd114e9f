/* SPDX-License-Identifier: MIT */
#include "driver/run/session.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/fault.h"
#include "common/size.h"
#include "common/worker_protocol.h"
#include "driver/base/file.h"
#include "driver/base/layout.h"
#include "driver/base/memory.h"
#include "driver/gpu/access.h"
#include "driver/model/arithmetic.h"

/* What a worker takes on hardware, where scratch is not host memory: the runtime itself. */
#define RUNTIME_RESIDENT_BYTES (512 * MIB)

static bool check_settings(struct run_settings *settings, struct error *error)
{
    enum fault fault = FAULT_NONE;
    if (!fault_parse(settings->inject, &fault, error))
        return error_prefix(error, "--inject: ");
    settings->inject = fault == FAULT_NONE ? NULL : fault_describe(fault)->name;
    if (!settings->sim && fault_describe(fault)->agent == FAULT_BY_SIMULATOR)
        return error_set(error, "--inject %s needs --sim", settings->inject);
    if (!settings->sim && (settings->firmware_order || settings->no_guards))
        return error_set(error, "--firmware-order and --no-guards need --sim");

    struct words launcher = {0};
    const bool is_valid = !settings->launcher ||
                          words_split_command(&launcher, settings->launcher, error) ||
                          error_prefix(error, "--launcher: ");
    words_free(&launcher);
    return is_valid;
}

static bool load_judge(struct session *session, struct error *error)
{
    const struct run_settings *settings = &session->site.settings;
    struct judge_options options = {.expected_folder = settings->expected,
                                    .policy = settings->policy,
                                    .ignores_pins = settings->ignore_pins};
    if (settings->no_known_failures)
        options.known_failures = KNOWN_FAILURES_OFF;
    else if (settings->known_by_symptom)
        options.known_failures = KNOWN_FAILURES_BY_SYMPTOM;
    session->site.judge = judge_load(&options, error);
    return session->site.judge != NULL;
}

static bool set_up(struct session *session, enum exit_code *why, struct error *error)
{
    struct run_settings *settings = &session->site.settings;
    *why = EXIT_BAD_INPUT;
    if (!check_settings(settings, error) || !load_judge(session, error))
        return false;
    if (settings->sim &&
        !machine_list_parse(settings->sim, layout_path(LAYOUT_GPUS), &session->machines, error))
        return error_prefix(error, "--sim: ");
    if (!compiler_open(&session->site.compiler, settings, error))
        return false;
    if (!settings->rocm && !settings->base_rocm)
        *why = EXIT_BROKEN;
    return runtime_find_for_workers(settings, &session->site.runtime, error);
}

struct session *session_open(const struct run_settings *settings, size_t max_workers,
                             enum exit_code *why, struct error *error)
{
    struct session *session = memory_zeroed(1, sizeof *session);
    session->site.settings = *settings;
    session->folder_lock = -1;
    session->capacity = load_capacity(max_workers || settings->sim ? max_workers : 1);
    if (!set_up(session, why, error)) {
        session_close(session);
        return NULL;
    }
    signals_watch_interruptions();
    return session;
}

bool folder_lock(const char *folder, int *lock, enum exit_code *why, struct error *error)
{
    *why = file_exists(folder) ? EXIT_BAD_INPUT : EXIT_BROKEN;
    if (!folder_create(folder, error))
        return false;
    *lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (*lock < 0)
        return error_set(error, "%s: %s", folder, strerror(errno));
    /* Some network file systems have no locks, and then there is no more to be done. */
    if (flock(*lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        *why = EXIT_BAD_INPUT;
        return error_set(error, "%s is in use by another run; give this one its own --out", folder);
    }
    return true;
}

bool session_take_folder(struct session *session, const char *folder, const char *records,
                         enum exit_code *why, struct error *error)
{
    if (!folder_lock(folder, &session->folder_lock, why, error))
        return false;
    session->site.records = records;
    session->site.folder = realpath(folder, NULL);
    return session->site.folder || error_set(error, "%s: %s", folder, strerror(errno));
}

/* The answer is valid until the next call, and its timeline as long as the session. */
static const struct probe *probe_once(struct session *session, const char *spec, const char *name)
{
    for (size_t i = 0; spec && i < session->probe_count; i++)
        if (strcmp(spec, session->probes[i].job->machine) == 0)
            return &session->probes[i];
    struct probe *probe = ARRAY_APPEND(session->probes, session->probe_count);
    *probe = probe_run(job_for_probe(&session->site, spec, name));
    session->blames_machine |= probe->blames_machine;
    return probe;
}

static bool add_machine(struct session *session, const struct machine *machine, enum exit_code *why,
                        struct error *error)
{
    const struct probe *probe =
        probe_once(session, machine ? machine->spec : NULL, machine ? machine->name : NULL);
    *why = EXIT_BROKEN;
    if (!probe->timeline)
        return error_set(error, "cannot list the GPUs of %s: %s",
                         machine ? machine->name : "this machine", probe->problem);
    if (!targets_add(&session->targets, machine, probe->timeline, session->site.judge, why, error))
        return false;
    if (probe->unusable && session->targets.count)
        targets_add_unusable(&session->targets, probe->timeline, probe->unusable);
    return true;
}

bool session_find_targets(struct session *session, enum exit_code *why, struct error *error)
{
    const struct machine_list *machines = &session->machines;
    *why = EXIT_BAD_INPUT;
    if (!targets_choose(&session->targets, &session->site.settings, error))
        return false;
    if (!machines->count && !add_machine(session, NULL, why, error))
        return false;
    for (size_t i = 0; i < machines->count; i++)
        if (!add_machine(session, machines->machines[i], why, error))
            return false;
    for (size_t i = 0; i < session->targets.count; i++)
        target_examine_kernels(&session->targets.items[i], &session->site.compiler);
    if (session->targets.count)
        return true;

    *why = probe_explain_no_gpu(&session->probes[0], error);
    session->blames_machine =
        !session->probes[0].unusable || device_access_check("", &(struct error){0}) != ACCESS_OPEN;
    return false;
}

static struct job *take_job(struct session *session, struct job **link)
{
    struct job *job = *link;
    *link = job->next;
    session->job_count--;
    return job;
}

void session_abandon(struct session *session)
{
    while (session->jobs)
        job_free(take_job(session, &session->jobs));
}

void session_close(struct session *session)
{
    if (!session)
        return;
    session_abandon(session);
    if (session->site.folder)
        job_site_remove_cache(&session->site);
    if (session->folder_lock >= 0)
        close(session->folder_lock);
    targets_free(&session->targets);
    machine_list_free(&session->machines);
    for (size_t i = 0; i < session->probe_count; i++)
        probe_free(&session->probes[i]);
    free(session->probes);
    judge_free(session->site.judge);
    runtime_free(&session->site.runtime);
    compiler_close(&session->site.compiler);
    free(session->site.folder);
    free(session);
}

static const char *reason_to_skip(const struct job *job)
{
    const struct target *target = job->target;
    if (job->test_case->disruptive && !target->machine && !job->site->settings.disruptive)
        return "it fills memory or provokes a fault: on hardware it needs --disruptive";
    return judge_listed_skip(job->site->judge, job->test_case->name, target->probe,
                             target->probed_agent);
}

/* Repeats the machine until it has the GPUs that the case needs. */
static char *enlarged_machine(const struct job *job)
{
    const struct target *target = job->target;
    struct words copies = {0};
    do
        words_add(&copies, target->machine);
    while (copies.count * target->probe->agent_count < case_gpu_count(job->test_case));
    char *spec = words_join(&copies, "+");
    words_free(&copies);
    return spec;
}

/* A case may use the GPUs beside its target, or describe another chip. */
static void plan_on(struct job *job, const struct timeline *probe)
{
    const struct timeline_agent *own = &probe->agents[job->target->agent];
    const struct case_target resolution = target_resolution(probe, own, job->site->judge);
    job_plan(job, &resolution);
    struct error error;
    for (const struct timeline_agent *agent = probe->agents;
         job->stage == JOB_PLANNED && agent < probe->agents + probe->agent_count; agent++) {
        const bool is_used = agent == own || (case_gpu_count(job->test_case) > 1 &&
                                              agent->hip_device != TIMELINE_NONE);
        if (is_used && !compiler_provide(&job->site->compiler, agent->isa, &error))
            job_settle(job, STATUS_BROKEN, error.message);
    }
}

static void plan_on_adapted_machine(struct session *session, struct job *job)
{
    struct error error;
    char *spec = enlarged_machine(job);
    char *overrides = case_sim_overrides(job->test_case);
    struct machine *machine =
        machine_parse(spec, *overrides ? overrides + 1 : NULL, layout_path(LAYOUT_GPUS), &error);
    free(overrides);
    free(spec);
    if (!machine) {
        error_prefix(&error, "it needs a machine that cannot be simulated: ");
        job_settle(job, STATUS_SKIP, error.message);
        return;
    }
    free(job->machine);
    job->machine = text_copy(machine->spec);
    free(machine);

    const struct probe *probe = probe_once(session, job->machine, job->machine_name);
    if (!probe->timeline)
        job_settle(job, STATUS_BROKEN, probe->problem);
    else if (job->target->agent >= probe->timeline->agent_count)
        job_settle(job, STATUS_SKIP, "the runtime rejects the GPU that it describes");
    else
        plan_on(job, probe->timeline);
}

static void plan(struct session *session, struct job *job)
{
    const struct target *target = job->target;
    const char *skip_reason = target->problem ? NULL : reason_to_skip(job);
    if (target->problem)
        job_settle(job, target->is_optional ? STATUS_SKIP : STATUS_BROKEN, target->problem);
    else if (skip_reason)
        job_settle(job, STATUS_SKIP, skip_reason);
    else if (job->machine)
        plan_on_adapted_machine(session, job);
    else
        plan_on(job, job->target->probe);
}

struct job *session_start(struct session *session, const struct test_case *test_case,
                          const struct target *target, uint64_t seed)
{
    struct job *job = job_for_case(&session->site, test_case, target, seed);
    plan(session, job);
    job_start(job);
    return job;
}

static void check_health(struct session *session, struct job *job)
{
    const struct process_end *end = &job->process.end;
    char *evidence =
        end->unkillable ? text_format("%s is wedged: a worker cannot be killed", job->target->label)
                        : probe_health(&session->site, job->target);
    if (!evidence)
        return;
    job->stops_session = true;
    /* A limit of the host stops a trivial launch too. */
    if (!verdict_has_symptom(&job->verdict, symptom_name(SYMPTOM_HOST_LIMIT))) {
        /* A worker that could not start the runtime found the GPU so, and did not make it so. */
        job->wedged =
            end->exit_code != WORKER_BROKEN || (job->timeline && job->timeline->launch_count);
        job_settle(job, STATUS_BROKEN, evidence);
    }
    free(evidence);
}

void session_check_gpu(struct session *session, struct job *job)
{
    const struct process_end *end = &job->process.end;
    const bool ended_well = !end->signal && (!end->exit_code || job->verdict.status == STATUS_SKIP);
    if (!ended_well && !end->interrupted && !job->stops_session)
        check_health(session, job);
    gpu_lock_release(&job->gpu_lock);
}

bool session_has_room(const struct session *session)
{
    return session->job_count < session->capacity.workers;
}

struct job *session_submit(struct session *session, const struct test_case *test_case,
                           const struct target *target, uint64_t seed)
{
    struct job **link = &session->jobs;
    while (*link)
        link = &(*link)->next;
    *link = job_for_case(&session->site, test_case, target, seed);
    session->job_count++;
    return *link;
}

static struct load load_of(const struct job *job)
{
    return (struct load){.workers = 1,
                         .resident_bytes =
                             job->machine ? job->plan.resident_bytes : RUNTIME_RESIDENT_BYTES};
}

/* No job overtakes another, so those that run come first, and a large one cannot starve. */
static void start_what_fits(struct session *session)
{
    struct load running = {0};
    for (struct job *job = session->jobs; job; job = job->next) {
        if (job->stage == JOB_NEW)
            plan(session, job);
        const struct load load = load_of(job);
        if (job->stage == JOB_PLANNED && load_admits(&running, &load, &session->capacity))
            job_try_start(job, running.workers > 0);
        if (job->stage != JOB_RUNNING)
            return;
        load_add(&running, &load);
    }
}

/* Returns the link to a job that has ended, or else NULL and the time to look again. */
static struct job **find_ended(struct session *session, uint64_t *deadline_ns)
{
    *deadline_ns = UINT64_MAX;
    for (struct job **link = &session->jobs; *link; link = &(*link)->next) {
        struct job *job = *link;
        if (job_poll(job))
            job_judge(job);
        if (job->stage == JOB_ENDED)
            return link;
        *deadline_ns = smaller(*deadline_ns, job_next_look_ns(job));
    }
    return NULL;
}

struct job *session_next_before(struct session *session, uint64_t latest_ns)
{
    while (session->jobs && !signals_interruption()) {
        start_what_fits(session);
        uint64_t deadline_ns = 0;
        struct job **ended = find_ended(session, &deadline_ns);
        /* What a worker found before the interruption stands. */
        if (ended && (!signals_interruption() || (*ended)->verdict.status == STATUS_FAIL))
            return take_job(session, ended);
        if (clock_now_ns() >= latest_ns)
            break;
        if (!signals_interruption())
            signals_wait_until(smaller(deadline_ns, latest_ns));
    }
    return NULL;
}

struct job *session_next(struct session *session)
{
    return session_next_before(session, UINT64_MAX);
}
