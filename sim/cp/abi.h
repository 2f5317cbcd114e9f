/* SPDX-License-Identifier: MIT */
/*
 * What the runtime and the firmware share in memory: AQL packets (HSA Platform System Architecture
 * 1.2), amd_queue_t and amd_signal_t (ROCr's public headers) and the kernel descriptor (LLVM's
 * AMDGPUUsage). Declared here because one simulator serves every release's layout.
 */
#ifndef SIM_CP_ABI_H
#define SIM_CP_ABI_H

#include <stddef.h>
#include <stdint.h>

enum aql_type {
    AQL_VENDOR = 0,
    AQL_INVALID = 1,
    AQL_DISPATCH = 2,
    AQL_BARRIER_AND = 3,
    AQL_BARRIER_OR = 5,
};

enum aql_vendor_format {
    AQL_VENDOR_PM4 = 1,
    AQL_VENDOR_BARRIER_VALUE = 2,
};

enum aql_condition {
    AQL_EQUAL,
    AQL_NOT_EQUAL,
    AQL_LESS,
    AQL_GREATER_OR_EQUAL,
};

enum {
    AXES = 3,
    AQL_BARRIER_SIGNALS = 5,
    AQL_TYPE_MASK = 0xff,
};

struct aql_dispatch {
    uint16_t header;
    uint16_t setup;
    uint16_t group_size[AXES];
    uint16_t reserved;
    uint32_t grid_size[AXES]; /* in work-items */
    uint32_t private_bytes;
    uint32_t lds_bytes;
    uint64_t kernel;
    uint64_t arguments;
};

struct aql_barrier_value {
    uint64_t header;
    uint64_t signal;
    int64_t value;
    int64_t mask;
    uint32_t condition;
};

struct aql_pm4 {
    uint32_t header;
    uint32_t jump_opcode;
    uint32_t address_low;
    uint32_t address_high;
    uint32_t dwords : 20;
};

union aql_packet {
    struct {
        uint16_t header;
        uint8_t vendor_format;
        uint64_t dependencies[AQL_BARRIER_SIGNALS];
        uint64_t reserved;
        uint64_t completion_signal;
    };
    struct aql_dispatch dispatch;
    struct aql_barrier_value barrier_value;
    struct aql_pm4 pm4;
};

struct amd_signal {
    int64_t kind;
    int64_t value;
    uint64_t mailbox; /* 0 if nobody can sleep on the signal */
    uint32_t event_id;
    uint64_t start_ticks;
    uint64_t end_ticks;
};

/* Values of a queue's inactive signal. */
enum {
    INACTIVE_CARRY_ON = 0,
    INACTIVE_NEED_SCRATCH = 0x001,
    INACTIVE_RETURN_SCRATCH = 0x200,
    INACTIVE_WAVE32 = 0x400,
};

enum {
    QUEUE_FIRMWARE_RECLAIMS = 1 << 0, /* capabilities */
    QUEUE_HAS_VERSION_2 = 1 << 1,
    QUEUE_PROFILING = 1 << 3, /* properties */
    QUEUE_USE_SCRATCH_ONCE = 1 << 4,
    DESCRIPTOR_WORDS = 4,
};

/*
 * A `use_index` has two meanings. In version 1 the firmware stores the last packet that used the
 * binding. In version 2 the runtime stores the last packet that may.
 */
struct amd_queue {
    uint64_t hsa_queue_start[3];
    uint32_t packet_count;
    uint64_t id;
    uint32_t capabilities;
    uint32_t reserved_1[3];
    uint64_t write_index;
    uint32_t lds_aperture_high;
    uint32_t scratch_aperture_high;
    uint64_t reserved_2[7];
    uint64_t read_index;
    uint32_t read_index_offset;
    uint32_t tmpring_size;
    uint32_t descriptor[DESCRIPTOR_WORDS];
    uint64_t location;
    uint64_t debugger_bytes;
    uint32_t wave64_lane_bytes;
    uint32_t properties;
    uint64_t use_index;
    uint64_t inactive_signal;
    union {
        struct {
            uint64_t reserved;
            uint64_t use_index;
            uint64_t location;
            uint64_t debugger_bytes;
        } alternate_1;
        struct {
            uint64_t use_index;
            uint32_t descriptor[DESCRIPTOR_WORDS];
            uint64_t location;
        } alternate_2;
    };
    uint32_t alternate_grid_limit[AXES];
    uint32_t alternate_wave64_lane_bytes;
    uint32_t alternate_tmpring_size;
    uint32_t reserved_3;
    uint64_t last_used[][2]; /* version 2: by XCC, then main or alternate */
};

struct kernel_descriptor {
    uint32_t lds_bytes;
    uint32_t private_bytes;
    uint32_t argument_bytes;
    int64_t entry_offset;
    uint32_t reserved[5];
    uint32_t resources_3;
    uint32_t resources_1;
    uint32_t resources_2;
    uint16_t properties;
    uint16_t preload;
};

_Static_assert(sizeof(union aql_packet) == 64, "an AQL packet");
_Static_assert(offsetof(struct amd_queue, read_index) == 128, "amd_queue_t");
_Static_assert(sizeof(struct amd_queue) == 256, "amd_queue_t");
_Static_assert(offsetof(struct kernel_descriptor, properties) == 56, "a kernel descriptor");

/* Pairs with the release stores, or the fences before plain stores, of the runtime's threads. */
#define SHARED_LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
/* Pairs with their acquire loads. */
#define SHARED_STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)

static inline uint32_t bit_field(uint32_t word, unsigned first_bit, unsigned width)
{
    return (uint32_t)((word >> first_bit) & ((UINT64_C(1) << width) - 1));
}

#endif
