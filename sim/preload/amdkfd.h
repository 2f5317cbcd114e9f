/* SPDX-License-Identifier: MIT */
/* The process's stand-in for the kernel driver. Nothing is set up until a runtime looks for it. */
#ifndef SIM_PRELOAD_AMDKFD_H
#define SIM_PRELOAD_AMDKFD_H

#include <sys/stat.h>

#include "sim/cp/processor.h"

/* Marks a function that replaces one of libc's or libdrm's. */
#define INTERPOSER __attribute__((visibility("default")))

struct amdkfd {
    const struct settings *settings;
    struct memory *memory;
    struct events *events;
    struct processor *processor;
    struct stat file;
    unsigned compute_queues_created; /* under the processor's lock */
    unsigned denials;                /* of memory, by the injected fault */
    uint64_t denied_handle;          /* that cannot be mapped, or 0 */
};

/* NULL while this thread is reading them, which may itself mean reading a real topology. */
const struct settings *amdkfd_settings(void);

/* What opening /dev/kfd gives: a descriptor, or -1 with errno set. */
int amdkfd_open(void);
/* The same for a render node. Which GPU that is can be asked of the descriptor afterwards. */
int amdkfd_open_render_node(unsigned long minor);
bool amdkfd_render_node_gpu(int fd, unsigned *gpu);

/* The driver, if the descriptor came from it. */
struct amdkfd *amdkfd_behind(int fd);
/* Returns 0 or an errno value. */
int amdkfd_ioctl(struct amdkfd *kfd, unsigned long request, void *argument);

#endif
