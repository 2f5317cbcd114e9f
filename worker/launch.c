/* SPDX-License-Identifier: MIT */
#include "worker/launch.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "common/clock.h"
#include "common/fault.h"
#include "common/random.h"
#include "driver/base/memory.h"
#include "driver/model/path.h"
#include "worker/facts.h"
#include "worker/result.h"
#include "worker/settle.h"

/* Keeps a stamp from being 0, which fresh memory would match. */
#define STAMP_MARK 0x80000000U

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint32_t next_serial;
static uint32_t last_tag;
static uint64_t last_id;
static uint32_t stamp_base;
static bool flips_a_bit;
static atomic_int wishes_for_every_lane;

void launches_open(uint32_t process_index)
{
    uint64_t state = process_index;
    next_serial = (uint32_t)random_next(&state);
    /* Differs from run to run, in case device memory still holds an earlier process's reports. */
    state = clock_now_ns();
    stamp_base = (uint32_t)random_next(&state);
    flips_a_bit = fault_from_environment() == FAULT_FLIP_BIT;
}

void launches_check_every_lane(bool begins)
{
    wishes_for_every_lane += begins ? 1 : -1;
}

static uint32_t lanes_of(const struct plan_launch *shape)
{
    uint64_t lanes = 1;
    for (size_t axis = 0; axis < PLAN_AXES; axis++)
        if (__builtin_mul_overflow(lanes, plan_work_items(shape, axis), &lanes) ||
            lanes >= ABI_NO_LANE)
            worker_broken("a launch has more lanes than 32 bits can count");
    return (uint32_t)lanes;
}

static uint32_t words_of(const struct function *function, const struct plan_launch *shape)
{
    if (function->kernel == KERNEL_ANY_SIZE)
        return function->frame / sizeof(abi_word);
    uint32_t words = kernel_table[function->kernel].words;
    return function->kernel == KERNEL_RECURSION ? words * (uint32_t)shape->depth : words;
}

static uint32_t packet_frame(const struct function *function)
{
    size_t stack_limit = 0;
    if (function->dynamic_stack)
        REQUIRE_HIP(hipDeviceGetLimit, &stack_limit, HIP_LIMIT_STACK_SIZE);
    return stack_limit > function->frame ? (uint32_t)stack_limit : function->frame;
}

static void assign_pattern_and_tag(struct launch *launch)
{
    const struct plan_launch *shape = &launch->step->launch;
    bool edges_only =
        shape->touch == LAUNCH_TOUCH_EDGES && kernel_table[launch->function.kernel].has_edges;

    pthread_mutex_lock(&lock);
    launch->pattern =
        pattern_make(next_serial, lanes_of(shape), words_of(&launch->function, shape), edges_only);
    next_serial = pattern_next_serial(&launch->pattern);
    launch->arguments.tag = ++last_tag;
    pthread_mutex_unlock(&lock);
}

/* A launch's buffer has the reports, then room for every lane's mismatch. */
static size_t mismatch_offset(const struct launch *launch, uint32_t lane)
{
    return pattern_report_bytes(&launch->pattern) + lane * sizeof(struct lane_mismatch);
}

static void set_arguments(struct launch *launch, struct hold_state *hold)
{
    const struct plan_launch *shape = &launch->step->launch;
    struct kernel_arguments *arguments = &launch->arguments;
    pattern_set_arguments(&launch->pattern, arguments);
    arguments->stamp = (stamp_base + arguments->tag) | STAMP_MARK;
    arguments->reports = launch->reports->device;
    arguments->mismatches = (void *)((char *)launch->reports->device + mismatch_offset(launch, 0));
    arguments->hold = hold;
    arguments->gate = launch->keeper ? keeper_gate(launch->keeper) : NULL;
    arguments->flip_lane = flips_a_bit ? arguments->lanes / 2 : ABI_NO_LANE;
    for (size_t axis = 0; axis < COUNT_OF(arguments->block); axis++)
        arguments->block[axis] = (abi_word)shape->block[axis];
    for (size_t axis = 0; axis < COUNT_OF(arguments->grid); axis++)
        arguments->grid[axis] = (abi_word)plan_work_items(shape, axis);
}

