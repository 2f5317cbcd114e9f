/* SPDX-License-Identifier: MIT */
/* KFD's ioctls, told apart by number alone because their arguments grow between releases. */
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <xf86drm.h>

#include "common/clock.h"
#include "sim/preload/amdkfd.h"

enum {
    LONGEST_ARGUMENT_WORDS = 32
};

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
    struct kfd_ioctl_get_version_args *version = argument;
    version->major_version = KFD_IOCTL_MAJOR_VERSION;
    version->minor_version = KFD_VERSION_MINOR;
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
    struct kfd_ioctl_set_xnack_mode_args *request = argument;
    if (request->xnack_enabled > 0) /* negative to ask */
        return EPERM;
    request->xnack_enabled = 0;
    return 0;
}

static int get_tile_config(struct amdkfd *kfd, void *argument)
{
    (void)kfd;
    struct kfd_ioctl_get_tile_config_args *config = argument;
    config->num_tile_configs = config->num_macro_tile_configs = 0;
    return 0;
}

static int get_clock_counters(struct amdkfd *kfd, void *argument)
{
    (void)kfd;
    const uint64_t now = clock_now_ns();
    struct kfd_ioctl_get_clock_counters_args *counters = argument;
    counters->gpu_clock_counter = gpu_ticks(now);
    counters->cpu_clock_counter = counters->system_clock_counter = now;
    counters->system_clock_freq = NS_PER_SECOND;
    return 0;
}

static int get_apertures(struct amdkfd *kfd, void *argument)
{
    struct kfd_ioctl_get_process_apertures_new_args *request = argument;
    struct kfd_process_device_apertures *apertures =
        kfd_pointer(request->kfd_process_device_apertures_ptr);
    const uint32_t gpu_count = (uint32_t)kfd->settings->machine->gpu_count;
    for (uint32_t gpu = 0; gpu < gpu_count && gpu < request->num_of_nodes; gpu++)
        apertures[gpu] = (struct kfd_process_device_apertures){
            .lds_base = KFD_LDS_APERTURE,
            .lds_limit = KFD_LDS_APERTURE + KFD_APERTURE_BYTES - 1,
            .scratch_base = KFD_SCRATCH_APERTURE,
            .scratch_limit = KFD_SCRATCH_APERTURE + KFD_APERTURE_BYTES - 1,
            .gpuvm_base = KFD_GPUVM_BASE,
            .gpuvm_limit = KFD_GPUVM_END - 1,
            .gpu_id = KFD_FIRST_GPU_ID + gpu,
        };
    if (!request->num_of_nodes || request->num_of_nodes > gpu_count)
        request->num_of_nodes = gpu_count;
    return 0;
}

static int allocate_memory(struct amdkfd *kfd, void *argument)
{
    struct kfd_ioctl_alloc_memory_of_gpu_args *request = argument;
    unsigned gpu = 0;
    if (!find_gpu(kfd, request->gpu_id, &gpu))
        return EINVAL;
    const bool is_denied = kfd->settings->fault == FAULT_FAIL_ALLOC &&
                           request->flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM &&
                           processor_awaits_scratch(kfd->processor, gpu);
    /* Every second one fails only when it is mapped, which leaves the caller more to undo. */
    if (is_denied && kfd->denials++ % 2 == 0)
        return ENOMEM;
    const int problem = memory_allocate(kfd->memory, gpu, request);
    if (is_denied && !problem)
        kfd->denied_handle = request->handle;
    return problem;
}

static int free_memory(struct amdkfd *kfd, void *argument)
{
    return memory_free(kfd->memory, ((struct kfd_ioctl_free_memory_of_gpu_args *)argument)->handle);
}

/* The arguments of unmapping are laid out alike. */
static int set_mapped(struct amdkfd *kfd, struct kfd_ioctl_map_memory_to_gpu_args *request,
                      bool mapped)
{
    const uint32_t *gpu_ids = kfd_pointer(request->device_ids_array_ptr);
    for (; request->n_success < request->n_devices; request->n_success++) {
        unsigned gpu = 0;
        if (!find_gpu(kfd, gpu_ids[request->n_success], &gpu) ||
            memory_set_mapped(kfd->memory, request->handle, gpu, mapped) != 0)
            return EINVAL;
    }
    return 0;
}

static int map_memory(struct amdkfd *kfd, void *argument)
{
    struct kfd_ioctl_map_memory_to_gpu_args *request = argument;
    if (!kfd->denied_handle || request->handle != kfd->denied_handle)
        return set_mapped(kfd, request, true);
    kfd->denied_handle = 0;
    return ENOMEM;
}

static int unmap_memory(struct amdkfd *kfd, void *argument)
{
    return set_mapped(kfd, argument, false);
}

