/* SPDX-License-Identifier: MIT */
#include "tap/pools.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#include "common/kfd_calls.h"
#include "tap/addresses.h"
#include "tap/agents.h"
#include "tap/delays.h"
#include "tap/programs.h"
#include "tap/residence.h"

enum {
    MAX_POOLS = 128,
    BACKING_ADDRESS_SHIFT = 16,
};

struct pool {
    hsa_agent_t agent; /* 0 until the pool is in the record */
    uint32_t gpu_id, ordinal;
    uint64_t base, bytes;    /* 0 until the runtime has made it */
    uint64_t aperture;       /* of private memory, by the driver; 0 if it was not asked */
    bool is_unknown;         /* it has no addresses, or the process's mappings cannot be read */
    uint64_t mapped_bytes;   /* in its blocks */
    uint64_t stranded_bytes; /* in blocks that are allocated, and not mapped yet */
    uint64_t other_bytes;    /* that the process has allocated on this GPU besides */
    atomic_uint changers;    /* threads that are mapping or unmapping a block */
};

/* Memory that the driver has allocated. */
struct allocation {
    uint64_t handle, base, bytes;
    struct pool *pool;
    bool is_block, is_mapped, is_on_host;
    bool is_detached; /* the driver has unmapped it, and has yet to free it */
};

/* Guards the allocations, and the pools' byte counts. It is never held across a call. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *allocations;
static struct pool pools[MAX_POOLS];
static _Atomic size_t pool_count;
static atomic_bool is_recording;
static _Atomic uint64_t change_count;

static _Thread_local bool is_in_request;
static _Thread_local bool met_other_changer;
static _Thread_local struct {
    bool was_asked;
    uint64_t bytes;
} available;

struct call {
    int fd;
    unsigned long request;
    void *arguments;
};

static int pass_on(const struct call *call)
{
    static void *_Atomic below;
    if (!below)
        below = dlsym(RTLD_NEXT, "ioctl");
    return ((__typeof__(ioctl) *)below)(call->fd, call->request, call->arguments);
}

/* The thunk repeats a call that ends so. */
static bool was_interrupted(int result)
{
    return result != 0 && (errno == EINTR || errno == EAGAIN);
}

/* It is added if it is new. NULL if there are too many. */
static struct pool *pool_of(uint32_t gpu_id)
{
    pthread_mutex_lock(&lock);
    size_t i = 0;
    while (i < pool_count && pools[i].gpu_id != gpu_id)
        i++;
    if (i == pool_count && i < MAX_POOLS) {
        pools[i] = (struct pool){.gpu_id = gpu_id};
        pool_count++;
    }
    pthread_mutex_unlock(&lock);
    return i < MAX_POOLS ? &pools[i] : NULL;
}

static void begin_pool_fact(struct fact *fact, const char *kind, const struct pool *pool)
{
    fact_begin(fact, kind);
    fact_number(fact, "agent", pool->ordinal);
}

static int set_backing(const struct call *call)
{
    const struct kfd_ioctl_set_scratch_backing_va_args *arguments = call->arguments;
    const int result = pass_on(call);
    struct pool *pool = result == 0 ? pool_of(arguments->gpu_id) : NULL;
    if (!pool)
        return result;
    const int saved_errno = errno;
    pool->base = arguments->va_addr << BACKING_ADDRESS_SHIFT;
    pool->bytes = addresses_reserved_from(pool->base);
    pool->is_unknown = !pool->base || !addresses_are_listed();
    errno = saved_errno;
    return result;
}

static int ask_apertures(const struct call *call)
{
    const struct kfd_ioctl_get_process_apertures_new_args *arguments = call->arguments;
    const int result = pass_on(call);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes addresses as numbers */
    const struct kfd_process_device_apertures *nodes =
        (const void *)arguments->kfd_process_device_apertures_ptr;
    for (size_t i = 0; result == 0 && nodes && i < arguments->num_of_nodes; i++) {
        struct pool *pool = nodes[i].gpu_id ? pool_of(nodes[i].gpu_id) : NULL;
        if (pool)
            pool->aperture = nodes[i].scratch_base;
    }
    return result;
}

