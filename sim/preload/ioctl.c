/* SPDX-License-Identifier: MIT */
/* KFD's ioctls, told apart by number alone because their arguments grow between releases. */
#include <errno.h>
#include <sys/ioctl.h>

#include "common/clock.h"
#include "sim/preload/amdkfd.h"

static bool find_gpu(const struct amdkfd *kfd, uint32_t gpu_id, unsigned *gpu)
{
    *gpu = gpu_id - KFD_FIRST_GPU_ID;
    return *gpu < kfd->settings->machine->gpu_count;
}

/* For set-up of page tables, caches and trap handlers, which the simulator does without. */
static int accept_setup(struct amdkfd *kfd, void *argument)
{
    (void)kfd;
    (void)argument;
    return 0;
}

/* For probes of what the topology does not offer. A real driver without it answers the same. */
static int decline(struct amdkfd *kfd, void *argument)
{
    (void)kfd;
    (void)argument;
    return EPERM;
}

static int get_version(struct amdkfd *kfd, void *argument)
{
    (void)kfd;
    *(struct kfd_version *)argument = (struct kfd_version){KFD_VERSION_MAJOR, KFD_VERSION_MINOR};
    return 0;
}

static int enable_runtime(struct amdkfd *kfd, void *argument)
{
    (void)kfd;
    /* Otherwise the runtime writes all GPU memory to a file after a fault. */
    ((struct kfd_runtime_enable *)argument)->capabilities = KFD_RUNTIME_DRIVER_DUMPS_CORE;
    return 0;
}

static int set_xnack_mode(struct amdkfd *kfd, void *argument)
{
    (void)kfd;
    int32_t *enabled = argument; /* negative to ask */
    if (*enabled > 0)
        return EPERM;
    *enabled = 0;
    return 0;
}

static int get_tile_config(struct amdkfd *kfd, void *argument)
{
    (void)kfd;
    struct kfd_tile_config *config = argument;
    config->tile_count = config->macro_tile_count = 0;
    return 0;
}

static int get_clock_counters(struct amdkfd *kfd, void *argument)
{
    (void)kfd;
    const uint64_t now = clock_now_ns();
    *(struct kfd_clock_counters *)argument = (struct kfd_clock_counters){
        .gpu = gpu_ticks(now), .cpu = now, .system = now, .system_frequency = NS_PER_SECOND};
    return 0;
}

static int get_apertures(struct amdkfd *kfd, void *argument)
{
    struct kfd_get_apertures *request = argument;
    const uint32_t gpu_count = (uint32_t)kfd->settings->machine->gpu_count;
    for (uint32_t gpu = 0; gpu < gpu_count && gpu < request->count; gpu++)
        request->apertures[gpu] = (struct kfd_apertures){
            .lds_base = KFD_LDS_APERTURE,
            .lds_limit = KFD_LDS_APERTURE + KFD_APERTURE_BYTES - 1,
            .scratch_base = KFD_SCRATCH_APERTURE,
            .scratch_limit = KFD_SCRATCH_APERTURE + KFD_APERTURE_BYTES - 1,
            .gpuvm_base = KFD_GPUVM_BASE,
            .gpuvm_limit = KFD_GPUVM_END - 1,
            .gpu_id = KFD_FIRST_GPU_ID + gpu,
        };
    if (!request->count || request->count > gpu_count)
        request->count = gpu_count;
    return 0;
}

static int allocate_memory(struct amdkfd *kfd, void *argument)
{
    struct kfd_alloc_memory *request = argument;
    unsigned gpu = 0;
    if (!find_gpu(kfd, request->gpu_id, &gpu))
        return EINVAL;
    if (kfd->settings->fault == FAULT_FAIL_ALLOC && request->flags & KFD_MEMORY_VRAM &&
        processor_awaits_scratch(kfd->processor, gpu))
        return ENOMEM;
    return memory_allocate(kfd->memory, gpu, request);
}

static int free_memory(struct amdkfd *kfd, void *argument)
{
    return memory_free(kfd->memory, *(const uint64_t *)argument);
}

static int set_mapped(struct amdkfd *kfd, struct kfd_map_memory *request, bool mapped)
{
    for (; request->done_count < request->gpu_count; request->done_count++) {
        unsigned gpu = 0;
        if (!find_gpu(kfd, request->gpu_ids[request->done_count], &gpu) ||
            memory_set_mapped(kfd->memory, request->handle, gpu, mapped) != 0)
            return EINVAL;
    }
    return 0;
}

static int map_memory(struct amdkfd *kfd, void *argument)
{
    return set_mapped(kfd, argument, true);
}

static int unmap_memory(struct amdkfd *kfd, void *argument)
{
    return set_mapped(kfd, argument, false);
}

static int get_available_memory(struct amdkfd *kfd, void *argument)
{
    struct kfd_available_memory *request = argument;
    unsigned gpu = 0;
    if (!find_gpu(kfd, request->gpu_id, &gpu))
        return EINVAL;
    request->bytes = memory_vram_left(kfd->memory, gpu);
    return 0;
}

static int create_event(struct amdkfd *kfd, void *argument)
{
    return events_add(kfd->events, argument);
}

static int destroy_event(struct amdkfd *kfd, void *argument)
{
    return events_remove(kfd->events, *(const uint32_t *)argument);
}

static int set_event(struct amdkfd *kfd, void *argument)
{
    processor_nudge(kfd->processor);
    return events_set(kfd->events, *(const uint32_t *)argument);
}