static int export_dma_buf(struct amdkfd *kfd, void *argument)
{
    struct kfd_export_dma_buf *request = argument;
    int descriptor = -1;
    const int problem = memory_export(kfd->memory, request->handle, &descriptor);
    if (problem)
        return problem;
    descriptor = fcntl(descriptor, request->flags & O_CLOEXEC ? F_DUPFD_CLOEXEC : F_DUPFD, 0);
    request->descriptor = (uint32_t)descriptor;
    return descriptor < 0 ? errno : 0;
}

static int get_dma_buf_info(struct amdkfd *kfd, void *argument)
{
    (void)kfd;
    struct kfd_ioctl_get_dmabuf_info_args *request = argument;
    struct share share;
    if (!share_read((int)request->dmabuf_fd, &share))
        return EINVAL;
    request->size = share.bytes;
    request->gpu_id = KFD_FIRST_GPU_ID + share.gpu;
    request->flags = share.flags;
    request->metadata_size = 0;
    return 0;
}

static int import_dma_buf(struct amdkfd *kfd, void *argument)
{
    struct kfd_ioctl_import_dmabuf_args *request = argument;
    struct share share;
    uint64_t handle = 0;
    const int problem = share_read((int)request->dmabuf_fd, &share)
                            ? memory_import(kfd->memory, &share, request->va_addr, &handle)
                            : EINVAL;
    request->handle = handle;
    return problem;
}

/* An IPC handle names the exporter, and its descriptor of the dma-buf. */
static int export_ipc_handle(struct amdkfd *kfd, void *argument)
{
    struct kfd_ipc_export *request = argument;
    request->name[0] = getpid();
    return memory_export(kfd->memory, request->handle, &request->name[1]);
}

static int import_ipc_handle(struct amdkfd *kfd, void *argument)
{
    struct kfd_ipc_import *request = argument;
    const int descriptor = share_reopen(request->name[0], request->name[1]);
    if (descriptor < 0)
        return EINVAL;
    struct share share;
    const int problem = share_read(descriptor, &share)
                            ? memory_import(kfd->memory, &share, request->address, &request->handle)
                            : EINVAL;
    close(descriptor);
    request->mmap_offset = 0; /* the host cannot map it, as with a small BAR */
    return problem;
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
    return events_remove(kfd->events, ((struct kfd_ioctl_destroy_event_args *)argument)->event_id);
}

static int set_event(struct amdkfd *kfd, void *argument)
{
    processor_nudge(kfd->processor);
    return events_set(kfd->events, ((struct kfd_ioctl_set_event_args *)argument)->event_id);
}

static int reset_event(struct amdkfd *kfd, void *argument)
{
    return events_reset(kfd->events, ((struct kfd_ioctl_reset_event_args *)argument)->event_id);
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
    struct kfd_ioctl_create_queue_args *request = argument;
    unsigned gpu = 0;
    if (!find_gpu(kfd, request->gpu_id, &gpu))
        return EINVAL;
    if (kfd->settings->fault == FAULT_FAIL_QUEUE &&
        request->queue_type == KFD_IOC_QUEUE_TYPE_COMPUTE_AQL &&
        kfd->compute_queues_created++ >= QUEUES_BEFORE_FAILING)
        return ENOMEM;
    return processor_add_queue(kfd->processor, gpu, request);
}

static int destroy_queue(struct amdkfd *kfd, void *argument)
{
    const struct kfd_ioctl_destroy_queue_args *request = argument;
    return processor_remove_queue(kfd->processor, request->queue_id);
}

static int update_queue(struct amdkfd *kfd, void *argument)
{
    const struct kfd_ioctl_update_queue_args *request = argument;
    struct queue *queue = processor_find_queue(kfd->processor, request->queue_id);
    if (!queue)
        return EINVAL;
    /* The low byte is the share of the time, and no share takes the queue off the hardware. */
    queue_set_suspended(queue,
                        (uint8_t)request->queue_percentage == 0 || !request->ring_base_address);
    if (request->ring_base_address &&
        request->ring_base_address != queue->setup.ring_base_address) {
        report_unsupported("moving a queue's ring");
        return EINVAL;
    }
    return 0;
}

static int set_cu_mask(struct amdkfd *kfd, void *argument)
{
    const struct kfd_ioctl_set_cu_mask_args *request = argument;
    struct queue *queue = processor_find_queue(kfd->processor, request->queue_id);
    if (!queue || !request->cu_mask_ptr)
        return EINVAL;
    const struct cu_mask mask =
        cu_mask_from_bits(queue->gpu, kfd_pointer(request->cu_mask_ptr), request->num_cu_mask);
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
    struct kfd_ioctl_alloc_queue_gws_args *request = argument;
    struct queue *queue = processor_find_queue(kfd->processor, request->queue_id);
    if (!queue)
        return EINVAL;
    if (!queue->gpu->profile->num_gws)
        return ENODEV;
    queue->cooperative = request->num_gws > 0;
    request->first_gws = 0;
    return 0;
}

#define IOCTL(request, ...) [_IOC_NR(request)] = {request, .handle = __VA_ARGS__}

