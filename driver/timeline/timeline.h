/* SPDX-License-Identifier: MIT */
/*
 * A record, read into launches joined with their packets and scratch events. It holds what was
 * observed and judges nothing. docs/formats.md describes the facts and the rules of the join.
 *
 * Items refer to each other by index into the timeline's arrays, or by TIMELINE_NONE. Text is never
 * NULL (it is "" where the record has none) and lives as long as the timeline. `line` is a fact's
 * line in the record, which is also its order; 0 means that there was no such fact.
 */
#ifndef DRIVER_TIMELINE_TIMELINE_H
#define DRIVER_TIMELINE_TIMELINE_H

#include <stdint.h>
#include <stdio.h>

#include "common/error.h"
#include "common/worker_protocol.h"
#include "driver/model/geometry.h"
#include "driver/model/path.h"
#include "driver/model/sizing.h"
#include "driver/timeline/pool.h"

#define TIMELINE_NONE UINT32_MAX

struct timeline_header {
    const char *origin; /* run, probe or trace */
    const char *case_name, *gpu, *machine, *inject, *firmware_order, *reference, *command;
    uint64_t seed, ns;
    uint32_t agent; /* the ordinal of the GPU under test */
    bool simulated, guards, kernels_skipped;
};

struct timeline_end {
    uint32_t line; /* 0: the record was cut off */
    int exit_code, signal;
    bool timed_out, interrupted;
    uint64_t max_rss_bytes, ns;
    const char *log_tail;
};

struct timeline_library {
    bool loaded;
    const char *path, *build_id, *version;
    /* ROCr's alone. Its version stands still from one release to the next, where these move. */
    const char *build;                         /* its whole version text */
    uint32_t interface_major, interface_minor; /* of AMD's extensions; 0 if unknown */
    uint32_t table_step;                       /* of the table of those extensions */
};

struct timeline_setting {
    const char *name, *value;
};

struct timeline_process {
    uint32_t pid;
    const char *program;
    struct timeline_library hsa, hip, cuda; /* hsa.loaded: the tap's OnLoad ran */
    bool has_events, has_assertions;
    bool is_under_wsl;                          /* where scratch is not ROCr's to allocate */
    bool finished;                              /* the worker reached the end of its plan */
    uint32_t threads_busy_with[ACTIVITY_COUNT]; /* when the record ended */
    uint32_t activity_lines[ACTIVITY_COUNT];    /* the last on which one began or ended */
    struct timeline_setting *settings;
    size_t setting_count;
};

/* A GPU as one process saw it. */
struct timeline_agent {
    uint32_t process;
    uint32_t ordinal; /* among the process's GPU agents */
    const char *name, *target, *isa, *uuid;
    uint32_t location, node;
    struct gpu_geometry geometry;
    bool has_large_bar;
    struct timeline_pool pool;
    bool has_async_limit, has_max_async_limit;
    uint64_t async_limit, max_async_limit;
    uint32_t hip_device;               /* TIMELINE_NONE unless the worker matched one */
    const char *code_object, *problem; /* what the worker picked, or why it could not */
    const char *compiler;              /* as it signed the code object */
};

struct timeline_queue {
    uint32_t process, agent;
    uint32_t id;      /* as in the record: unique within the process */
    uint32_t frame;   /* asked for at its creation, which gets it scratch with no event */
    uint32_t packets; /* in its ring; 0 if unknown */
    bool cooperative;
    bool intercepted; /* another tool rewrites its packets, so requests are joined by order */
    bool closed_by_stranger; /* on neither the main thread nor the one that created it */
    bool limit_was_changing; /* while it was created */
    bool freed_on_gpu;       /* its destruction gave back scratch before the driver stopped it */
    bool stayed_on_gpu;      /* after its destruction, or after a refusal */
    uint32_t created_line, destroyed_line;
    uint32_t bit_undone_line; /* a profiling call undid an operation's change of the use-once bit */
    uint64_t created_ns, destroyed_ns;
    uint32_t error; /* the problem that stopped it */
};

/* A kernel dispatch packet. */
struct timeline_dispatch {
    const char *kernel; /* the symbol without ".kd"; equal names are the same pointer */
    uint64_t index;     /* in its queue, barriers included */
    uint64_t submit_ns;
    uint64_t bound_bytes; /* what the runtime newly bound for it */
    uint32_t queue, launch;
    uint32_t alloc;  /* the operation that answered its request */
    uint32_t detail; /* times and counters, if they were recorded */
    uint32_t line, tid, frame;
    uint32_t grid[3]; /* in work-items */
    uint16_t block[3];
    uint8_t wave;
    bool dynamic_stack;
    bool passed;  /* the firmware is known to have started it */
    bool settled; /* the worker saw it complete, and no event of it is outstanding */
    enum scratch_path path;
};

struct timeline_detail {
    uint64_t begin_ns, end_ns, complete_ns;    /* 0 if not recorded */
    bool wants_waves, wants_valu_instructions; /* they were being collected at submission */
    bool has_waves, has_valu_instructions;
    uint64_t waves, valu_instructions;
};

