/* SPDX-License-Identifier: MIT */
/* The state of reading one record, shared by the files that each read one writer's facts. */
#ifndef DRIVER_TIMELINE_READER_H
#define DRIVER_TIMELINE_READER_H

#include "driver/timeline/index_map.h"
#include "driver/timeline/members.h"
#include "driver/timeline/timeline.h"

/* What the join has to remember about a queue. */
struct queue_state {
    uint32_t *dispatches; /* in queue order */
    size_t dispatch_count;
    uint64_t address;
    uint64_t passed; /* the firmware has started every packet with a lower index */
    uint32_t creator_tid;
    uint32_t open_profiling_calls, last_profiling_line;
    uint32_t last_alloc;
    uint64_t last_alloc_index;   /* the packet that its START named */
    uint32_t unreturned;         /* the use-once ALLOC that has had no FREE yet */
    uint32_t latest_programs[2]; /* in distinct_programs: without scratch, and with it */
    /* For an intercepted queue: what is bound, and the first dispatch that may still ask. */
    uint64_t retained_wave_bytes;
    uint32_t reclaimed_line;
    size_t first_candidate;
};

/* Launches that share a tag wait for their packets in order. */
struct launch_state {
    uint32_t next_with_tag;
};

struct process_state {
    uint32_t *unsettled_launches;
    size_t unsettled_launch_count;
};

struct reader {
    struct timeline *timeline;
    struct error *error;
    bool failed; /* the fact is wrong, and `error` says how */

    /* The fact being read. */
    struct members fact;
    uint32_t line, pid, tid;
    uint64_t ns;

    /* Each runs parallel to the timeline's array. */
    struct process_state *process_states;
    struct queue_state *queue_states;
    struct launch_state *launch_states;

    struct index_map processes_by_pid;
    /* The scope of these is a process. */
    struct index_map agents_by_ordinal, queues_by_id, queues_by_address, launches_by_id;
    struct index_map first_waiting_by_tag, last_waiting_by_tag;
    struct index_map open_operations_by_thread, open_limits_by_thread;
    struct index_map blocks_by_base; /* the scope is an agent */
};

struct fact_reader {
    const char *kind;
    void (*read)(struct reader *reader); /* NULL: a timeline has no use for it */
};

/* Each ends with a row of zeros. */
extern const struct fact_reader setup_facts[], queue_facts[], pool_facts[], event_facts[],
    worker_facts[], simulator_facts[];
/* All of them, and then NULL. */
extern const struct fact_reader *const fact_tables[];

/* Only the first cause is kept. A reader function may carry on after it, with zeros. */
void reader_fail(struct reader *reader, const char *format, ...) PRINTF_LIKE(2);

/* An absent member reads as 0, false or "". One of the wrong type fails the fact. */
bool field_exists(const struct reader *reader, const char *key);
uint64_t field_number(struct reader *reader, const char *key);
uint32_t field_number32(struct reader *reader, const char *key);
uint64_t field_required_number(struct reader *reader, const char *key);
bool field_flag(struct reader *reader, const char *key);
/* Kept by the timeline. A number reads as its digits. */
const char *field_text(struct reader *reader, const char *key);
/* The text's position among the names; anything else fails the fact. */
size_t field_choice(struct reader *reader, const char *key, const char *const *names, size_t count);
bool field_is_end_edge(struct reader *reader);
/* A list of `count` numbers of at most `max`. */
void field_numbers(struct reader *reader, const char *key, uint32_t max, uint32_t *numbers,
                   size_t count);

/* The process that wrote the fact, added if it is new. */
uint32_t reader_process(struct reader *reader);
/* Adds a process for the fact's pid even if there is one: it has started a runtime again. */
uint32_t reader_new_process(struct reader *reader);
/* What the fact's `agent` or `queue` member names. If that is unknown, the fact fails. */
uint32_t reader_agent(struct reader *reader);
uint32_t reader_queue(struct reader *reader);
/* TIMELINE_NONE if the queue has no dispatch packet with this index. */
uint32_t reader_dispatch(const struct reader *reader, uint32_t queue, uint64_t index);
/* The same, or else the last one before that index. */
uint32_t reader_dispatch_up_to(const struct reader *reader, uint32_t queue, uint64_t index);
/* With the fact's place filled in, and nothing linked to it. */
struct timeline_problem *reader_add_problem(struct reader *reader, enum problem_kind kind);
/* One that no fact states. */
struct timeline_problem *reader_add_bare_problem(struct reader *reader, enum problem_kind kind,
                                                 uint32_t process);
void reader_add_moment(struct reader *reader, enum moment_kind kind, size_t item);

/* The innermost operation of the fact's thread that has not ended, or TIMELINE_NONE. */
uint32_t reader_open_operation(struct reader *reader);
/* Notes that the firmware has started every packet below this index. */
void queue_note_reached(struct queue_state *queue, uint64_t index);
/* Joins a packet with the launch that has waited longest for one with its tag. */
void launch_join_packet(struct reader *reader, uint64_t tag, uint32_t dispatch);
/* Once every fact is read: gives each dispatch and launch its path and bytes. */
void paths_derive(struct reader *reader);

#endif
