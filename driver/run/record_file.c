/* SPDX-License-Identifier: MIT */
#include "driver/run/record_file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "common/clock.h"
#include "driver/base/file.h"
#include "driver/base/memory.h"
#include "driver/model/arithmetic.h"

/* For a process that outlives the program, and is in the middle of a line. */
#define STRAGGLER_PATIENCE_NS (100 * NS_PER_MS)
#define BCACHEFS_MAGIC 0xca451a4e

enum {
    POLL_MICROSECONDS = 1000,
    BLOCK_BYTES = 1 << 16,
};

/* These find new blocks for each store, so room that was taken does not rule out a SIGBUS. */
static bool copies_on_write(int fd)
{
    struct statfs system;
    return fstatfs(fd, &system) == 0 &&
           (system.f_type == BTRFS_SUPER_MAGIC || system.f_type == BCACHEFS_MAGIC);
}

static int open_claims(const char *folder, int flags)
{
    char *path = text_format("%s/" RECORD_CLAIMS_NAME, folder);
    const int fd = open(path, O_RDWR | O_CLOEXEC | flags, 0666);
    free(path);
    return fd;
}

static bool make_claims(const char *folder)
{
    const int fd = open_claims(folder, O_CREAT | O_EXCL);
    if (fd < 0)
        return false;
    const bool has_room =
        !copies_on_write(fd) && posix_fallocate(fd, 0, sizeof(struct record_claims)) == 0;
    struct record_claims *claims = has_room ? record_claims_map(fd) : NULL;
    if (claims) {
        pthread_mutexattr_t attributes;
        pthread_mutexattr_init(&attributes);
        pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
        pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
        pthread_mutex_init(&claims->growth_lock, &attributes);
        pthread_mutexattr_destroy(&attributes);
        munmap(claims, sizeof *claims);
    }
    return close(fd) == 0 && claims;
}

static bool append(const char *path, struct fact *fact, uint64_t sequence, struct error *error)
{
    struct record record;
    const bool opened = record_open(&record, path);
    atomic_store(&record.sequence, sequence);
    const bool written = opened && record_write(&record, fact);
    record_close(&record);
    return written || error_set(error, "%s: cannot write: %s", path,
                                strerror(atomic_load(&record.write_errno)));
}

bool record_file_begin(const char *path, struct fact *header, struct error *error)
{
    char *folder = text_format("%s" RECORD_LIVE_SUFFIX, path);
    /* A supervisor that was killed leaves it behind. */
    folder_remove(folder);
    const bool has_header = append(path, header, 0, error);
    if (has_header && mkdir(folder, 0777) == 0 && !make_claims(folder))
        folder_remove(folder);
    free(folder);
    return has_header;
}

uint64_t record_file_progress(const char *path)
{
    char *folder = text_format("%s" RECORD_LIVE_SUFFIX, path);
    const int fd = open_claims(folder, 0);
    free(folder);
    struct record_claims *claims = fd < 0 ? NULL : record_claims_map(fd);
    struct stat status;
    uint64_t progress = stat(path, &status) == 0 ? (uint64_t)status.st_size : 0;
    if (claims) {
        progress += atomic_load(&claims->claimed);
        munmap(claims, sizeof *claims);
    }
    if (fd >= 0)
        close(fd);
    return progress;
}

/* Where the last byte that is not NUL ends, if that is between `least` and `end`. */
static uint64_t end_of_text(int fd, uint64_t least, uint64_t end)
{
    char *block = memory_zeroed(1, BLOCK_BYTES);
    for (size_t rest = 0; end > least && !rest;) {
        const size_t bytes = rest = smaller(end - least, BLOCK_BYTES);
        if (pread(fd, block, bytes, (off_t)(end - bytes)) != (ssize_t)bytes)
            break;
        while (rest && !block[rest - 1])
            rest--;
        end -= bytes - rest;
    }
    free(block);
    return end;
}

