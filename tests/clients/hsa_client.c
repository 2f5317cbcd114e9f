/* SPDX-License-Identifier: MIT */
/*
 * A program on bare HSA: hsa-client CODE_OBJECT THREADS LAUNCHES SESSIONS. Its threads ring one
 * small queue at once, and thread n launches n + 1 groups. One more launch follows. Each
 * session starts the runtime anew.
 */
#include <errno.h>
#include <fcntl.h>
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <unistd.h>

#include "tests/clients/client.h"

#define HSA(function) (find_function(#function, (void *)&found), (__typeof__(function) *)found)
#define CALL(function, ...) require(HSA(function)(__VA_ARGS__) == HSA_STATUS_SUCCESS, #function)
#define SYMBOL "_Z7stencilILj32EEvj.kd"

enum {
    MAX_THREADS = 16,
    RING_PACKETS = 64,
    BLOCK = 64,
    ARGUMENT_BYTES = 4096,
    DEADLINE_SECONDS = 120,
};

struct session {
    hsa_agent_t gpu;
    hsa_queue_t *queue;
    hsa_kernel_dispatch_packet_t packet;
    unsigned long launches;
    sem_t handled;
};

struct submitter {
    pthread_t thread;
    const struct session *session;
    unsigned groups;
};

static _Thread_local void (*found)(void);

static hsa_status_t keep_gpu(hsa_agent_t agent, void *gpu)
{
    hsa_device_type_t type = HSA_DEVICE_TYPE_CPU;
    CALL(hsa_agent_get_info, agent, HSA_AGENT_INFO_DEVICE, &type);
    if (type == HSA_DEVICE_TYPE_GPU)
        *(hsa_agent_t *)gpu = agent;
    return HSA_STATUS_SUCCESS;
}

static hsa_status_t allocate_arguments(hsa_region_t region, void *arguments)
{
    uint32_t flags = 0;
    CALL(hsa_region_get_info, region, HSA_REGION_INFO_GLOBAL_FLAGS, &flags);
    if (!(flags & HSA_REGION_GLOBAL_FLAG_KERNARG))
        return HSA_STATUS_SUCCESS;
    CALL(hsa_memory_allocate, region, ARGUMENT_BYTES, (void **)arguments);
    memset(*(void **)arguments, 0, ARGUMENT_BYTES);
    return HSA_STATUS_INFO_BREAK;
}

static void load_kernel(struct session *session, const char *path)
{
    hsa_code_object_reader_t reader;
    hsa_executable_t executable;
    hsa_executable_symbol_t symbol;
    hsa_kernel_dispatch_packet_t *packet = &session->packet;
    CALL(hsa_code_object_reader_create_from_file, open(path, O_RDONLY), &reader);
    CALL(hsa_executable_create_alt, HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, NULL,
         &executable);
    CALL(hsa_executable_load_agent_code_object, executable, session->gpu, reader, NULL, NULL);
    CALL(hsa_executable_freeze, executable, NULL);
    CALL(hsa_code_object_reader_destroy, reader);
    CALL(hsa_executable_get_symbol_by_name, executable, SYMBOL, &session->gpu, &symbol);
    CALL(hsa_executable_symbol_get_info, symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
         &packet->kernel_object);
    CALL(hsa_executable_symbol_get_info, symbol,
         HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE, &packet->private_segment_size);
    HSA(hsa_agent_iterate_regions)(session->gpu, allocate_arguments,
                                   (void *)&packet->kernarg_address);
}

static void submit(const struct submitter *submitter, hsa_signal_t completion)
{
    hsa_queue_t *queue = submitter->session->queue;
    const uint64_t index = HSA(hsa_queue_add_write_index_relaxed)(queue, 1);
    /* Lets other threads overtake, so that doorbells ring out of order. */
    do
        sched_yield();
    while (index - HSA(hsa_queue_load_read_index_scacquire)(queue) >= queue->size);

    hsa_kernel_dispatch_packet_t *slot =
        (hsa_kernel_dispatch_packet_t *)queue->base_address + index % queue->size;
    hsa_kernel_dispatch_packet_t packet = submitter->session->packet;
    packet.grid_size_x = submitter->groups * BLOCK;
    packet.completion_signal = completion;
    memcpy(&slot->setup, &packet.setup, sizeof packet - sizeof packet.header);
    __atomic_store_n(&slot->header, packet.header, __ATOMIC_RELEASE);

    __typeof__(hsa_signal_store_screlease) *ring = HSA(hsa_signal_store_screlease);
    errno = EDOM;
    ring(queue->doorbell_signal, (hsa_signal_value_t)index);
    require(errno == EDOM, "errno outlasts the doorbell");
}

