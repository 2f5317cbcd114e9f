/* SPDX-License-Identifier: MIT */
/* The items of a timeline that show scratch as the driver and the firmware were told of it. */
#ifndef DRIVER_TIMELINE_POOL_H
#define DRIVER_TIMELINE_POOL_H

#include <stdbool.h>
#include <stdint.h>

/* The addresses that an agent has for scratch. */
struct timeline_pool {
    uint32_t line; /* 0: the driver's boundary was not observed */
    uint64_t base, bytes;
    uint32_t aperture; /* the upper half of the private one, by the driver; 0 if unknown */
    /* What was left once the runtime had shut down. */
    uint64_t leftover_mapped_bytes, leftover_reserved_bytes;
};

enum block_change {
    BLOCK_MAPPED,
    BLOCK_REFUSED,
    BLOCK_UNMAPPED,
};

/* A change to the memory behind a pool. */
struct timeline_block {
    enum block_change change;
    uint32_t agent, line;
    uint32_t operation;     /* that was open on the thread */
    uint32_t unmapped_line; /* of one that is mapped here */
    uint64_t base, bytes;
    uint64_t driver_free_bytes; /* as the runtime was last told, outside requests; 0 if unknown */
    bool on_host;               /* the driver was asked for system memory */
    bool requested;    /* it is for a request, though that may be in an earlier part of a soak */
    bool still_mapped; /* it was freed with no unmapping before */
    bool concurrent;   /* another thread was changing the pool too */
};

/* A queue's scratch fields: at the end of an operation, at its creation, or for a census. */
struct timeline_program {
    uint32_t queue, line;
    uint32_t operation;
    uint32_t tmpring_size, lane_bytes, descriptor[4];
    uint32_t aperture, group_aperture; /* their upper halves */
    uint32_t header_before, header; /* of the packet that asked; 0 once the firmware has taken it */
    uint32_t cus, waves_per_cu;     /* of an initial one; 0 if unknown */
    bool has_narrow_pointers;
    bool restarted_early; /* these fields changed after the firmware was let go */
    bool is_cut_off;      /* later packets may not use its scratch */
    bool is_initial;      /* the queue has just been created */
    bool has_cutoff;      /* it is reclaimed by version 2 of the protocol */
    uint64_t base, xcc_bytes, read_index, cutoff;
    uint64_t driver_free_bytes; /* as the runtime was told while it created the queue, or 0 */
};

/* How one is stored: a queue's programs mostly differ in these alone. */
struct stored_program {
    uint64_t read_index;
    uint32_t line, operation;
    uint32_t rest; /* in distinct_programs */
};

/* A reclaim takes its queue off the hardware, or puts it back. */
struct timeline_suspension {
    uint32_t operation;
    uint64_t cutoff;    /* the last packet that may use the binding */
    uint64_t last_used; /* the last that did, on any XCC */
    bool ends;
};

/* Nothing is going on, and the programs of all running queues have just been recorded. */
struct timeline_census {
    uint32_t agent;
    bool has_bytes;
    bool has_hole;                          /* the process has lost some of the pool's addresses */
    uint64_t free_bytes, driver_free_bytes; /* as ROCr reports it, and as the driver told ROCr */
    uint64_t other_bytes;                   /* the process's allocations that are not scratch */
    uint64_t stranded_bytes;                /* allocated in the pool, and never mapped */
};

#endif
