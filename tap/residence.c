/* SPDX-License-Identifier: MIT */
#include "tap/residence.h"

#include <pthread.h>
#include <stddef.h>

enum {
    MAX_DRIVER_QUEUES = 1024 /* of one process */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct resident {
    uint64_t ring, serial;
    bool is_running;
} residents[MAX_DRIVER_QUEUES];
static uint64_t last_serial;

void residence_note_created(uint32_t id, uint64_t ring)
{
    pthread_mutex_lock(&lock);
    if (id < MAX_DRIVER_QUEUES)
        residents[id] = (struct resident){ring, ++last_serial, .is_running = true};
    pthread_mutex_unlock(&lock);
}

void residence_note_running(uint32_t id, bool is_running)
{
    pthread_mutex_lock(&lock);
    if (id < MAX_DRIVER_QUEUES)
        residents[id].is_running = is_running;
    pthread_mutex_unlock(&lock);
}

uint64_t residence_of(const void *ring)
{
    uint64_t serial = 0;
    pthread_mutex_lock(&lock);
    for (size_t id = 0; !serial && id < MAX_DRIVER_QUEUES; id++) {
        if (residents[id].is_running && residents[id].ring == (uintptr_t)ring)
            serial = residents[id].serial;
    }
    pthread_mutex_unlock(&lock);
    return serial;
}
