/* SPDX-License-Identifier: MIT */
/* One kernel launch: its arguments, its facts and the check of what it reported. */
#ifndef WORKER_LAUNCH_H
#define WORKER_LAUNCH_H

#include "worker/bare_queue.h"
#include "worker/buffer.h"
#include "worker/functions.h"
#include "worker/keeper.h"
#include "worker/pattern.h"

struct launch {
    const struct plan_step *step;
    const struct gpu *gpu;
    struct function function;
    uint32_t frame; /* what its packet should carry */
    struct pattern pattern;
    struct kernel_arguments arguments;
    struct buffer *reports;
    struct buffer *summary; /* or NULL */
    struct keeper *keeper;  /* NULL unless it is held or awaited */

    /* On a bare queue. */
    struct buffer *packed_arguments;
    uint64_t place;

    /* Of its latest run. Only a launch in a graph has more than one. */
    uint32_t runs;
    uint64_t id;
    uint64_t announced_ns;

    struct launch *next; /* for whoever owns it */
};

/* Gives each process of a case other values to store. */
void launches_open(uint32_t process_index);
/* While any caller has asked, the host checks every lane's report, which makes overlaps exact. */
void launches_check_every_lane(bool begins);

/* The GPU must be selected for all of these. */
struct launch *launch_create(const struct plan_step *step, const struct gpu *gpu,
                             struct hold_state *hold, bool on_bare_queue);
/* Lets the device reduce its reports, if they are there. For a launch that runs only once. */
void launch_summarise(struct launch *launch);
void launch_destroy(struct launch *launch);

/* Begins a run, and writes its fact before anything can go wrong with it. */
void launch_announce(struct launch *launch, const char *stream_name);
void launch_submit(struct launch *launch, hipStream_t stream);
void launch_submit_packet(struct launch *launch, struct bare_queue *queue);
/* Ends a run that completed at `completed_ns`, and writes its result. */
void launch_check(struct launch *launch, hipStream_t stream, uint64_t completed_ns);
/* Ends a run whose bare queue stopped, or was destroyed, before it completed. */
void launch_abandon(struct launch *launch);

#endif
