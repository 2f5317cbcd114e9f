/* SPDX-License-Identifier: MIT */
#include "driver/run/job.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/worker_protocol.h"
#include "driver/base/file.h"
#include "driver/base/layout.h"
#include "driver/base/memory.h"
#include "driver/model/arithmetic.h"
#include "driver/run/kernel_log.h"
#include "driver/run/record_file.h"
#include "driver/run/signals.h"

#define LOG_FILE "log.txt"
#define GPU_RETRY_NS (20 * NS_PER_MS)
#define PROGRESS_POLL_NS NS_PER_SECOND

enum {
    LOG_TAIL_BYTES = 2000,
    DEFAULT_TIMEOUT_SECONDS = 60,
    GPU_WAIT_SECONDS = 600,
    /* However short --timeout is, a worker that does next to nothing has to start the runtime. */
    SHORTEST_CHECK_SECONDS = 10,
};

static struct job *job_new(enum job_kind kind, struct job_site *site, const char *spec,
                           const char *name)
{
    struct job *job = memory_zeroed(1, sizeof *job);
    *job = (struct job){.kind = kind,
                        .site = site,
                        .runtime = &site->runtime,
                        .machine = text_copy(spec),
                        .machine_name = name,
                        .seed = site->settings.seed,
                        .kernel_log_mark = -1};
    return job;
}

struct job *job_for_probe(struct job_site *site, const char *spec, const char *name)
{
    struct job *job = job_new(JOB_PROBE, site, spec, name);
    job->stage = JOB_PLANNED;
    if (!spec)
        gpu_lock_want_all(&job->gpu_lock);
    return job;
}

struct job *job_for_case(struct job_site *site, const struct test_case *test_case,
                         const struct target *target, uint64_t seed)
{
    struct job *job = job_new(JOB_CASE, site, target->machine, target->machine_name);
    job->test_case = test_case;
    job->target = target;
    job->seed = seed;
    return job;
}

void job_settle(struct job *job, enum run_status status, const char *reason)
{
    free(job->verdict.reason);
    job->verdict.status = status;
    job->verdict.reason = text_copy(reason);
    job->stage = JOB_ENDED;
}

/* Free memory and time belong to the whole GPU, so a neighbour would fail such a case. */
static bool measures_the_gpu(const struct plan_step *steps, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct plan_bounds *bounds = &steps[i].bounds;
        if (steps[i].action == ACTION_MEASURE &&
            (bounds->max_memory_growth != PLAN_UNSET || bounds->max_stall_percent != PLAN_UNSET))
            return true;
        if (measures_the_gpu(steps[i].steps, steps[i].step_count))
            return true;
    }
    return false;
}

/* Every simulated job has a GPU of its own, and a health check runs under the lock of its case. */
static void want_gpus(struct job *job)
{
    if (job->machine || job->kind != JOB_CASE)
        return;
    const struct timeline *probe = job->target->probe;
    job->gpu_lock.is_exclusive =
        job->test_case->disruptive || measures_the_gpu(job->plan.steps, job->plan.step_count);
    for (size_t i = 0; i < probe->agent_count; i++)
        if (i == job->target->agent || case_gpu_count(job->test_case) > 1)
            gpu_lock_want(&job->gpu_lock, probe->agents[i].location);
}

void job_plan(struct job *job, const struct case_target *resolution)
{
    struct error error;
    job->stage = JOB_PLANNED;
    job->invalid_case = !case_resolve(job->test_case, resolution, &job->plan, &error);
    if (job->invalid_case)
        job_settle(job, STATUS_BROKEN, error.message);
    else if (job->plan.skip_reason)
        job_settle(job, STATUS_SKIP, job->plan.skip_reason);
    else
        want_gpus(job);
}