static void record_block(const struct allocation *block, const char *change)
{
    change_count++;
    if (!is_recording || !block->pool->agent.handle)
        return;
    struct fact fact;
    begin_pool_fact(&fact, "scratch-block", block->pool);
    fact_text(&fact, "change", change);
    fact_number(&fact, "base", block->base);
    fact_number(&fact, "bytes", block->bytes);
    if (block->is_on_host)
        fact_flag(&fact, "on_host", true);
    if (is_in_request)
        fact_flag(&fact, "requested", true);
    else if (!block->is_mapped)
        pools_add_available(&fact);
    if (block->is_mapped && !block->is_detached)
        fact_flag(&fact, "still_mapped", true);
    if (met_other_changer)
        fact_flag(&fact, "concurrent", true);
    record_write(record_from_environment(), &fact);
}

/* The driver's first call for a change, with a delay in which another thread could begin one. */
static int begin_change(const struct call *call, struct pool *pool, enum delay_point point)
{
    programs_note_call();
    met_other_changer = pool->changers++ > 0;
    delay_at(point);
    const int result = pass_on(call);
    pool->changers--;
    return result;
}

static int compare_handles(const void *left, const void *right)
{
    const uint64_t a = ((const struct allocation *)left)->handle;
    const uint64_t b = ((const struct allocation *)right)->handle;
    return (a > b) - (a < b);
}

static struct allocation *find_locked(uint64_t handle)
{
    const struct allocation key = {.handle = handle};
    struct allocation **entry = (struct allocation **)tfind(&key, &allocations, compare_handles);
    return entry ? *entry : NULL;
}

static void remember(const struct allocation *allocation)
{
    struct allocation *copy = malloc(sizeof *copy);
    if (!copy)
        return;
    *copy = *allocation;
    pthread_mutex_lock(&lock);
    struct allocation **entry = (struct allocation **)tsearch(copy, &allocations, compare_handles);
    if (!entry || *entry != copy)
        free(copy);
    else if (allocation->is_block)
        allocation->pool->stranded_bytes += allocation->bytes;
    else
        allocation->pool->other_bytes += allocation->bytes;
    pthread_mutex_unlock(&lock);
}

static int allocate(const struct call *call)
{
    const struct kfd_ioctl_alloc_memory_of_gpu_args *arguments = call->arguments;
    struct pool *pool = pool_of(arguments->gpu_id);
    if (!pool || arguments->flags & KFD_IOC_ALLOC_MEM_FLAGS_USERPTR)
        return pass_on(call);
    struct allocation allocation = {
        .base = arguments->va_addr,
        .bytes = arguments->size,
        .pool = pool,
        .is_block = arguments->va_addr - pool->base < pool->bytes,
        .is_on_host = !(arguments->flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM),
    };
    const int result = allocation.is_block ? begin_change(call, pool, DELAY_MAP) : pass_on(call);
    const int saved_errno = errno;
    allocation.handle = arguments->handle;
    if (result == 0)
        remember(&allocation);
    else if (allocation.is_block && !was_interrupted(result))
        record_block(&allocation, "refused");
    errno = saved_errno;
    return result;
}

/* Gives a copy, whose `pool` is NULL if the handle is unknown. */
static struct allocation look_up(uint64_t handle)
{
    pthread_mutex_lock(&lock);
    const struct allocation *found = find_locked(handle);
    const struct allocation copy = found ? *found : (struct allocation){0};
    pthread_mutex_unlock(&lock);
    return copy;
}

static int map(const struct call *call)
{
    const struct kfd_ioctl_map_memory_to_gpu_args *arguments = call->arguments;
    const struct allocation block = look_up(arguments->handle);
    const int result = pass_on(call);
    if (!block.is_block || block.is_mapped || was_interrupted(result))
        return result;
    pthread_mutex_lock(&lock);
    struct allocation *kept = find_locked(block.handle);
    if (kept && result == 0) {
        kept->is_mapped = true;
        block.pool->mapped_bytes += block.bytes;
        block.pool->stranded_bytes -= block.bytes;
    }
    pthread_mutex_unlock(&lock);
    record_block(&block, result == 0 ? "mapped" : "refused");
    return result;
}

