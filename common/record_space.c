/* SPDX-License-Identifier: MIT */
#include "common/record_space.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/record.h"

#define FIRST_HOST_NAME "first-host"
#define BOOT_ID_PATH "/proc/sys/kernel/random/boot_id"

enum {
    STEP_BYTES = 128 << 10,
    FIRST_SEGMENT_BYTES = 1 << 20,
    BOOT_ID_LENGTH = 36,
    LOCK_PATIENCE_SECONDS = 60,
};

struct record_claims *record_claims_map(int fd)
{
    void *claims =
        mmap(NULL, sizeof(struct record_claims), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    return claims == MAP_FAILED ? NULL : claims;
}

bool record_claims_lock(struct record_claims *claims)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += LOCK_PATIENCE_SECONDS;
    errno = pthread_mutex_timedlock(&claims->growth_lock, &deadline);
    /* What a dead holder left is sound: `allocated` moves only once the room is there. */
    if (errno == EOWNERDEAD)
        errno = pthread_mutex_consistent(&claims->growth_lock);
    return errno == 0;
}

/* Segment 0 is the first FIRST_SEGMENT_BYTES, and each later one starts at a power of two. */
static unsigned segment_of(uint64_t offset)
{
    const uint64_t units = offset / FIRST_SEGMENT_BYTES;
    return units ? 64 - (unsigned)__builtin_clzll(units) : 0;
}

static uint64_t segment_start(unsigned segment)
{
    return segment ? (uint64_t)FIRST_SEGMENT_BYTES << (segment - 1) : 0;
}

/* It overlaps the next, so that a line which starts in it ends in it. */
static size_t segment_bytes(unsigned segment)
{
    return segment_start(segment + 1) - segment_start(segment) + FACT_MAX_BYTES;
}

/* NULL with errno set, if it cannot be mapped. */
static char *address_of(struct record_space *space, uint64_t offset)
{
    const unsigned segment = segment_of(offset);
    if (segment >= RECORD_SEGMENTS) {
        errno = EFBIG;
        return NULL;
    }
    char *base = atomic_load(&space->segments[segment]);
    if (!base) {
        char *mapped = mmap(NULL, segment_bytes(segment), PROT_READ | PROT_WRITE, MAP_SHARED,
                            space->fd, (off_t)segment_start(segment));
        if (mapped == MAP_FAILED)
            return NULL;
        if (atomic_compare_exchange_strong(&space->segments[segment], &base, mapped))
            base = mapped;
        else
            munmap(mapped, segment_bytes(segment));
    }
    return base + (offset - segment_start(segment));
}

/*
 * Only for speed: a write makes the step's pages in one piece, at a third of the cost of faults.
 * libc's pwrite would let the program cancel the thread here.
 */
static void write_zeros(int fd, uint64_t start, uint64_t end)
{
    static char zeros[STEP_BYTES];
    const uint64_t bytes = end - start < STEP_BYTES ? end - start : STEP_BYTES;
    syscall(SYS_pwrite64, fd, zeros, bytes, end - bytes);
}