double job_timeout_seconds(const struct job *job)
{
    const struct run_settings *settings = &job->site->settings;
    double seconds = DEFAULT_TIMEOUT_SECONDS;
    if (settings->timeout_seconds > 0)
        seconds =
            fmax(settings->timeout_seconds, job->kind == JOB_CASE ? 0 : SHORTEST_CHECK_SECONDS);
    else if (job->test_case && job->test_case->timeout_seconds)
        seconds = (double)job->test_case->timeout_seconds;
    return seconds * settings->timeout_multiplier;
}

static struct child_setup setup_of(const struct job *job)
{
    const struct run_settings *settings = &job->site->settings;
    struct child_setup setup = {
        .settings = settings,
        .runtime = job->runtime,
        .machine = job->machine,
        .seed = job->seed,
        .origin = "probe",
        .gpu = job->machine ? job->machine_name : "hardware",
        .machine_name = job->machine_name,
    };
    if (job->test_case) {
        setup.origin = "run";
        setup.case_name = job->test_case->name;
        setup.reference = job->test_case->reference;
        setup.gpu = job->target->card;
        setup.agent = job->target->agent;
    }
    if (job->kind == JOB_CASE)
        setup.inject =
            settings->inject || !job->machine ? settings->inject : case_sim_fault(job->test_case);
    return setup;
}

/* The folder is always a new one, so that no earlier evidence is overwritten. */
static char *create_folder(struct job_site *site, const struct child_setup *setup,
                           struct error *error)
{
    char *gpu = file_name_for(setup->gpu);
    char *name = file_name_for(setup->case_name ? setup->case_name : setup->origin);
    char *parent = text_format("%s/%s/%s", site->folder, site->records, gpu);
    char *folder = NULL;
    for (bool may_retry = folder_create(parent, error); may_retry;) {
        folder = text_format("%s/%s.%" PRIu64, parent, name, ++site->job_count);
        if (mkdir(folder, 0777) == 0)
            break;
        may_retry = errno == EEXIST;
        error_set(error, "%s: cannot create the folder: %s", folder, strerror(errno));
        free(folder);
        folder = NULL;
    }
    free(parent);
    free(name);
    free(gpu);
    return folder;
}

static bool add_arguments(const struct job *job, struct words *program, struct error *error)
{
    words_add(program, layout_path(LAYOUT_WORKER));
    if (job->test_case) {
        words_add(program, WORKER_RUN);
        words_add_format(program, "%s/plan.json", job->folder);
        return plan_save(&job->plan, program->items[program->count - 1], error);
    }
    words_add(program, job->kind == JOB_PROBE ? WORKER_PROBE : WORKER_DESCRIBE);
    if (job->kind == JOB_DESCRIPTION)
        words_add_format(program, "%s/" JOB_DESCRIPTION_FILE, job->folder);
    return true;
}

static char *cache_folder(const struct job_site *site)
{
    return text_format("%s/%s/.compiler-cache", site->folder, site->records);
}

void job_site_remove_cache(const struct job_site *site)
{
    char *cache = cache_folder(site);
    folder_remove(cache);
    free(cache);
}

static void set_unless_inherited(struct invocation *invocation, const char *name, const char *value)
{
    if (!getenv(name))
        invocation_set_variable(invocation, name, value);
}

static void set_variables(const struct job *job, struct invocation *invocation)
{
    for (size_t i = 0; i < job->plan.variable_count; i++)
        invocation_set_variable(invocation, job->plan.variables[i].name,
                                job->plan.variables[i].value);
    char *agent = text_format("%u", job->target ? job->target->agent : 0);
    invocation_set_variable(invocation, WORKER_AGENT_VARIABLE, agent);
    free(agent);
    /* A compiler under test that breaks every kernel is not the GPU's fault. */
    const bool takes_compiled =
        job->target && (job->kind == JOB_CASE || *job->target->probed_agent->problem);
    invocation_set_variable(invocation, WORKER_KERNELS_VARIABLE,
                            takes_compiled ? job->site->compiler.folder : NULL);

    /* Keeps the runtime's GPU core dumps and temporary files from going astray. */
    invocation_set_variable(invocation, "HSA_DISABLE_COREDUMP_ON_EXCEPTION", "1");
    invocation_set_variable(invocation, "TMPDIR", job->folder);

    /* Most of a worker's start is HIP compiling its own kernels: no images, and a cache, cut it. */
    char *cache = cache_folder(job->site);
    set_unless_inherited(invocation, "HSA_DISABLE_IMAGE", "1");
    set_unless_inherited(invocation, "AMD_COMGR_CACHE", "1");
    set_unless_inherited(invocation, "AMD_COMGR_CACHE_DIR", cache);
    free(cache);
}

