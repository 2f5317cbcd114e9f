/* SPDX-License-Identifier: MIT */
#include "driver/run/foreground.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/clock.h"
#include "driver/base/file.h"
#include "driver/base/memory.h"

#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"

static const int passed_on[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};

static bool is_executable(const char *path)
{
    return file_exists(path) && access(path, X_OK) == 0;
}

char *foreground_find_program(const char *name)
{
    if (strchr(name, '/'))
        return is_executable(name) ? text_copy(name) : NULL;
    const char *search_path = getenv("PATH");
    struct words folders = {0};
    words_split(&folders, search_path ? search_path : DEFAULT_PATH, ':');
    char *found = NULL;
    for (size_t i = 0; i < folders.count && !found; i++) {
        found = text_format("%s/%s", folders.items[i], name);
        if (!is_executable(found)) {
            free(found);
            found = NULL;
        }
    }
    words_free(&folders);
    return found;
}

static int spawn(const struct child *child, const sigset_t *mask, pid_t *pid)
{
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setsigmask(&attributes, mask);
    const int cause = posix_spawnp(pid, child->argv.items[0], NULL, &attributes, child->argv.items,
                                   child->environment.items);
    posix_spawnattr_destroy(&attributes);
    return cause;
}

/* Orphans come to this program, so each round of this reaches one more generation. */
static void kill_children(void)
{
    char *path = text_format("/proc/self/task/%d/children", getpid());
    FILE *stream = fopen(path, "re");
    char *word = NULL;
    size_t capacity = 0;
    while (stream && getdelim(&word, &capacity, ' ', stream) > 0) {
        const long pid = strtol(word, NULL, 10);
        if (pid > 0)
            kill((pid_t)pid, SIGKILL);
    }
    if (stream)
        fclose(stream);
    free(word);
    free(path);
}

struct watch {
    pid_t pid;
    bool has_ended, has_children;
    struct process_end *end;
};

static void reap(struct watch *watch)
{
    int status = 0;
    struct rusage usage;
    pid_t pid = 0;
    while ((pid = wait4(-1, &status, WNOHANG, &usage)) > 0) {
        if (pid != watch->pid)
            continue;
        watch->has_ended = true;
        process_end_take_status(watch->end, status, &usage);
    }
    watch->has_children = pid == 0;
}

/* Waits for one signal, or a second at most. Returns false once the time is up. */
static bool wait_step(struct watch *watch, const sigset_t *signals, double deadline_seconds)
{
    const double left = deadline_seconds - (double)clock_now_ns() / NS_PER_SECOND;
    if (left <= 0)
        return false;
    const struct timespec pause = {.tv_sec = left >= 1,
                                   .tv_nsec = left >= 1 ? 0 : (long)(left * NS_PER_SECOND)};
    siginfo_t received;
    if (sigtimedwait(signals, &received, &pause) > 0 && received.si_signo != SIGCHLD) {
        watch->end->interrupted |= received.si_signo != SIGUSR1 && received.si_signo != SIGUSR2;
        /* One from the terminal has reached the program already. */
        if (received.si_code != SI_KERNEL && !watch->has_ended)
            kill(watch->pid, received.si_signo);
    }
    reap(watch);
    return true;
}

static double seconds_from_now(double seconds)
{
    return (double)clock_now_ns() / NS_PER_SECOND + seconds;
}

static void wait_for_end(struct watch *watch, const sigset_t *signals, double timeout_seconds)
{
    double deadline = seconds_from_now(timeout_seconds > 0 ? timeout_seconds : INFINITY);
    while (!watch->has_ended && wait_step(watch, signals, deadline))
        continue;
    if (watch->has_ended)
        return;

    *watch->end = (struct process_end){.signal = SIGKILL, .timed_out = true};
    deadline = seconds_from_now(KILL_GRACE_SECONDS);
    kill(watch->pid, SIGKILL);
    do
        kill_children();
    while (wait_step(watch, signals, deadline) && watch->has_children);
    watch->end->unkillable = !watch->has_ended;
}

bool foreground_run(const struct child *child, double timeout_seconds, struct process_end *end,
                    struct error *error)
{
    sigset_t signals;
    sigset_t original;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    for (size_t i = 0; i < COUNT_OF(passed_on); i++)
        sigaddset(&signals, passed_on[i]);
    sigprocmask(SIG_BLOCK, &signals, &original);
    /* If it is inherited as ignored, the program's exit status is thrown away. */
    signal(SIGCHLD, SIG_DFL);
    if (timeout_seconds > 0)
        prctl(PR_SET_CHILD_SUBREAPER, 1);

    *end = (struct process_end){0};
    struct watch watch = {.end = end};
    const int cause = spawn(child, &original, &watch.pid);
    if (cause == 0)
        wait_for_end(&watch, &signals, timeout_seconds);
    sigprocmask(SIG_SETMASK, &original, NULL);
    return cause == 0 ||
           error_set(error, "cannot start %s: %s", child->argv.items[0], strerror(cause));
}
