/* SPDX-License-Identifier: MIT */
#include "worker/buffer.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "driver/base/memory.h"
#include "worker/facts.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct buffer *unused;

static struct buffer *take_unused(const struct buffer *wanted)
{
    pthread_mutex_lock(&lock);
    struct buffer **link = &unused;
    while (*link && ((*link)->gpu != wanted->gpu || (*link)->place != wanted->place ||
                     (*link)->capacity != wanted->capacity))
        link = &(*link)->next_unused;
    struct buffer *buffer = *link;
    if (buffer)
        *link = buffer->next_unused;
    pthread_mutex_unlock(&lock);
    return buffer;
}

static void *allocate_pinned(size_t bytes)
{
    void *memory;
    const hipError_t status = hip.hipHostMalloc(&memory, bytes, 0);
    if (status == HIP_ERROR_OUT_OF_MEMORY)
        worker_broken("the host cannot lock %zu more bytes of memory; see ulimit -l", bytes);
    require_hip("hipHostMalloc", status);
    return memory;
}

struct buffer *buffer_take(const struct gpu *gpu, enum buffer_place place, size_t bytes)
{
    /* Powers of two keep the number of buffers small, whatever sizes a long run asks for. */
    size_t page = (size_t)getpagesize();
    struct buffer wanted = {.gpu = gpu, .place = place, .capacity = page};
    while (wanted.capacity < bytes)
        wanted.capacity *= 2;
    struct buffer *buffer = take_unused(&wanted);
    if (buffer)
        return buffer;

    buffer = memory_zeroed(1, sizeof *buffer);
    *buffer = wanted;
    if (place == BUFFER_IN_DEVICE) {
        REQUIRE_HIP(hipMalloc, &buffer->device, buffer->capacity);
        return buffer;
    }
    if (place == BUFFER_PINNED) {
        buffer->device = buffer->host = allocate_pinned(buffer->capacity);
        return buffer;
    }
    struct error error;
    buffer->host = memory_require(aligned_alloc(page, buffer->capacity));
    buffer->device =
        platform->share_host_memory(gpu->agent, buffer->host, buffer->capacity, &error);
    if (!buffer->device)
        worker_broken("%s", error.message);
    return buffer;
}

void buffer_give_back(struct buffer *buffer)
{
    pthread_mutex_lock(&lock);
    buffer->next_unused = unused;
    unused = buffer;
    pthread_mutex_unlock(&lock);
}

const void *buffer_read(struct buffer *buffer, size_t offset, size_t bytes, hipStream_t stream)
{
    /* Pinned, because a copy to pageable memory takes longer than checking what it brings. */
    if (!buffer->host)
        buffer->host = allocate_pinned(buffer->capacity);
    char *part = (char *)buffer->host + offset;
    if (buffer->place == BUFFER_IN_DEVICE) {
        REQUIRE_HIP(hipMemcpyAsync, part, (char *)buffer->device + offset, bytes,
                    HIP_MEMCPY_DEVICE_TO_HOST, stream);
        REQUIRE_HIP(hipStreamSynchronize, stream);
    }
    return part;
}
