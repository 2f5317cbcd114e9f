/* SPDX-License-Identifier: MIT */
/* The process's stand-in for the kernel driver. Nothing is set up until a runtime looks for it. */
#ifndef SIM_PRELOAD_DRIVER_H
#define SIM_PRELOAD_DRIVER_H

#include <sys/stat.h>

#include "sim/cp/processor.h"

/* Marks a function that replaces one of libc's or libdrm's. */
#define INTERPOSER __attribute__((visibility("default")))

struct driver {
    const struct settings *settings;
    struct memory *memory;
    struct events *events;
    struct processor *processor;
    struct stat file;
    unsigned compute_queues_created; /* under the processor's lock */
};

/* NULL while this thread is reading them, which may itself mean reading a real topology. */
const struct settings *driver_settings(void);

/* What opening /dev/kfd gives: a descriptor, or -1 with errno set. */
int driver_open(void);
/* The same for a render node. Which GPU that is can be asked of the descriptor afterwards. */
int driver_open_render_node(unsigned long minor);
bool driver_render_node_gpu(int fd, unsigned *gpu);

/* The driver, if the descriptor came from it. */
struct driver *driver_behind(int fd);
/* Returns 0 or an errno value. */
int driver_ioctl(struct driver *driver, unsigned long request, void *argument);

#endif