static int unmap(const struct call *call)
{
    const struct kfd_ioctl_unmap_memory_from_gpu_args *arguments = call->arguments;
    pthread_mutex_lock(&lock);
    struct allocation *kept = find_locked(arguments->handle);
    if (kept)
        kept->is_detached = true;
    pthread_mutex_unlock(&lock);
    return pass_on(call);
}

/* It is forgotten first, since another thread can be given the handle as soon as it is free. */
static int release(const struct call *call)
{
    const struct kfd_ioctl_free_memory_of_gpu_args *arguments = call->arguments;
    pthread_mutex_lock(&lock);
    struct allocation *kept = find_locked(arguments->handle);
    const struct allocation allocation = kept ? *kept : (struct allocation){0};
    if (kept) {
        tdelete(kept, &allocations, compare_handles);
        kept->pool->mapped_bytes -= kept->is_mapped ? kept->bytes : 0;
        kept->pool->stranded_bytes -= kept->is_block && !kept->is_mapped ? kept->bytes : 0;
        kept->pool->other_bytes -= kept->is_block ? 0 : kept->bytes;
    }
    pthread_mutex_unlock(&lock);
    free(kept);
    if (!allocation.is_mapped)
        return pass_on(call);
    const int result = begin_change(call, allocation.pool, DELAY_UNMAP);
    if (result == 0 || was_interrupted(result))
        record_block(&allocation, "unmapped");
    return result;
}

static int ask_available(const struct call *call)
{
    const struct kfd_available_memory *arguments = call->arguments;
    const int result = pass_on(call);
    available.was_asked = result == 0;
    available.bytes = arguments->bytes;
    return result;
}

static int create_queue(const struct call *call)
{
    const struct kfd_ioctl_create_queue_args *arguments = call->arguments;
    const int result = pass_on(call);
    if (result == 0)
        residence_note_created(arguments->queue_id, arguments->ring_base_address);
    return result;
}

static int update_queue(const struct call *call)
{
    const struct kfd_ioctl_update_queue_args *arguments = call->arguments;
    /* The low byte is the queue's share of the time. With none it is off the hardware. */
    const bool suspends = (uint8_t)arguments->queue_percentage == 0;
    programs_record_suspension(suspends);
    residence_note_running(arguments->queue_id, !suspends);
    delay_at(DELAY_QUEUE_CHANGE);
    return pass_on(call);
}

/* It is forgotten first, since another thread can be given the id as soon as it is free. */
static int destroy_queue(const struct call *call)
{
    const struct kfd_ioctl_destroy_queue_args *arguments = call->arguments;
    residence_note_running(arguments->queue_id, false);
    delay_at(DELAY_QUEUE_CHANGE);
    return pass_on(call);
}

static int set_event(const struct call *call)
{
    programs_note_call();
    return pass_on(call);
}

static const struct {
    unsigned long request;
    int (*watch)(const struct call *call);
} watched[] = {
    {AMDKFD_IOC_SET_SCRATCH_BACKING_VA, set_backing},
    {AMDKFD_IOC_ALLOC_MEMORY_OF_GPU, allocate},
    {AMDKFD_IOC_MAP_MEMORY_TO_GPU, map},
    {AMDKFD_IOC_UNMAP_MEMORY_FROM_GPU, unmap},
    {AMDKFD_IOC_FREE_MEMORY_OF_GPU, release},
    {KFD_AVAILABLE_MEMORY, ask_available},
    {AMDKFD_IOC_GET_PROCESS_APERTURES_NEW, ask_apertures},
    {AMDKFD_IOC_SET_EVENT, set_event},
    {AMDKFD_IOC_CREATE_QUEUE, create_queue},
    {AMDKFD_IOC_UPDATE_QUEUE, update_queue},
    {AMDKFD_IOC_DESTROY_QUEUE, destroy_queue},
};

/* A later driver interface may have lengthened the arguments. */
static bool is_request(unsigned long request, unsigned long known)
{
    return _IOC_TYPE(request) == _IOC_TYPE(known) && _IOC_NR(request) == _IOC_NR(known) &&
           _IOC_DIR(request) == _IOC_DIR(known) && _IOC_SIZE(request) >= _IOC_SIZE(known);
}