static void await_zero(hsa_signal_t signal)
{
    while (HSA(hsa_signal_wait_scacquire)(signal, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX,
                                          HSA_WAIT_STATE_BLOCKED))
        continue;
}

static void *submit_all(void *context)
{
    const struct submitter *submitter = context;
    const unsigned long launches = submitter->session->launches;
    hsa_signal_t completion;
    CALL(hsa_signal_create, (hsa_signal_value_t)launches, 0, NULL, &completion);
    for (unsigned long i = 0; i < launches; i++)
        submit(submitter, completion);
    await_zero(completion);
    CALL(hsa_signal_destroy, completion);
    printf("thread %d launched %u\n", gettid(), submitter->groups);
    return NULL;
}

/* On the runtime's handler thread, where HIP too reads the signals of launches that have ended. */
static void launch_from_handler(void *context)
{
    struct session *session = context;
    hsa_queue_t *queue = session->queue;
    hsa_signal_t launched;
    hsa_signal_t passed;
    CALL(hsa_signal_create, 1, 0, NULL, &launched);
    CALL(hsa_signal_create, 1, 0, NULL, &passed);
    submit(&(struct submitter){.session = session, .groups = 1}, launched);

    const uint64_t index = HSA(hsa_queue_add_write_index_relaxed)(queue, 1);
    hsa_barrier_and_packet_t *barrier =
        (hsa_barrier_and_packet_t *)queue->base_address + index % queue->size;
    *barrier =
        (hsa_barrier_and_packet_t){.header = HSA_PACKET_TYPE_INVALID, .completion_signal = passed};
    __atomic_store_n(&barrier->header, HSA_PACKET_TYPE_BARRIER_AND | 1 << HSA_PACKET_HEADER_BARRIER,
                     __ATOMIC_RELEASE);
    HSA(hsa_signal_store_screlease)(queue->doorbell_signal, (hsa_signal_value_t)index);
    await_zero(passed);
    require(HSA(hsa_signal_load_relaxed)(launched) == 0,
            "a launch completes before a barrier behind it");
    sem_post(&session->handled);
}

static void run_session(const char *path, unsigned long threads, unsigned long launches)
{
    struct session session = {
        .launches = launches,
        .packet.header = HSA_PACKET_TYPE_KERNEL_DISPATCH |
                         HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
                         HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE,
        .packet.setup = 1,
        .packet.workgroup_size_x = BLOCK,
        .packet.workgroup_size_y = 1,
        .packet.workgroup_size_z = 1,
        .packet.grid_size_y = 1,
        .packet.grid_size_z = 1,
    };
    require(HSA(hsa_init)() == HSA_STATUS_SUCCESS, "hsa_init");
    CALL(hsa_iterate_agents, keep_gpu, &session.gpu);
    load_kernel(&session, path);
    CALL(hsa_queue_create, session.gpu, RING_PACKETS, HSA_QUEUE_TYPE_MULTI, NULL, NULL, UINT32_MAX,
         UINT32_MAX, &session.queue);

    struct submitter submitters[MAX_THREADS];
    for (unsigned i = 0; i < threads; i++) {
        submitters[i] = (struct submitter){.session = &session, .groups = i + 1};
        require(pthread_create(&submitters[i].thread, NULL, submit_all, &submitters[i]) == 0,
                "a thread");
    }
    for (unsigned i = 0; i < threads; i++)
        pthread_join(submitters[i].thread, NULL);
    sem_init(&session.handled, 0, 0);
    CALL(hsa_amd_async_function, launch_from_handler, &session);
    sem_wait(&session.handled);
    CALL(hsa_queue_destroy, session.queue);
    require(HSA(hsa_shut_down)() == HSA_STATUS_SUCCESS, "hsa_shut_down");
}

int main(int argc, char **argv)
{
    require(argc == 5, "four arguments");
    const unsigned long threads = strtoul(argv[2], NULL, 0);
    require(threads <= MAX_THREADS, "few enough threads");
    alarm(DEADLINE_SECONDS);
    for (unsigned long sessions = strtoul(argv[4], NULL, 0); sessions; sessions--)
        run_session(argv[1], threads, strtoul(argv[3], NULL, 0));
    return EXIT_SUCCESS;
}