static int reset_event(struct amdkfd *kfd, void *argument)
{
    return events_reset(kfd->events, *(const uint32_t *)argument);
}

static int wait_events(struct amdkfd *kfd, void *argument)
{
    processor_nudge(kfd->processor);
    return events_wait(kfd->events, argument);
}

static int create_queue(struct amdkfd *kfd, void *argument)
{
    /* A program's first stream, and the queue through which ROCr loads code. */
    enum {
        QUEUES_BEFORE_FAILING = 2
    };
    struct kfd_create_queue *request = argument;
    unsigned gpu = 0;
    if (!find_gpu(kfd, request->gpu_id, &gpu))
        return EINVAL;
    if (kfd->settings->fault == FAULT_FAIL_QUEUE && request->type == KFD_QUEUE_AQL &&
        kfd->compute_queues_created++ >= QUEUES_BEFORE_FAILING)
        return ENOMEM;
    return processor_add_queue(kfd->processor, gpu, request);
}

static int destroy_queue(struct amdkfd *kfd, void *argument)
{
    return processor_remove_queue(kfd->processor, *(const uint32_t *)argument);
}

static int update_queue(struct amdkfd *kfd, void *argument)
{
    const struct kfd_update_queue *request = argument;
    struct queue *queue = processor_find_queue(kfd->processor, request->queue_id);
    if (!queue)
        return EINVAL;
    queue->suspended = request->percentage == 0 || !request->ring;
    if (request->ring && request->ring != queue->setup.ring) {
        report_unsupported("moving a queue's ring");
        return EINVAL;
    }
    return 0;
}

static int set_cu_mask(struct amdkfd *kfd, void *argument)
{
    const struct kfd_set_cu_mask *request = argument;
    struct queue *queue = processor_find_queue(kfd->processor, request->queue_id);
    if (!queue || !request->bits)
        return EINVAL;
    const struct cu_mask mask = cu_mask_from_bits(queue->gpu, request->bits, request->bit_count);
    for (unsigned engine = 0; engine < queue->gpu->engines; engine++) {
        if (mask.cus[engine]) {
            queue->mask = mask;
            return 0;
        }
    }
    report_unsupported("a CU mask that leaves a queue no CU");
    return EINVAL;
}

static int allocate_queue_gws(struct amdkfd *kfd, void *argument)
{
    struct kfd_alloc_queue_gws *request = argument;
    struct queue *queue = processor_find_queue(kfd->processor, request->queue_id);
    if (!queue)
        return EINVAL;
    if (!queue->gpu->profile->num_gws)
        return ENODEV;
    queue->cooperative = request->count > 0;
    request->first = 0;
    return 0;
}

static const struct {
    int (*handle)(struct amdkfd *kfd, void *argument);
    bool stops_device;
} ioctls[_IOC_NRMASK + 1] = {
    [KFD_GET_VERSION] = {get_version},
    [KFD_RUNTIME_ENABLE] = {enable_runtime},
    [KFD_GET_PROCESS_APERTURES] = {get_apertures},
    [KFD_GET_CLOCK_COUNTERS] = {get_clock_counters},
    [KFD_GET_TILE_CONFIG] = {get_tile_config},
    [KFD_SET_XNACK_MODE] = {set_xnack_mode},
    [KFD_ACQUIRE_VM] = {accept_setup},
    [KFD_SET_MEMORY_POLICY] = {accept_setup},
    [KFD_SET_TRAP_HANDLER] = {accept_setup},
    [KFD_SET_SCRATCH_BACKING_VA] = {accept_setup},
    [KFD_SVM] = {decline},
    [KFD_DEBUG_TRAP] = {decline},
    [KFD_CREATE_EVENT] = {create_event},
    [KFD_DESTROY_EVENT] = {destroy_event},
    [KFD_SET_EVENT] = {set_event},
    [KFD_RESET_EVENT] = {reset_event},
    [KFD_WAIT_EVENTS] = {wait_events},
    [KFD_ALLOC_MEMORY] = {allocate_memory, .stops_device = true},
    [KFD_FREE_MEMORY] = {free_memory, .stops_device = true},
    [KFD_MAP_MEMORY] = {map_memory, .stops_device = true},
    [KFD_UNMAP_MEMORY] = {unmap_memory, .stops_device = true},
    [KFD_AVAILABLE_MEMORY] = {get_available_memory, .stops_device = true},
    [KFD_CREATE_QUEUE] = {create_queue, .stops_device = true},
    [KFD_DESTROY_QUEUE] = {destroy_queue, .stops_device = true},
    [KFD_UPDATE_QUEUE] = {update_queue, .stops_device = true},
    [KFD_SET_CU_MASK] = {set_cu_mask, .stops_device = true},
    [KFD_ALLOC_QUEUE_GWS] = {allocate_queue_gws, .stops_device = true},
};

int amdkfd_ioctl(struct amdkfd *kfd, unsigned long request, void *argument)
{
    const unsigned number = _IOC_NR(request);
    if (_IOC_TYPE(request) != KFD_IOCTL_TYPE || !ioctls[number].handle) {
        report_unsupported("%s ioctl 0x%02x", _IOC_TYPE(request) == KFD_IOCTL_TYPE ? "KFD" : "DRM",
                           number);
        return ENOTTY;
    }
    if (!ioctls[number].stops_device)
        return ioctls[number].handle(kfd, argument);
    processor_lock(kfd->processor);
    const int problem = ioctls[number].handle(kfd, argument);
    processor_unlock(kfd->processor);
    return problem;
}
