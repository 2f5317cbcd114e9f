/* SPDX-License-Identifier: MIT */
#include "sim/preload/amdkfd.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct settings settings;
static _Thread_local bool is_reading_settings;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct amdkfd *_Atomic current; /* stored under the lock, loaded anywhere */
static uint8_t *render_node_of_fd;     /* the GPU's index plus one, or 0 */
static size_t known_fd_count;

/* As on hardware, a child has none of its parent's GPU state, and must open the device anew. */
static void forget_in_child(void)
{
    current = NULL;
    pthread_mutex_init(&lock, NULL);
}

static void read_settings(void)
{
    struct error error;
    is_reading_settings = true;
    if (!settings_read(&settings, &error))
        report_broken("%s", error.message);
    is_reading_settings = false;
    pthread_atfork(NULL, NULL, forget_in_child);
}

const struct settings *amdkfd_settings(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (is_reading_settings)
        return NULL;
    pthread_once(&once, read_settings);
    return &settings;
}

/* GPU memory is shared memory here, and a core dump would write every gigabyte of it. */
static void keep_gpu_memory_out_of_core_dumps(void)
{
    static const char private_memory_and_elf_headers[] = "0x11";
    FILE *filter = fopen("/proc/self/coredump_filter", "we");
    if (filter) {
        fputs(private_memory_and_elf_headers, filter);
        fclose(filter);
    }
}

static struct amdkfd *create_amdkfd(void)
{
    struct amdkfd *kfd = require_memory(calloc(1, sizeof *kfd));
    kfd->settings = amdkfd_settings();
    kfd->memory = memory_create(kfd->settings->machine);
    if (kfd->settings->fault == FAULT_OVERCOMMIT)
        memory_allow_overcommit(kfd->memory);
    kfd->events = events_create();
    kfd->processor = processor_create(kfd->settings, kfd->memory, kfd->events);
    fstat(memory_file(kfd->memory), &kfd->file);
    keep_gpu_memory_out_of_core_dumps();
    return kfd;
}

int amdkfd_open(void)
{
    pthread_mutex_lock(&lock);
    if (!current)
        current = create_amdkfd();
    pthread_mutex_unlock(&lock);
    return fcntl(memory_file(current->memory), F_DUPFD_CLOEXEC, 0);
}

int amdkfd_open_render_node(unsigned long minor)
{
    const unsigned long gpu = minor - KFD_FIRST_RENDER_MINOR;
    if (gpu >= amdkfd_settings()->machine->gpu_count) {
        errno = ENOENT;
        return -1;
    }
    const int fd = amdkfd_open();
    if (fd < 0)
        return fd;
    pthread_mutex_lock(&lock);
    if ((size_t)fd >= known_fd_count) {
        render_node_of_fd = require_memory(realloc(render_node_of_fd, (size_t)fd + 1));
        memset(render_node_of_fd + known_fd_count, 0, (size_t)fd - known_fd_count);
        known_fd_count = (size_t)fd + 1;
    }
    render_node_of_fd[fd] = (uint8_t)(gpu + 1);
    pthread_mutex_unlock(&lock);
    return fd;
}

bool amdkfd_render_node_gpu(int fd, unsigned *gpu)
{
    if (!amdkfd_behind(fd))
        return false;
    pthread_mutex_lock(&lock);
    const unsigned entry = (size_t)fd < known_fd_count ? render_node_of_fd[fd] : 0;
    pthread_mutex_unlock(&lock);
    *gpu = entry - 1;
    return entry != 0;
}

struct amdkfd *amdkfd_behind(int fd)
{
    struct amdkfd *kfd = current;
    if (!kfd)
        return NULL;
    const int saved_errno = errno;
    struct stat file;
    const bool is_ours =
        fstat(fd, &file) == 0 && file.st_dev == kfd->file.st_dev && file.st_ino == kfd->file.st_ino;
    errno = saved_errno;
    return is_ours ? kfd : NULL;
}
