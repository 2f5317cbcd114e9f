/* SPDX-License-Identifier: MIT */
/*
 * The part of Linux's KFD interface (include/uapi/linux/kfd_ioctl.h) that the runtimes use. Some
 * structures have grown at their end over the years; only the members that all have are declared.
 */
#ifndef SIM_KFD_ABI_H
#define SIM_KFD_ABI_H

#include <stdint.h>

enum {
    KFD_IOCTL_TYPE = 'K',
    KFD_VERSION_MAJOR = 1,
    KFD_VERSION_MINOR = 14,
    KFD_PAGE_BYTES = 4096,
    KFD_DOORBELL_PAGE_BYTES = 8192,
    KFD_FIRST_GPU_ID = 0x1000,
    KFD_FIRST_RENDER_MINOR = 128,
};

enum kfd_ioctl {
    KFD_GET_VERSION = 0x01,
    KFD_CREATE_QUEUE = 0x02,
    KFD_DESTROY_QUEUE = 0x03,
    KFD_SET_MEMORY_POLICY = 0x04,
    KFD_GET_CLOCK_COUNTERS = 0x05,
    KFD_UPDATE_QUEUE = 0x07,
    KFD_CREATE_EVENT = 0x08,
    KFD_DESTROY_EVENT = 0x09,
    KFD_SET_EVENT = 0x0a,
    KFD_RESET_EVENT = 0x0b,
    KFD_WAIT_EVENTS = 0x0c,
    KFD_SET_SCRATCH_BACKING_VA = 0x11,
    KFD_GET_TILE_CONFIG = 0x12,
    KFD_SET_TRAP_HANDLER = 0x13,
    KFD_GET_PROCESS_APERTURES = 0x14,
    KFD_ACQUIRE_VM = 0x15,
    KFD_ALLOC_MEMORY = 0x16,
    KFD_FREE_MEMORY = 0x17,
    KFD_MAP_MEMORY = 0x18,
    KFD_UNMAP_MEMORY = 0x19,
    KFD_SET_CU_MASK = 0x1a,
    KFD_ALLOC_QUEUE_GWS = 0x1e,
    KFD_SVM = 0x20,
    KFD_SET_XNACK_MODE = 0x21,
    KFD_AVAILABLE_MEMORY = 0x23,
    KFD_RUNTIME_ENABLE = 0x25,
    KFD_DEBUG_TRAP = 0x26,
};

/* The windows through which flat pointers reach LDS and scratch, from gfx9 on. */
#define KFD_LDS_APERTURE (UINT64_C(1) << 48)
#define KFD_SCRATCH_APERTURE (UINT64_C(2) << 48)
#define KFD_APERTURE_BYTES (UINT64_C(1) << 32)
#define KFD_GPUVM_BASE UINT64_C(0x10000)
#define KFD_GPUVM_END (UINT64_C(1) << 47)

#define KFD_MEMORY_VRAM (1U << 0)
#define KFD_MEMORY_GTT (1U << 1)
#define KFD_MEMORY_USERPTR (1U << 2)
#define KFD_MEMORY_DOORBELL (1U << 3)
#define KFD_MEMORY_WRITABLE (1U << 31)

#define KFD_RUNTIME_DRIVER_DUMPS_CORE (1U << 31)
#define KFD_WAIT_FOREVER UINT32_MAX

struct kfd_version {
    uint32_t major;
    uint32_t minor;
};

enum kfd_queue_type {
    KFD_QUEUE_SDMA = 1,
    KFD_QUEUE_AQL = 2,
    KFD_QUEUE_SDMA_XGMI = 3,
    KFD_QUEUE_SDMA_BY_ENGINE = 4,
};

struct kfd_create_queue {
    uint64_t ring;
    uint64_t write_pointer;
    uint64_t read_pointer;
    uint64_t doorbell_offset;
    uint32_t ring_bytes;
    uint32_t gpu_id;
    uint32_t type;
    uint32_t percentage;
    uint32_t priority;
    uint32_t queue_id;
    uint64_t end_of_pipe_buffer;
    uint64_t end_of_pipe_bytes;
    uint64_t context_save_area;
};