/* A description's folder is not kept, so what its worker prints is shown. */
static bool start_process(struct job *job, const struct invocation *invocation, struct error *error)
{
    char *path = text_format("%s/" LOG_FILE, job->folder);
    const int log = job->kind == JOB_DESCRIPTION
                        ? fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0)
                        : open(path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
    const bool started =
        log >= 0 ? process_start(&job->process, invocation, log, job_timeout_seconds(job), error)
                 : error_set(error, "%s: cannot write: %s", path, strerror(errno));
    if (log >= 0)
        close(log);
    free(path);
    return started;
}

static bool start_worker(struct job *job, struct error *error)
{
    struct child_setup setup = setup_of(job);
    job->folder = create_folder(job->site, &setup, error);
    if (!job->folder)
        return false;
    setup.record = job->record_path = text_format("%s/record.jsonl", job->folder);

    struct words program = {0};
    struct invocation invocation = {0};
    bool started = add_arguments(job, &program, error) &&
                   child_prepare(&setup, &program, &invocation, error) &&
                   child_begin_record(&setup, &program, error);
    if (started) {
        set_variables(job, &invocation);
        started = start_process(job, &invocation, error);
    }
    invocation_free(&invocation);
    words_free(&program);
    return started;
}

static void stop_session(struct job *job, const char *reason)
{
    job->stops_session = true;
    job_settle(job, STATUS_BROKEN, reason);
}

static bool has_its_gpus(struct job *job, bool waits_for_own_jobs)
{
    struct error error;
    const enum gpu_lock_state state = gpu_lock_try(&job->gpu_lock, &error);
    const uint64_t now_ns = clock_now_ns();
    if (waits_for_own_jobs || !job->waits_since_ns)
        job->waits_since_ns = now_ns;
    const double seconds = (double)(now_ns - job->waits_since_ns) / NS_PER_SECOND;
    const bool is_late = state == GPU_LOCK_BUSY &&
                         seconds > GPU_WAIT_SECONDS * job->site->settings.timeout_multiplier;
    if (is_late)
        error_prefix(&error, "the GPU was not free within %.0f s: ", seconds);
    if (is_late || state == GPU_LOCK_FAILED)
        stop_session(job, error.message);
    return state == GPU_LOCK_HELD;
}

void job_try_start(struct job *job, bool has_siblings)
{
    if (!has_its_gpus(job, has_siblings))
        return;
    if (!job->machine)
        job->kernel_log_mark = kernel_log_open(KERNEL_LOG_DEVICE);
    job->stage = JOB_RUNNING;
    struct error error;
    if (!start_worker(job, &error))
        stop_session(job, error.message);
}

void job_start(struct job *job)
{
    while (job->stage == JOB_PLANNED) {
        job_try_start(job, false);
        if (job->stage == JOB_PLANNED)
            signals_sleep_until(job_next_look_ns(job));
        if (job->stage == JOB_PLANNED && signals_interruption())
            job_settle(job, STATUS_BROKEN, "interrupted");
    }
}

static bool is_watched(const struct job *job)
{
    return job->stage == JOB_RUNNING && job->kind == JOB_CASE &&
           job->site->settings.stall_seconds > 0 && !job->process.end.timed_out &&
           !job->process.end.interrupted;
}

