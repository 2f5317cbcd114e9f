/* SPDX-License-Identifier: MIT */
#include "sim/cp/processor.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "sim/base/wait.h"

/*
 * A doorbell is a plain store, so it has to be polled. The pause between polls is a fraction of
 * the time since anything happened, which keeps a busy runtime quick and an idle one cheap.
 * Yielding instead is far slower on a loaded host, because the runtime's threads spin. So is a
 * shorter pause, which takes the core from the thread that is being waited for.
 */
enum {
    SHORTEST_PAUSE_NS = 25000,
    LONGEST_PAUSE_NS = 5000000,
    IDLE_TIME_PER_PAUSE = 8,
    TIMER_SLACK_NS = 1000,
    QUEUE_LIMIT = KFD_DOORBELL_PAGE_BYTES / sizeof(uint64_t),
};

struct processor {
    pthread_mutex_t lock;
    pthread_cond_t wake;
    atomic_uint callers_waiting; /* for the lock; a hint, so it orders nothing */
    atomic_bool nudged;          /* likewise */
    pthread_t thread;
    bool has_thread;
    bool stopping;
    bool wants_waking; /* it has paused with work to do, or for long */
    struct queue *queues;
    size_t gpu_count;
    struct gpu gpus[];
};

struct processor *processor_create(const struct settings *settings, struct memory *memory,
                                   struct events *events)
{
    const size_t gpu_count = settings->machine->gpu_count;
    struct processor *processor =
        require_memory(calloc(1, sizeof *processor + gpu_count * sizeof *processor->gpus));
    pthread_mutex_init(&processor->lock, NULL);
    condition_init(&processor->wake);
    processor->gpu_count = gpu_count;
    for (unsigned i = 0; i < gpu_count; i++) {
        processor->gpus[i] = gpu_describe(settings, i);
        processor->gpus[i].memory = memory;
        processor->gpus[i].events = events;
    }
    return processor;
}

void processor_destroy(struct processor *processor)
{
    processor_lock(processor);
    processor->stopping = true;
    while (processor->queues)
        processor_remove_queue(processor, processor->queues->id);
    processor_unlock(processor);
    if (processor->has_thread)
        pthread_join(processor->thread, NULL);
    for (size_t i = 0; i < processor->gpu_count; i++)
        if (processor->gpus[i].programs)
            programs_destroy(processor->gpus[i].programs);
    pthread_cond_destroy(&processor->wake);
    pthread_mutex_destroy(&processor->lock);
    free(processor);
}

void processor_nudge(struct processor *processor)
{
    atomic_store_explicit(&processor->nudged, true, memory_order_relaxed);
    pthread_cond_signal(&processor->wake);
}

void processor_lock(struct processor *processor)
{
    atomic_fetch_add_explicit(&processor->callers_waiting, 1, memory_order_relaxed);
    pthread_mutex_lock(&processor->lock);
    atomic_fetch_sub_explicit(&processor->callers_waiting, 1, memory_order_relaxed);
}

void processor_unlock(struct processor *processor)
{
    /* A scratch request makes several calls, and a switch of threads costs more than any. */
    const bool wakes = processor->wants_waking;
    atomic_store_explicit(&processor->nudged, true, memory_order_relaxed);
    pthread_mutex_unlock(&processor->lock);
    if (wakes)
        pthread_cond_signal(&processor->wake);
}

static bool step_queues(const struct processor *processor)
{
    bool worked = false;
    for (struct queue *queue = processor->queues; queue; queue = queue->next)
        if (!queue->suspended && !queue->halted)
            worked |= queue->operations->step(queue);
    return worked;
}

static uint64_t pause_after(uint64_t idle_ns)
{
    const uint64_t pause = idle_ns / IDLE_TIME_PER_PAUSE;
    if (pause < SHORTEST_PAUSE_NS)
        return SHORTEST_PAUSE_NS;
    return pause < LONGEST_PAUSE_NS ? pause : LONGEST_PAUSE_NS;
}

static void *serve_queues(void *argument)
{
    struct processor *processor = argument;
    prctl(PR_SET_NAME, "simulated-gpu");
    prctl(PR_SET_TIMERSLACK, (unsigned long)TIMER_SLACK_NS);
    uint64_t active_ns = 0;
    pthread_mutex_lock(&processor->lock);
    while (!processor->stopping) {
        const bool nudged =
            atomic_exchange_explicit(&processor->nudged, false, memory_order_relaxed);
        const bool worked = step_queues(processor);
        const uint64_t now = clock_now_ns();
        if (nudged || worked)
            active_ns = now;
        const uint64_t pause_ns = pause_after(now - active_ns);
        processor->wants_waking = worked || pause_ns > SHORTEST_PAUSE_NS;
        /* Mutexes are not fair: without a wait, a long kernel would starve every ioctl. */
        if (!worked || atomic_load_explicit(&processor->callers_waiting, memory_order_relaxed))
            condition_wait_until(&processor->wake, &processor->lock, now + pause_ns);
    }
    pthread_mutex_unlock(&processor->lock);
    return NULL;
}

/* The program's signals are not for a thread that it does not know of. */
static int start_thread(struct processor *processor)
{
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    const int problem = pthread_create(&processor->thread, NULL, serve_queues, processor);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    processor->has_thread = problem == 0;
    return problem;
}

int processor_add_queue(struct processor *processor, unsigned gpu,
                        struct kfd_ioctl_create_queue_args *request)
{
    const bool is_aql = request->queue_type == KFD_IOC_QUEUE_TYPE_COMPUTE_AQL;
    if (request->queue_type < KFD_IOC_QUEUE_TYPE_SDMA ||
        request->queue_type > KFD_QUEUE_TYPE_SDMA_BY_ENGINE) {
        report_unsupported("a queue of type %u", request->queue_type);
        return EINVAL;
    }
    if (!request->ring_size)
        return EINVAL;
    /* The list is in id order, so the first gap in it is the lowest free id. */
    unsigned id = 0;
    struct queue **link = &processor->queues;
    for (; *link && (*link)->id == id; link = &(*link)->next)
        id++;
    if (id == QUEUE_LIMIT || (!processor->has_thread && start_thread(processor) != 0))
        return ENOMEM;

    request->queue_id = id;
    request->doorbell_offset = memory_doorbell_offset(gpu, id);
    const struct queue common = {
        .next = *link,
        .all = &processor->queues,
        .id = id,
        .gpu = &processor->gpus[gpu],
        .setup = *request,
        .doorbell = memory_doorbell(processor->gpus[gpu].memory, gpu, id),
        .mask = cu_mask_from_bits(&processor->gpus[gpu], NULL, 0),
    };
    *link = is_aql ? aql_queue_create(&common) : sdma_queue_create(&common);
    return 0;
}

struct queue *processor_find_queue(const struct processor *processor, unsigned id)
{
    struct queue *queue = processor->queues;
    while (queue && queue->id != id)
        queue = queue->next;
    return queue;
}

int processor_remove_queue(struct processor *processor, unsigned id)
{
    struct queue **link = &processor->queues;
    while (*link && (*link)->id != id)
        link = &(*link)->next;
    struct queue *queue = *link;
    if (!queue)
        return EINVAL;
    *link = queue->next;
    queue->operations->destroy(queue);
    return 0;
}

bool processor_awaits_scratch(const struct processor *processor, unsigned gpu)
{
    for (const struct queue *queue = processor->queues; queue; queue = queue->next)
        if (queue->gpu->index == gpu && queue->awaits_scratch && !queue->suspended)
            return true;
    return false;
}