struct kfd_update_queue {
    uint64_t ring;
    uint32_t queue_id;
    uint32_t ring_bytes;
    uint8_t percentage; /* 0 takes the queue off the hardware */
};

struct kfd_set_cu_mask {
    uint32_t queue_id;
    uint32_t bit_count;
    const uint32_t *bits;
};

struct kfd_alloc_queue_gws {
    uint32_t queue_id;
    uint32_t count;
    uint32_t first;
};

/* The start of a queue's context-save area. */
struct kfd_context_save_header {
    uint32_t saved_state[6];
    uint64_t error_reason; /* address of the word that takes a bit per exception */
    uint32_t error_event_id;
};

enum kfd_queue_exception {
    KFD_EXCEPTION_WAVE_TRAP = 2,
    KFD_EXCEPTION_ILLEGAL_INSTRUCTION = 4,
    KFD_EXCEPTION_DIMENSIONS_INVALID = 16,
    KFD_EXCEPTION_GROUP_SEGMENT_INVALID = 17,
    KFD_EXCEPTION_CODE_INVALID = 18,
    KFD_EXCEPTION_GROUP_SIZE_INVALID = 21,
};

struct kfd_clock_counters {
    uint64_t gpu;
    uint64_t cpu;
    uint64_t system;
    uint64_t system_frequency;
};

struct kfd_apertures {
    uint64_t lds_base;
    uint64_t lds_limit;
    uint64_t scratch_base;
    uint64_t scratch_limit;
    uint64_t gpuvm_base;
    uint64_t gpuvm_limit;
    uint32_t gpu_id;
};

struct kfd_get_apertures {
    struct kfd_apertures *apertures;
    uint32_t count;
};

struct kfd_tile_config {
    uint64_t tables[2];
    uint32_t tile_count;
    uint32_t macro_tile_count;
};

struct kfd_alloc_memory {
    uint64_t address;
    uint64_t bytes;
    uint64_t handle;
    union {
        uint64_t mmap_offset;
        uint8_t *user_pointer; /* given with KFD_MEMORY_USERPTR */
    };
    uint32_t gpu_id;
    uint32_t flags;
};

struct kfd_map_memory {
    uint64_t handle;
    const uint32_t *gpu_ids;
    uint32_t gpu_count;
    uint32_t done_count;
};

struct kfd_available_memory {
    uint64_t bytes;
    uint32_t gpu_id;
};

struct kfd_runtime_enable {
    uint64_t debug_structure;
    uint32_t mode;
    uint32_t capabilities;
};

enum kfd_event_type {
    KFD_EVENT_SIGNAL = 0,
    KFD_EVENT_DEBUG = 5,
    KFD_EVENT_MEMORY = 8,
};

struct kfd_create_event {
    uint64_t page_offset;
    uint32_t trigger_data;
    uint32_t type;
    uint32_t auto_reset;
    uint32_t node_id;
    uint32_t event_id;
    uint32_t slot_index;
};

struct kfd_memory_fault {
    uint32_t not_present;
    uint32_t read_only;
    uint32_t no_execute;
    uint32_t imprecise;
    uint64_t address;
    uint32_t gpu_id;
    uint32_t error_type;
};

struct kfd_event_data {
    union {
        struct kfd_memory_fault memory_fault;
        uint64_t last_age; /* of a signal event; 0 if the waiter does not keep ages */
    };
    uint64_t extension;
    uint32_t event_id;
};

enum kfd_wait_result {
    KFD_WAIT_COMPLETE,
    KFD_WAIT_TIMEOUT,
};

struct kfd_wait_events {
    struct kfd_event_data *events;
    uint32_t count;
    uint32_t wait_for_all;
    uint32_t timeout_ms;
    uint32_t result;
};

#endif