static const struct handler {
    unsigned long request; /* as this build's header has it */
    int (*handle)(struct amdkfd *kfd, void *argument);
    bool stops_device;
} handlers[_IOC_NRMASK + 1] = {
    IOCTL(AMDKFD_IOC_GET_VERSION, get_version),
    IOCTL(KFD_RUNTIME_ENABLE, enable_runtime),
    IOCTL(AMDKFD_IOC_GET_PROCESS_APERTURES_NEW, get_apertures),
    IOCTL(AMDKFD_IOC_GET_CLOCK_COUNTERS, get_clock_counters),
    IOCTL(AMDKFD_IOC_GET_TILE_CONFIG, get_tile_config),
    IOCTL(AMDKFD_IOC_SET_XNACK_MODE, set_xnack_mode),
    IOCTL(AMDKFD_IOC_ACQUIRE_VM, accept_setup),
    IOCTL(AMDKFD_IOC_SET_MEMORY_POLICY, accept_setup),
    IOCTL(AMDKFD_IOC_SET_TRAP_HANDLER, accept_setup),
    IOCTL(AMDKFD_IOC_SET_SCRATCH_BACKING_VA, accept_setup),
    IOCTL(AMDKFD_IOC_SVM, decline),
    IOCTL(KFD_DEBUG_TRAP, decline),
    IOCTL(AMDKFD_IOC_CREATE_EVENT, create_event),
    IOCTL(AMDKFD_IOC_DESTROY_EVENT, destroy_event),
    IOCTL(AMDKFD_IOC_SET_EVENT, set_event),
    IOCTL(AMDKFD_IOC_RESET_EVENT, reset_event),
    IOCTL(AMDKFD_IOC_WAIT_EVENTS, wait_events),
    IOCTL(AMDKFD_IOC_ALLOC_MEMORY_OF_GPU, allocate_memory, .stops_device = true),
    IOCTL(AMDKFD_IOC_FREE_MEMORY_OF_GPU, free_memory, .stops_device = true),
    IOCTL(AMDKFD_IOC_MAP_MEMORY_TO_GPU, map_memory, .stops_device = true),
    IOCTL(AMDKFD_IOC_UNMAP_MEMORY_FROM_GPU, unmap_memory, .stops_device = true),
    IOCTL(KFD_EXPORT_DMA_BUF, export_dma_buf, .stops_device = true),
    IOCTL(AMDKFD_IOC_GET_DMABUF_INFO, get_dma_buf_info),
    IOCTL(AMDKFD_IOC_IMPORT_DMABUF, import_dma_buf, .stops_device = true),
    IOCTL(KFD_IPC_EXPORT, export_ipc_handle, .stops_device = true),
    IOCTL(KFD_IPC_IMPORT, import_ipc_handle, .stops_device = true),
    IOCTL(KFD_AVAILABLE_MEMORY, get_available_memory, .stops_device = true),
    IOCTL(AMDKFD_IOC_CREATE_QUEUE, create_queue, .stops_device = true),
    IOCTL(AMDKFD_IOC_DESTROY_QUEUE, destroy_queue, .stops_device = true),
    IOCTL(AMDKFD_IOC_UPDATE_QUEUE, update_queue, .stops_device = true),
    IOCTL(AMDKFD_IOC_SET_CU_MASK, set_cu_mask, .stops_device = true),
    IOCTL(AMDKFD_IOC_ALLOC_QUEUE_GWS, allocate_queue_gws, .stops_device = true),
};

int amdkfd_ioctl(struct amdkfd *kfd, unsigned long request, void *argument)
{
    /* Runtimes wait for page tables, which here have changed when the call returns. */
    if (request == DRM_IOCTL_SYNCOBJ_TIMELINE_WAIT)
        return 0;
    const struct handler *handler = &handlers[_IOC_NR(request)];
    const bool is_for_kfd = _IOC_TYPE(request) == AMDKFD_IOCTL_BASE;
    if (!is_for_kfd || !handler->handle) {
        report_unsupported("%s ioctl 0x%02lx", is_for_kfd ? "KFD" : "DRM", _IOC_NR(request));
        return ENOTTY;
    }
    /* As in the driver, members that the caller's structure lacks read as 0 and are not written. */
    uint64_t copy[LONGEST_ARGUMENT_WORDS] = {0};
    const size_t known_bytes = _IOC_SIZE(handler->request);
    const size_t bytes = _IOC_SIZE(request) < known_bytes ? _IOC_SIZE(request) : known_bytes;
    assert(known_bytes <= sizeof copy);
    if (!argument)
        return EFAULT;
    memcpy(copy, argument, bytes);

    if (handler->stops_device)
        processor_lock(kfd->processor);
    const int problem = handler->handle(kfd, copy);
    if (handler->stops_device)
        processor_unlock(kfd->processor);
    if (_IOC_DIR(handler->request) & _IOC_READ)
        memcpy(argument, copy, bytes);
    return problem;
}