EXPORTED int ioctl(int fd, unsigned long request, ...)
{
    va_list rest;
    va_start(rest, request);
    const struct call call = {fd, request, va_arg(rest, void *)};
    va_end(rest);
    for (size_t i = 0; call.arguments && i < sizeof watched / sizeof *watched; i++) {
        if (is_request(request, watched[i].request))
            return watched[i].watch(&call);
    }
    return pass_on(&call);
}

void pools_note_request(bool is_open)
{
    is_in_request = is_open;
}

void pools_forget_available(void)
{
    available.was_asked = false;
}

void pools_add_available(struct fact *fact)
{
    if (available.was_asked)
        fact_number(fact, "driver_free_bytes", available.bytes);
}

uint64_t pools_change_count(void)
{
    return change_count;
}

/* ROCr asks the driver on this thread, so other processes cannot come between the two figures. */
static void record_census(const struct pool *pool)
{
    uint64_t reported = 0;
    pools_forget_available();
    const hsa_status_t status = next.hsa_agent_get_info(
        pool->agent, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_MEMORY_AVAIL, &reported);
    struct fact fact;
    begin_pool_fact(&fact, "census", pool);
    if (addresses_have_hole(pool->base, pool->bytes))
        fact_flag(&fact, "hole", true);
    /* With the reserve in use and memory full, ROCr's figure can wrap round. */
    if (status == HSA_STATUS_SUCCESS && available.was_asked && reported <= INT64_MAX) {
        fact_number(&fact, "free_bytes", reported);
        pools_add_available(&fact);
        pthread_mutex_lock(&lock);
        fact_number(&fact, "other_bytes", pool->other_bytes);
        if (pool->stranded_bytes)
            fact_number(&fact, "stranded_bytes", pool->stranded_bytes);
        pthread_mutex_unlock(&lock);
    }
    record_write(record_from_environment(), &fact);
}

void pools_record_census(void)
{
    for (size_t i = 0; i < pool_count; i++) {
        if (pools[i].agent.handle)
            record_census(&pools[i]);
    }
}

void pools_stop_recording(void)
{
    is_recording = false;
}

static hsa_status_t shut_down(void)
{
    const hsa_status_t status = next.hsa_shut_down();
    /* Only the call that matches the first hsa_init unloads the tools. */
    if (is_recording)
        return status;
    const int saved_errno = errno;
    for (const struct pool *pool = pools; pool < pools + pool_count; pool++) {
        if (!pool->agent.handle)
            continue;
        struct fact fact;
        begin_pool_fact(&fact, "shut-down", pool);
        fact_number(&fact, "mapped_bytes", pool->mapped_bytes);
        fact_number(&fact, "reserved_bytes", addresses_reserved_from(pool->base));
        record_write(record_from_environment(), &fact);
    }
    pthread_mutex_lock(&lock);
    pool_count = 0;
    tdestroy(allocations, free);
    allocations = NULL;
    pthread_mutex_unlock(&lock);
    errno = saved_errno;
    return status;
}

static hsa_status_t record_pool(hsa_agent_t agent, void *unused)
{
    (void)unused;
    uint32_t gpu_id = 0;
    next.hsa_agent_get_info(agent, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_DRIVER_UID, &gpu_id);
    struct pool *pool = gpu_id ? pool_of(gpu_id) : NULL;
    /* A runtime that was seen to ask for the apertures would be seen to give the pool too. */
    if (!pool || pool->is_unknown || !(pool->base || pool->aperture))
        return HSA_STATUS_SUCCESS;
    pool->agent = agent;
    pool->ordinal = agent_ordinal(agent);
    change_count++;
    struct fact fact;
    begin_pool_fact(&fact, "scratch-pool", pool);
    fact_number(&fact, "base", pool->base);
    fact_number(&fact, "bytes", pool->bytes);
    fact_number(&fact, "aperture", pool->aperture >> 32);
    record_write(record_from_environment(), &fact);
    return HSA_STATUS_SUCCESS;
}

void pools_begin(struct api *wrappers)
{
    next.hsa_iterate_agents(record_pool, NULL);
    is_recording = true;
    wrappers->hsa_shut_down = shut_down;
}