struct launch *launch_create(const struct plan_step *step, const struct gpu *gpu,
                             struct hold_state *hold, bool on_bare_queue)
{
    const struct plan_launch *shape = &step->launch;
    if (shape->cooperative && !gpu->agent->can_cooperate)
        worker_skip("needs a GPU with cooperative queues");

    struct launch *launch = memory_zeroed(1, sizeof *launch);
    launch->step = step;
    launch->gpu = gpu;
    launch->function = function_for(gpu, shape, on_bare_queue);
    launch->frame = packet_frame(&launch->function);
    assign_pattern_and_tag(launch);

    bool in_device = shape->results == LAUNCH_RESULTS_DEVICE;
    launch->reports = buffer_take(gpu, in_device ? BUFFER_IN_DEVICE : BUFFER_IN_HOST,
                                  mismatch_offset(launch, launch->pattern.lanes));
    if (step->step_count || shape->hold_ms || shape->wait == LAUNCH_WAIT_STARTED)
        launch->keeper = keeper_create(gpu, step);
    set_arguments(launch, hold);
    return launch;
}

void launch_summarise(struct launch *launch)
{
    if (launch->reports->place != BUFFER_IN_DEVICE || wishes_for_every_lane)
        return;
    launch->summary = buffer_take(launch->gpu, BUFFER_IN_HOST, sizeof(struct launch_summary));
    memset(launch->summary->host, 0, sizeof(struct launch_summary));
    launch->arguments.summary = launch->summary->device;
}

void launch_destroy(struct launch *launch)
{
    if (launch->summary)
        buffer_give_back(launch->summary);
    if (launch->keeper)
        keeper_drop(launch->keeper);
    if (launch->packed_arguments)
        buffer_give_back(launch->packed_arguments);
    buffer_give_back(launch->reports);
    free(launch);
}

static void write_launch_fact(const struct launch *launch, const char *stream_name)
{
    const struct plan_launch *shape = &launch->step->launch;
    enum launch_touch touch = launch->pattern.tail ? LAUNCH_TOUCH_EDGES : LAUNCH_TOUCH_ALL;
    struct fact fact;
    fact_begin(&fact, "launch");
    fact_number(&fact, "launch", launch->id);
    fact_number(&fact, "tag", launch->arguments.tag);
    fact_number(&fact, "step", launch->step->number);
    fact_number(&fact, "line", launch->step->line);
    fact_number(&fact, "agent", launch->gpu->index);
    fact_text(&fact, "kernel", kernel_table[launch->function.kernel].name);
    fact_number(&fact, "frame", launch->frame);
    fact_numbers(&fact, "grid", shape->grid, PLAN_AXES);
    fact_numbers(&fact, "block", shape->block, PLAN_AXES);
    if (launch->pattern.lanes != plan_axes_product(shape->grid) * plan_axes_product(shape->block))
        fact_numbers(&fact, "last_block", shape->last_block, PLAN_AXES);
    fact_number(&fact, "wave", shape->wave);
    fact_text(&fact, "stream", stream_name);
    fact_text(&fact, "touch", launch_touch_name(touch));
    fact_text(&fact, "expect", path_set_format((unsigned)shape->expect, ",").text);
    if (shape->cooperative)
        fact_flag(&fact, "cooperative", true);
    if (shape->expect_bytes != PLAN_UNSET)
        fact_number(&fact, "expect_bytes", shape->expect_bytes);
    facts_write(&fact);
}

void launch_announce(struct launch *launch, const char *stream_name)
{
    settle_launch_begins();
    launch->runs++;
    pthread_mutex_lock(&lock);
    launch->id = ++last_id;
    write_launch_fact(launch, stream_name);
    pthread_mutex_unlock(&lock);

    result_remember(launch->id, &launch->pattern);
    if (launch->keeper)
        keeper_start(launch->keeper, launch->id);
    launch->announced_ns = clock_now_ns();
}