enum operation_kind {
    OPERATION_ALLOC,
    OPERATION_FREE,
    OPERATION_RECLAIM,
};

/* A START event and its END. Where one is missing its line is 0, which is for the judge to name. */
struct timeline_operation {
    enum operation_kind kind;
    uint32_t queue;
    uint32_t dispatch; /* an ALLOC's packet; for a use-once FREE, the packet that had the grant */
    uint32_t parent;   /* the operation that was open on the same thread at START */
    uint32_t start_line, end_line;
    uint64_t start_ns, end_ns;
    /* From an ALLOC END. After a failure, `bytes` is what was attempted. */
    uint64_t bytes;
    uint64_t base;        /* the address that the runtime programmed; 0 if unknown */
    uint64_t free_bytes;  /* VRAM, read only when the request failed or was reduced */
    uint64_t spare_bytes; /* the same, after a full use-once grant */
    uint32_t slots;
    uint32_t wave_bytes;    /* the stride that the runtime programmed; 0 if unknown */
    enum scratch_path path; /* of an ALLOC; `unobserved` without its END */
    bool use_once, alternate;
    bool has_free_bytes;
    bool has_spare_bytes;
    bool end_names_other_packet;
    bool start_use_once, start_alternate; /* the other two flags are its END's */
    bool failed;                          /* an ALLOC that bound nothing */
    bool crossed; /* it ended while an operation that started inside it was open */
};

struct timeline_bad_lane {
    uint64_t lane, word, expected, observed;
    bool has_word;    /* false: only the lane's sum is wrong, and the two values are sums */
    bool is_leftover; /* it found `observed` in its frame before writing to it */
    bool has_owner;
    uint64_t owner_launch, owner_lane, owner_word;
};

/* A launch that the worker announced, with its result. */
struct timeline_launch {
    const char *kernel, *stream, *touch;
    const char *expect; /* path names, separated by commas */
    uint64_t ns, result_ns;
    uint64_t expect_bytes;
    bool has_expect_bytes;
    uint64_t lanes, bad_lanes, missing_lanes, repeated_lanes, words_checked;
    uint64_t missing_lane, repeated_lane; /* the first of each */
    bool names_repeated_lane;
    uint32_t overlap;
    uint32_t first_bad; /* in bad_lanes */
    uint32_t process, agent;
    uint32_t dispatch; /* TIMELINE_NONE: no packet was seen */
    uint32_t id, step, case_line;
    uint32_t line, result_line;
    uint32_t held_line; /* its kernel had filled its frames, and waited at the gate */
    bool cooperative;
    uint32_t frame, wave;
    uint32_t grid[3], block[3]; /* as the worker wrote them */
    uint32_t last_block[3];     /* work-items in the last group of each axis; 0: all */
    bool abandoned;             /* its bare queue stopped or was destroyed before it completed */
    bool settled;
    /* Its dispatch's, or `unobserved` (`none` for a frame of 0) without one. */
    enum scratch_path path;
    uint64_t bound_bytes;
};

/* A call of hsa_amd_agent_set_async_scratch_limit. */
struct timeline_limit {
    uint32_t agent;
    uint32_t start_line, end_line;
    uint32_t status;
    uint64_t bytes;
    bool has_reported;
    uint64_t reported; /* the limit, as the runtime gave it afterwards */
};

struct timeline_memory {
    uint32_t process, agent, step, line;
    const char *label;
    uint64_t free_bytes, total_bytes, host_bytes, ns;
};

/* A bound that the case puts on what happens between two memory readings. */
struct timeline_check {
    uint32_t process, step, case_line, line;
    const char *kind;
    const char *from, *to; /* labels of the readings */
    uint64_t limit;
};

/* A limit of the host that the worker found in force. */
struct timeline_host_limit {
    const char *resource;
    uint64_t value;
};

/* Scratch as the simulated GPU saw it in the queue's registers. */
struct timeline_binding {
    uint64_t base, bytes;
    uint32_t queue, dispatch, line;
    uint32_t waves, wave_bytes;
    bool alternate, use_once, released;
};

enum problem_kind {
    PROBLEM_QUEUE_ERROR,
    PROBLEM_CALL_FAILED,
    PROBLEM_CHECK_FAILED, /* one that the worker could decide alone */
    PROBLEM_VIOLATION,
    PROBLEM_UNSUPPORTED,
    PROBLEM_PACKETS_MISSED,
    PROBLEM_UNSETTLED,    /* the worker gave up waiting for the last events */
    PROBLEM_STATE_MISSED, /* the worker did not get to where a step was to take it */
    PROBLEM_SKIP,
    PROBLEM_BROKEN,
};

enum {
    /* HSA_STATUS_ERROR_OUT_OF_RESOURCES, which a failed scratch request gives its queue. */
    QUEUE_STATUS_OUT_OF_RESOURCES = 0x1008
};

struct timeline_problem {
    enum problem_kind kind;
    uint32_t process, queue, dispatch, launch, step, case_line, line;
    const char *name;                        /* the call that failed, or the symptom */
    const char *message;                     /* or the reason */
    const char *layer, *expected, *observed; /* of a failed check */
    uint32_t status;
    bool is_fatal; /* the simulator aborted the process after this violation */
    bool wanted;   /* the case wanted this call to fail */
    bool has_free_bytes;
    uint64_t free_bytes, ns;
};

