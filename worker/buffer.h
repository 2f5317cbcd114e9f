/* SPDX-License-Identifier: MIT */
/* Memory that kernels report into. It is reused and never freed: hipFree waits for every stream. */
#ifndef WORKER_BUFFER_H
#define WORKER_BUFFER_H

#include "worker/gpus.h"

enum buffer_place {
    BUFFER_IN_HOST, /* locked to a fine-grained pool */
    BUFFER_IN_DEVICE,
    BUFFER_PINNED, /* host memory that has one address for all, as the tap expects of arguments */
};

struct buffer {
    const struct gpu *gpu;
    enum buffer_place place;
    size_t capacity;
    void *device; /* the address for kernels */
    void *host;   /* the same memory, or room for a copy once one is needed */
    struct buffer *next_unused;
};

/* Its contents are undefined. The GPU must be selected. */
struct buffer *buffer_take(const struct gpu *gpu, enum buffer_place place, size_t bytes);
void buffer_give_back(struct buffer *buffer);

/* What finished kernels wrote to that part of it. */
const void *buffer_read(struct buffer *buffer, size_t offset, size_t bytes, hipStream_t stream);

#endif