void launch_submit(struct launch *launch, hipStream_t stream)
{
    const struct plan_launch *shape = &launch->step->launch;
    const uint64_t *grid = shape->grid, *block = shape->block;
    hipFunction_t function = launch->function.handle;
    void *parameters[] = {&launch->arguments};
    if (shape->cooperative)
        require_launch("hipModuleLaunchCooperativeKernel",
                       hip.hipModuleLaunchCooperativeKernel(function, grid[0], grid[1], grid[2],
                                                            block[0], block[1], block[2], 0, stream,
                                                            parameters),
                       launch->id);
    else
        require_launch("hipModuleLaunchKernel",
                       hip.hipModuleLaunchKernel(function, grid[0], grid[1], grid[2], block[0],
                                                 block[1], block[2], 0, stream, parameters, NULL),
                       launch->id);
}

void launch_submit_packet(struct launch *launch, struct bare_queue *queue)
{
    const struct plan_launch *shape = &launch->step->launch;
    const struct function *function = &launch->function;
    /* Hidden arguments follow ours, and no kernel reads them. */
    struct buffer *packed = buffer_take(launch->gpu, BUFFER_PINNED, function->argument_bytes);
    memset(packed->host, 0, function->argument_bytes);
    memcpy(packed->host, &launch->arguments, sizeof launch->arguments);
    launch->packed_arguments = packed;
    const hsa_kernel_dispatch_packet_t packet = {
        .setup = PLAN_AXES << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS,
        .workgroup_size_x = (uint16_t)shape->block[0],
        .workgroup_size_y = (uint16_t)shape->block[1],
        .workgroup_size_z = (uint16_t)shape->block[2],
        .grid_size_x = (uint32_t)plan_work_items(shape, 0),
        .grid_size_y = (uint32_t)plan_work_items(shape, 1),
        .grid_size_z = (uint32_t)plan_work_items(shape, 2),
        .private_segment_size = launch->frame,
        .group_segment_size = function->group_bytes,
        .kernel_object = function->object,
        .kernarg_address = packed->device,
    };
    launch->place = bare_queue_submit(queue, packet);
}

static void check_reports(struct launch *launch, hipStream_t stream, struct result *result)
{
    const struct lane_report *reports =
        buffer_read(launch->reports, 0, mismatch_offset(launch, 0), stream);
    result->tally = pattern_check(&launch->pattern, reports, launch->arguments.stamp, launch->runs);
    if (!result->tally.bad.count)
        return;
    uint32_t lane = result->tally.bad.first;
    result->bad_sum = reports[lane].sum;
    if (reports[lane].mismatched)
        result->mismatch = buffer_read(launch->reports, mismatch_offset(launch, lane),
                                       sizeof *result->mismatch, stream);
}

void launch_check(struct launch *launch, hipStream_t stream, uint64_t completed_ns)
{
    if (launch->keeper)
        keeper_stop(launch->keeper);

    uint64_t check_start_ns = clock_now_ns();
    struct result result = {.launch = launch->id, .pattern = &launch->pattern};
    if (!launch->summary || !pattern_check_summary(&launch->pattern, launch->summary->host,
                                                   launch->arguments.stamp, &result.tally))
        check_reports(launch, stream, &result);
    result.run_ns = completed_ns - launch->announced_ns;
    result.check_ns = clock_now_ns() - check_start_ns;
    result_write(&result);
    settle_launch_ended();
}

void launch_abandon(struct launch *launch)
{
    if (launch->keeper)
        keeper_stop(launch->keeper);
    struct fact fact;
    fact_begin(&fact, "abandoned");
    fact_number(&fact, "launch", launch->id);
    facts_write(&fact);
    settle_launch_ended();
}