/* Spaces take their place, and become the indentation of the next line. */
static bool blank_torn_lines(int fd)
{
    /* A soak has given the start of its record back to the disk. */
    off_t offset = lseek(fd, 0, SEEK_DATA);
    const int copy = offset < 0 ? -1 : dup(fd);
    FILE *stream = copy < 0 ? NULL : fdopen(copy, "r");
    if (!stream)
        return false;
    char *line = NULL;
    size_t room = 0;
    bool is_done = true;
    for (ssize_t length; is_done && (length = getline(&line, &room, stream)) > 0;
         offset += length) {
        const size_t torn = record_torn_bytes(line, (size_t)length);
        memset(line, ' ', torn);
        is_done = !torn || pwrite(fd, line, torn, offset) == (ssize_t)torn;
    }
    free(line);
    is_done &= !ferror(stream);
    fclose(stream);
    return is_done;
}

/* Returns how much of the record writers may still store to, which must stay in the file. */
static uint64_t stop_writers(struct record_claims *claims)
{
    const bool is_locked = record_claims_lock(claims);
    const uint64_t claimed = atomic_fetch_or(&claims->claimed, RECORD_STOPPED) & ~RECORD_STOPPED;
    const uint64_t end = smaller(claimed, atomic_load(&claims->allocated));
    atomic_store(&claims->allocated, end);
    if (is_locked)
        pthread_mutex_unlock(&claims->growth_lock);

    const uint64_t deadline = clock_now_ns() + STRAGGLER_PATIENCE_NS;
    while (atomic_load(&claims->written) < end && clock_now_ns() < deadline)
        usleep(POLL_MICROSECONDS);
    return end;
}

/* Each of these three returns 0 or an errno. */
static int trim(int fd, struct record_claims *claims)
{
    const int lost = atomic_load(&claims->lost_errno);
    const uint64_t claimed = stop_writers(claims);
    const uint64_t bytes = (uint64_t)lseek(fd, 0, SEEK_END);
    /* The text is asked too, since claims that were made on another host may not have arrived. */
    const uint64_t end = end_of_text(fd, claimed, bytes);
    if (!claimed && end == bytes)
        return lost;
    const bool is_trimmed = ftruncate(fd, (off_t)end) == 0 &&
                            (atomic_load(&claims->written) == end || blank_torn_lines(fd));
    return lost || is_trimmed ? lost : errno;
}

static int add_part(int fd, const char *folder, const char *name)
{
    char *path = text_format("%s/%s", folder, name);
    FILE *part = fopen(path, "re");
    free(path);
    if (!part)
        return errno;
    char *line = NULL;
    size_t room = 0;
    int problem = 0;
    lseek(fd, 0, SEEK_END);
    for (ssize_t length; !problem && (length = getline(&line, &room, part)) > 0;) {
        errno = ENOSPC;
        if (line[length - 1] != '\n' || write(fd, line, (size_t)length) != length)
            problem = errno;
    }
    free(line);
    fclose(part);
    return problem;
}

static int add_other_hosts(int fd, const char *folder)
{
    DIR *entries = opendir(folder);
    if (!entries)
        return errno;
    int problem = 0;
    for (const struct dirent *entry; !problem && (entry = readdir(entries));) {
        if (strstr(entry->d_name, RECORD_OTHER_HOST_SUFFIX))
            problem = add_part(fd, folder, entry->d_name);
    }
    closedir(entries);
    return problem;
}

bool record_file_close(const char *path, struct error *error)
{
    char *folder = text_format("%s" RECORD_LIVE_SUFFIX, path);
    const int claims_fd = open_claims(folder, 0);
    if (claims_fd < 0) {
        free(folder);
        return true;
    }
    const int fd = open(path, O_RDWR | O_CLOEXEC);
    struct record_claims *claims = fd < 0 ? NULL : record_claims_map(claims_fd);
    int problem = claims ? trim(fd, claims) : errno;
    const int part_problem = claims ? add_other_hosts(fd, folder) : 0;
    problem = problem ? problem : part_problem;
    /* NFS reports a full disk here. */
    if (fd >= 0 && close(fd) != 0 && !problem)
        problem = errno;
    if (claims)
        munmap(claims, sizeof *claims);
    close(claims_fd);
    if (!part_problem)
        folder_remove(folder);
    free(folder);
    return !problem || error_set(error, "%s: cannot write: %s", path, strerror(problem));
}

bool record_file_end(const char *path, struct fact *end, struct error *error)
{
    return record_file_close(path, error) && append(path, end, 1, error);
}