static void time_out_if_stalled(struct job *job)
{
    const struct run_settings *settings = &job->site->settings;
    const uint64_t progress = record_file_progress(job->record_path), now_ns = clock_now_ns();
    if (progress != job->progress || !job->progress_ns) {
        job->progress = progress;
        job->progress_ns = now_ns;
    }
    if ((double)(now_ns - job->progress_ns) / NS_PER_SECOND >=
        settings->stall_seconds * settings->timeout_multiplier)
        process_set_timeout(&job->process, 0);
}

uint64_t job_next_look_ns(const struct job *job)
{
    if (is_watched(job))
        return smaller(job->process.deadline_ns, clock_now_ns() + PROGRESS_POLL_NS);
    if (job->stage == JOB_RUNNING)
        return job->process.deadline_ns;
    return job->stage == JOB_PLANNED && job->waits_since_ns ? clock_now_ns() + GPU_RETRY_NS
                                                            : UINT64_MAX;
}

bool job_poll(struct job *job)
{
    if (is_watched(job))
        time_out_if_stalled(job);
    return job->stage == JOB_RUNNING && process_has_ended(&job->process);
}

void job_extend(struct job *job)
{
    process_set_timeout(&job->process, job_timeout_seconds(job));
}

void job_stop(struct job *job)
{
    if (job->stage == JOB_RUNNING)
        process_interrupt(&job->process);
    job->stage = JOB_ENDED;
}

static bool close_record(const struct job *job, struct error *error)
{
    char tail[LOG_TAIL_BYTES + 1];
    char *path = text_format("%s/" LOG_FILE, job->folder);
    FILE *log = fopen(path, "rbe");
    free(path);
    size_t length = 0;
    if (log) {
        /* A shorter log refuses the seek, and is read from its start. */
        fseek(log, -LOG_TAIL_BYTES, SEEK_END);
        length = fread(tail, 1, LOG_TAIL_BYTES, log);
        fclose(log);
    }
    while (length && isspace((unsigned char)tail[length - 1]))
        length--;
    tail[length] = '\0';
    return child_end_record(job->record_path, &job->process.end, tail, error);
}

void job_judge(struct job *job)
{
    job->stage = JOB_ENDED;
    job->seconds = (double)(clock_now_ns() - job->process.start_ns) / NS_PER_SECOND;
    job->kernel_log = kernel_log_close(job->kernel_log_mark);
    job->kernel_log_mark = -1;

    struct error error;
    if (!close_record(job, &error)) {
        stop_session(job, error.message);
        return;
    }
    job->timeline = timeline_read(job->record_path, &error);
    if (!job->timeline)
        job_settle(job, STATUS_BROKEN, error.message);
    if (!job->timeline || job->kind != JOB_CASE)
        return;

    judge_timeline(job->site->judge, job->timeline, &job->verdict);
    if (target_has_vanished(job->target, job->timeline, job->verdict.status == STATUS_SKIP)) {
        error_set(&error, "%s, or a GPU beside it, has vanished since the run began%s%s",
                  job->target->label, job->verdict.reason ? ": " : "",
                  job->verdict.reason ? job->verdict.reason : "");
        stop_session(job, error.message);
    }
}

void job_run(struct job *job)
{
    job_start(job);
    if (job->stage != JOB_RUNNING)
        return;
    process_wait(&job->process);
    job_judge(job);
}

const char *job_relative_record(const struct job *job)
{
    return job->record_path ? job->record_path + strlen(job->site->folder) + 1 : NULL;
}

void job_remove_files(const struct job *job)
{
    if (job->folder)
        folder_remove(job->folder);
}

void job_free(struct job *job)
{
    if (!job)
        return;
    if (job->stage == JOB_RUNNING) {
        struct error ignored; /* nobody will judge this record */
        job_stop(job);
        close_record(job, &ignored);
    }
    gpu_lock_release(&job->gpu_lock);
    free(kernel_log_close(job->kernel_log_mark));
    plan_free(&job->plan);
    verdict_free(&job->verdict);
    timeline_free(job->timeline);
    free(job->machine);
    free(job->folder);
    free(job->record_path);
    free(job->kernel_log);
    free(job);
}