/* The first GPU memory fault that the runtime reported. */
struct timeline_fault {
    uint32_t process, line;
    uint64_t address;
};

enum moment_kind {
    MOMENT_QUEUE_CREATED,   /* item: in queues */
    MOMENT_QUEUE_CLOSING,   /* in queues: its binding goes between this and the next */
    MOMENT_QUEUE_DESTROYED, /* in queues */
    MOMENT_SEEKING_START,   /* in processes: a queue is being created with a private size */
    MOMENT_SEEKING_END,     /* in processes */
    MOMENT_DISPATCH,        /* in dispatches */
    MOMENT_TURN, /* in dispatches: one made no request, and those before it have theirs */
    MOMENT_OPERATION_START, /* in operations */
    MOMENT_OPERATION_END,   /* in operations */
    MOMENT_LIMIT_START,     /* in limits */
    MOMENT_LIMIT_END,       /* in limits */
    MOMENT_LAUNCH,          /* in launches */
    MOMENT_HELD,            /* in launches */
    MOMENT_LET_GO,          /* in launches: its gate is about to open */
    MOMENT_RESULT,          /* in launches */
    MOMENT_SETTLED,         /* in processes: what it had synchronised with has no events left */
    MOMENT_MEMORY,          /* in memory_readings */
    MOMENT_BINDING,         /* in bindings */
    MOMENT_BLOCK,           /* in blocks */
    MOMENT_PROGRAM,         /* in programs */
    MOMENT_SUSPENSION,      /* in suspensions */
    MOMENT_CENSUS,          /* in censuses */
    MOMENT_PROBLEM,         /* in problems */
};

/* For walking everything in the record's order. */
struct timeline_moment {
    enum moment_kind kind;
    uint32_t item, line;
};

struct timeline {
    struct timeline_header header;
    struct timeline_end end;
    struct timeline_fault fault;
    size_t event_count;
    size_t stray_event_count;  /* of queues that were gone, or that the tap never saw made */
    size_t unknown_fact_count; /* from a newer writer; they are skipped */

    struct timeline_process *processes;
    size_t process_count;
    struct timeline_agent *agents;
    size_t agent_count;
    struct timeline_queue *queues;
    size_t queue_count;
    struct timeline_dispatch *dispatches;
    size_t dispatch_count;
    struct timeline_detail *details;
    size_t detail_count;
    struct timeline_operation *operations; /* in order of START */
    size_t operation_count;
    struct timeline_launch *launches;
    size_t launch_count;
    struct timeline_bad_lane *bad_lanes;
    size_t bad_lane_count;
    struct timeline_limit *limits;
    size_t limit_count;
    struct timeline_memory *memory_readings;
    size_t memory_reading_count;
    struct timeline_check *checks;
    size_t check_count;
    struct timeline_host_limit *host_limits;
    size_t host_limit_count;
    struct timeline_binding *bindings;
    size_t binding_count;
    struct timeline_block *blocks;
    size_t block_count;
    struct stored_program *programs; /* read through timeline_program() */
    size_t program_count;
    struct timeline_program *distinct_programs;
    size_t distinct_program_count;
    struct timeline_suspension *suspensions;
    size_t suspension_count;
    struct timeline_census *censuses;
    size_t census_count;
    struct timeline_problem *problems;
    size_t problem_count;
    struct timeline_moment *moments;
    size_t moment_count;

    struct json_t *texts; /* every text is a key of this object */
};

/* A record that was cut off is read as far as it goes. A corrupt one gives NULL and "path:line". */
struct timeline *timeline_read(const char *path, struct error *error);
/* `name` stands for the stream in errors. */
struct timeline *timeline_read_stream(FILE *stream, const char *name, struct error *error);
void timeline_free(struct timeline *timeline);

/* Makes a timeline of facts that are in no file. The first that is wrong sets `error`. */
struct reader *timeline_begin(struct error *error);
/* Takes over the fact. */
void timeline_add(struct reader *reader, struct json_t *fact);
/* Frees the reader. Returns NULL if a fact was wrong. */
struct timeline *timeline_finish(struct reader *reader);

/* The setting as that process saw it, or NULL if it was not set. */
const char *timeline_setting(const struct timeline_process *process, const char *name);
/* The packet in the model's terms. An empty axis counts as 1. */
struct dispatch_shape timeline_dispatch_shape(const struct timeline_dispatch *dispatch);
struct timeline_program timeline_program(const struct timeline *timeline, size_t index);
/* All zeros if nothing was recorded. */
const struct timeline_detail *timeline_detail(const struct timeline *timeline,
                                              const struct timeline_dispatch *dispatch);
/* The dispatch's, for filling in. It is added if there is none yet. */
struct timeline_detail *timeline_add_detail(struct timeline *timeline, uint32_t dispatch);
const char *operation_kind_name(enum operation_kind kind);
/* A queue that stopped with "out of resources". */
bool problem_is_refusal(const struct timeline_problem *problem);

#endif