/* The disk's blocks are taken before anything is stored, or a full disk would raise SIGBUS. */
static int allocate_locked(const struct record_space *space, uint64_t end)
{
    struct record_claims *claims = space->claims;
    const uint64_t allocated = atomic_load(&claims->allocated);
    if (end <= allocated)
        return 0;
    if (atomic_load(&claims->claimed) & RECORD_STOPPED)
        return ESHUTDOWN;
    /* A program may close descriptors that it does not know, and open its own files under them. */
    struct stat status;
    if (fstat(space->fd, &status) != 0 || status.st_dev != space->device ||
        status.st_ino != space->inode)
        return EBADF;
    /* Past this limit the kernel would end the program with a signal. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && end > limit.rlim_cur)
        return EFBIG;
    int problem = 0;
    do
        problem = posix_fallocate(space->fd, (off_t)allocated, (off_t)(end - allocated));
    while (problem == EINTR);
    if (problem)
        return problem;
    write_zeros(space->fd, allocated, end);
    atomic_store(&claims->allocated, end);
    return 0;
}

static void advise_step(struct record_space *space, uint64_t start, int advice)
{
    char *address = address_of(space, start);
    if (address)
        madvise(address, STEP_BYTES, advice);
}

/* Once in a step: makes room up to `end`, and keeps the process's resident memory level. */
static int make_ready(struct record_space *space, uint64_t end)
{
    const uint64_t step = (end - 1) / STEP_BYTES * STEP_BYTES;
    if (!record_claims_lock(space->claims))
        return errno;
    const int problem = allocate_locked(space, step + STEP_BYTES);
    const uint64_t was_ready = atomic_load(&space->ready);
    const bool advances = !problem && was_ready < step + STEP_BYTES;
    if (advances)
        atomic_store(&space->ready, step + STEP_BYTES);
    pthread_mutex_unlock(&space->claims->growth_lock);
    if (advances && was_ready)
        advise_step(space, was_ready - STEP_BYTES, MADV_DONTNEED);
    if (advances)
        advise_step(space, step, MADV_POPULATE_WRITE);
    return problem;
}

/* The first loss stops all writers, so that the record has no gap with facts behind it. */
static int lose(struct record_claims *claims, int problem)
{
    int none = 0;
    atomic_compare_exchange_strong(&claims->lost_errno, &none, problem);
    atomic_fetch_or(&claims->claimed, RECORD_STOPPED);
    return atomic_load(&claims->lost_errno);
}

static int append(int fd, const char *line, size_t length)
{
    ssize_t written = 0;
    do
        written = write(fd, line, length);
    while (written < 0 && errno == EINTR);
    /* On a regular file, a short write means that the disk is full. */
    return written == (ssize_t)length ? 0 : written < 0 ? errno : ENOSPC;
}

int record_space_put(struct record_space *space, const char *line, size_t length)
{
    struct record_claims *claims = space->claims;
    if (!claims)
        return append(space->fd, line, length);

    const uint64_t start = atomic_fetch_add(&claims->claimed, length);
    if (start & RECORD_STOPPED)
        return lose(claims, ESHUTDOWN);
    const int problem =
        start + length > atomic_load(&space->ready) ? make_ready(space, start + length) : 0;
    char *address = problem ? NULL : address_of(space, start);
    if (!address)
        return lose(claims, problem ? problem : errno);
    memcpy(address, line, length);
    /* Pairs with record_file_close(), which looks for torn lines only if this falls short. */
    atomic_fetch_add(&claims->written, length);
    return 0;
}

/* Making a link is atomic on NFS too. Containers on one kernel count as one host. */
static bool is_first_host(int folder, char host[BOOT_ID_LENGTH + 1])
{
    const int fd = open(BOOT_ID_PATH, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || read(fd, host, BOOT_ID_LENGTH) != BOOT_ID_LENGTH)
        snprintf(host, BOOT_ID_LENGTH + 1, "unknown");
    if (fd >= 0)
        close(fd);
    char first[BOOT_ID_LENGTH + 1] = "";
    return symlinkat(host, folder, FIRST_HOST_NAME) == 0 ||
           readlinkat(folder, FIRST_HOST_NAME, first, BOOT_ID_LENGTH) < 0 ||
           strcmp(first, host) == 0;
}

static bool join(struct record_space *space, int folder)
{
    struct stat status;
    if (fstat(space->fd, &status) != 0)
        return false;
    if (!S_ISREG(status.st_mode))
        return true;
    space->device = status.st_dev;
    space->inode = status.st_ino;

    const int fd = openat(folder, RECORD_CLAIMS_NAME, O_RDWR | O_CLOEXEC);
    space->claims_fd = fd;
    struct record_claims *claims = space->claims = fd < 0 ? NULL : record_claims_map(fd);
    if (!claims || !record_claims_lock(claims))
        return false;
    if (!atomic_load(&claims->allocated)) {
        const uint64_t bytes = (uint64_t)lseek(space->fd, 0, SEEK_END);
        atomic_fetch_add(&claims->claimed, bytes);
        atomic_store(&claims->written, bytes);
        atomic_store(&claims->allocated, bytes);
    }
    pthread_mutex_unlock(&claims->growth_lock);
    return true;
}

void record_space_open(struct record_space *space, const char *path)
{
    const int appending = O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC;
    char name[PATH_MAX];
    char host[BOOT_ID_LENGTH + 1] = "";
    *space = (struct record_space){.claims_fd = -1};
    snprintf(name, sizeof name, "%s" RECORD_LIVE_SUFFIX, path);
    const int folder = open(name, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) {
        space->fd = open(path, appending, 0666);
        return;
    }

    bool is_open = true;
    if (is_first_host(folder, host)) {
        space->fd = open(path, O_RDWR | O_CLOEXEC);
        is_open = space->fd >= 0 && join(space, folder);
    } else {
        snprintf(name, sizeof name, "%s" RECORD_OTHER_HOST_SUFFIX, host);
        space->fd = openat(folder, name, appending, 0666);
    }
    const int problem = errno;
    close(folder);
    if (!is_open)
        record_space_close(space);
    errno = problem;
}

void record_space_close(struct record_space *space)
{
    for (unsigned segment = 0; segment < RECORD_SEGMENTS; segment++) {
        if (space->segments[segment])
            munmap(space->segments[segment], segment_bytes(segment));
    }
    if (space->claims)
        munmap(space->claims, sizeof *space->claims);
    if (space->claims_fd >= 0)
        close(space->claims_fd);
    if (space->fd >= 0)
        close(space->fd);
    *space = (struct record_space){.fd = -1, .claims_fd = -1};
}

/* No fact holds its own opening, since quotes in a text are escaped. */
size_t record_torn_bytes(const char *line, size_t length)
{
    const char *last_nul = memrchr(line, '\0', length);
    if (!last_nul)
        return 0;
    const size_t torn = (size_t)(last_nul + 1 - line);
    const size_t opening = strlen(FACT_OPENING);
    const bool fact_follows =
        length - torn >= opening && memcmp(line + torn, FACT_OPENING, opening) == 0;
    return fact_follows ? torn : length;
}
