/* SPDX-License-Identifier: MIT */
/* Runs the runtime's own fill and copy paths, which have queues and kernels of their own. */
#ifndef DRIVER_WORKER_COPY_H
#define DRIVER_WORKER_COPY_H

#include <stddef.h>

/* A fill, then a copy in each direction. Every byte is checked. */
void copy_exercise(const char *stream_name, size_t bytes);

#endif
