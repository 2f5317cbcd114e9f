/* SPDX-License-Identifier: MIT */
#include "driver/run/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/size.h"
#include "driver/base/exit_code.h"
#include "driver/base/memory.h"
#include "driver/run/signals.h"

#define LONGEST_TIMEOUT_SECONDS 1e9
#define FIRST_TO_BE_KILLED "1000"

/* A parent-death signal reaches one process only; this one passes it to the whole group. */
static _Noreturn void guard_group(pid_t supervisor)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    setpgid(0, 0);
    prctl(PR_SET_NAME, "scratch-guard");
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    /* So that it holds no pipe open and no lock. An old kernel refuses, which is harmless. */
    syscall(SYS_close_range, 0, ~0U, 0);
    while (getppid() == supervisor)
        sigwaitinfo(&all, NULL);
    kill(0, SIGKILL);
    _exit(EXIT_BROKEN);
}

/*
 * On an APU device memory is host memory that counts towards no process's size, so the kernel would
 * kill a bystander for a worker that fills it. If this fails, the worker runs all the same.
 */
static bool volunteer_for_oom_killer(void)
{
    const int file = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    return file >= 0 && write(file, FIRST_TO_BE_KILLED, strlen(FIRST_TO_BE_KILLED)) > 0;
}

/* Returns only if the program could not be started. */
static void become_child(const struct child *child, pid_t supervisor, pid_t group, int stdout_fd,
                         int stderr_fd)
{
    const struct rlimit no_core = {0};
    sigset_t none;
    sigemptyset(&none);
    volunteer_for_oom_killer();
    const int input_fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (setpgid(0, group) == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 &&
        getppid() == supervisor && input_fd >= 0 && dup2(input_fd, STDIN_FILENO) >= 0 &&
        dup2(stdout_fd, STDOUT_FILENO) >= 0 && dup2(stderr_fd, STDERR_FILENO) >= 0 &&
        setrlimit(RLIMIT_CORE, &no_core) == 0 && sigprocmask(SIG_SETMASK, &none, NULL) == 0)
        execvpe(child->argv.items[0], child->argv.items, child->environment.items);
}

/* Returns 0, or the errno of what failed in either process. */
static int spawn(struct process *process, const struct child *child, int stdout_fd, int stderr_fd)
{
    const pid_t supervisor = getpid();
    process->guard = fork();
    if (process->guard == 0)
        guard_group(supervisor);
    int report[2];
    if (process->guard < 0 || setpgid(process->guard, process->guard) != 0 ||
        pipe2(report, O_CLOEXEC) != 0)
        return errno;

    process->pid = fork();
    if (process->pid == 0)
        become_child(child, supervisor, process->guard, stdout_fd, stderr_fd);
    int cause = process->pid > 0 ? 0 : errno;
    if (process->pid == 0)
        _exit(write(report[1], &cause, sizeof cause) < 0 ? EXIT_BROKEN : EXIT_FAILED);
    close(report[1]);
    if (process->pid > 0 && read(report[0], &cause, sizeof cause) > 0)
        waitpid(process->pid, NULL, 0);
    close(report[0]);
    return cause;
}

static void end_group(const struct process *process)
{
    kill(-process->guard, SIGKILL);
    kill(process->guard, SIGKILL);
    waitpid(process->guard, NULL, 0);
}

bool process_start(struct process *process, const struct child *child, int stdout_fd, int stderr_fd,
                   double timeout_seconds, struct error *error)
{
    if (timeout_seconds > LONGEST_TIMEOUT_SECONDS)
        timeout_seconds = LONGEST_TIMEOUT_SECONDS;
    *process = (struct process){.start_ns = clock_now_ns()};
    process->deadline_ns = process->start_ns + (uint64_t)(timeout_seconds * NS_PER_SECOND);
    signals_watch_children();
    const int cause = spawn(process, child, stdout_fd, stderr_fd);
    if (cause == 0)
        return true;
    if (process->guard > 0)
        end_group(process);
    return error_set(error, "cannot start %s: %s", child->argv.items[0], strerror(cause));
}

static bool was_killed(const struct process *process)
{
    return process->end.timed_out || process->end.interrupted;
}

static void kill_group(struct process *process)
{
    kill(-process->guard, SIGKILL);
    kill(process->pid, SIGKILL); /* a launcher may have left the group */
    process->deadline_ns = clock_now_ns() + KILL_GRACE_SECONDS * NS_PER_SECOND;
}

bool process_has_ended(struct process *process)
{
    struct process_end *end = &process->end;
    int status = 0;
    struct rusage usage;
    if (wait4(process->pid, &status, WNOHANG, &usage) == process->pid) {
        process_end_take_status(end, status, &usage);
        end_group(process);
        return true;
    }

    const bool is_late = clock_now_ns() >= process->deadline_ns;
    if (was_killed(process) && is_late) {
        end->signal = SIGKILL;
        end->unkillable = true;
        end_group(process);
        return true;
    }
    if (!was_killed(process) && (is_late || signals_interruption())) {
        end->timed_out = is_late;
        end->interrupted = !is_late;
        kill_group(process);
    }
    return false;
}

void process_wait(struct process *process)
{
    while (!process_has_ended(process))
        signals_wait_until(process->deadline_ns);
}

void process_interrupt(struct process *process)
{
    if (!was_killed(process)) {
        process->end.interrupted = true;
        kill_group(process);
    }
    process_wait(process);
}

void process_end_take_status(struct process_end *end, int status, const struct rusage *usage)
{
    end->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    end->exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    end->max_rss_bytes = (uint64_t)usage->ru_maxrss * KIB;
}

char *process_end_describe(const struct process_end *end)
{
    if (end->unkillable)
        return text_copy("is stuck in the kernel and cannot be killed");
    if (end->timed_out)
        return text_copy("did not end by its deadline");
    if (end->interrupted)
        return text_copy("was interrupted");
    if (end->signal)
        return text_format("ended by signal %d (%s)", end->signal, strsignal(end->signal));
    return text_format("exited with %d", end->exit_code);
}
