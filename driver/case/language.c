/* SPDX-License-Identifier: MIT */
#include "driver/case/language.h"

#include <inttypes.h>

#include "driver/base/document.h"
#include "driver/gpu/kernel.h"
#include "kernels/abi.h"

#define STEP(member) .offset = offsetof(struct plan_step, member)
#define NEED(member) .offset = offsetof(struct needs, member)
#define LIMIT(member) .offset = offsetof(struct limits, member)
#define SIM(member) .offset = offsetof(struct sim_requests, member)

#define MAX_BYTES (1024 * (1024 * GIB))

enum {
    MAX_TIMES = 1000000000,
    MAX_HOLD_MS = 10000,
    MAX_DEPTH = 4096,
    MAX_CUS = 4096,
    MAX_GPUS = 8,
    MAX_HARDWARE_QUEUES = 128,
    MAX_FIRMWARE = 65535,
    NARROW_WAVE = 32,
    WIDE_WAVE = 64,
};

const char *const tier_names[TIER_COUNT + 1] = {
    [TIER_QUICK] = "quick",
    [TIER_STANDARD] = "standard",
    [TIER_COMPREHENSIVE] = "comprehensive",
    [TIER_FULL] = "full",
};

static const char *const touch_names[] = {
    [LAUNCH_TOUCH_ALL] = "all", [LAUNCH_TOUCH_EDGES] = "edges", NULL};
static const char *const wait_names[] = {
    [LAUNCH_WAIT_DONE] = "done", [LAUNCH_WAIT_STARTED] = "started", [LAUNCH_WAIT_NO] = "no", NULL};
static const char *const results_names[] = {
    [LAUNCH_RESULTS_HOST] = "host", [LAUNCH_RESULTS_DEVICE] = "device", NULL};
#define RUNTIME_MILESTONES                                                                         \
    [MILESTONE_REQUEST] = "request", [MILESTONE_RECLAIM] = "reclaim",                              \
    [MILESTONE_LIMIT_CHANGE] = "limit-change"
static const char *const hold_from_names[] = {RUNTIME_MILESTONES, NULL};
static const char *const milestone_names[] = {
    RUNTIME_MILESTONES, [MILESTONE_OTHERS] = "others", [MILESTONE_TURN] = "turn", NULL};
static const char *const bar_names[] = {"small", "large", NULL};
const char *const provoking_faults[] = {"lag-read-index", "fail-alloc", "fail-queue", NULL};

static const struct key launch_keys[] = {
    {"kernel", KEY_KERNEL, STEP(launch.kernel)},
    {"frame", KEY_NUMBER, STEP(launch.frame), .unit = UNIT_FRAME, .maximum = CASE_MAX_FRAME},
    {"grid", KEY_AXES, STEP(launch.grid), .unit = UNIT_GROUPS, .minimum = 1,
     .maximum = CASE_MAX_WORK_ITEMS, .fallback = "1"},
    {"block", KEY_AXES, STEP(launch.block), .minimum = 1, .maximum = ABI_MAX_BLOCK,
     .fallback = "64"},
    {"last-block", KEY_AXES, STEP(launch.last_block), .maximum = ABI_MAX_BLOCK,
     .fallback = "0,0,0"},
    {"wave", KEY_NUMBER, STEP(launch.wave), .minimum = NARROW_WAVE, .maximum = WIDE_WAVE},
    {"touch", KEY_CHOICE, STEP(launch.touch), .choices = touch_names, .fallback = "all"},
    {"stream", KEY_NAME, STEP(stream), .fallback = PLAN_DEFAULT_STREAM},
    {"wait", KEY_CHOICE, STEP(launch.wait), .choices = wait_names, .fallback = "done"},
    {"hold-ms", KEY_NUMBER, STEP(launch.hold_ms), .maximum = MAX_HOLD_MS, .fallback = "0"},
    {"hold-from", KEY_CHOICE, STEP(launch.hold_from), .choices = hold_from_names},
    {"depth", KEY_NUMBER, STEP(launch.depth), .minimum = 1, .maximum = MAX_DEPTH, .fallback = "1"},
    {"cooperative", KEY_FLAG, STEP(launch.cooperative), .fallback = "false"},
    {"results", KEY_CHOICE, STEP(launch.results), .choices = results_names, .fallback = "host"},
    {"expect", KEY_PATHS, STEP(launch.expect), .fallback = ""},
    {"expect-bytes", KEY_NUMBER, STEP(launch.expect_bytes), .unit = UNIT_BYTES,
     .maximum = MAX_BYTES},
    {0},
};

static const struct key no_keys[] = {{0}};

static const struct key sync_keys[] = {
    {"stream", KEY_NAME, STEP(stream)},
    {0},
};

static const struct key create_stream_keys[] = {
    {"stream", KEY_NAME, STEP(stream), .required = true},
    {"cus", KEY_NUMBER, STEP(cus), .unit = UNIT_CUS, .maximum = MAX_CUS, .fallback = "0"},
    {"frame", KEY_NUMBER, STEP(bytes), .unit = UNIT_FRAME, .maximum = CASE_MAX_FRAME},
    {"peer", KEY_FLAG, STEP(peer), .fallback = "false"},
    {"may-fail", KEY_FLAG, STEP(may_fail), .fallback = "false"},
    {0},
};

static const struct key destroy_stream_keys[] = {
    {"stream", KEY_NAME, STEP(stream), .required = true},
    {0},
};

static const struct key cycle_queue_keys[] = {
    {"frame", KEY_NUMBER, STEP(bytes), .unit = UNIT_FRAME, .maximum = CASE_MAX_FRAME,
     .fallback = "0"},
    {0},
};

static const struct key allocate_keys[] = {
    {"buffer", KEY_NAME, STEP(buffer), .required = true},
    {"bytes", KEY_NUMBER, STEP(bytes), .unit = UNIT_BYTES, .minimum = 1, .maximum = MAX_BYTES,
     .required = true},
    {0},
};

static const struct key fill_memory_keys[] = {
    {"buffer", KEY_NAME, STEP(buffer), .fallback = "fill"},
    {"leave", KEY_NUMBER, STEP(bytes), .unit = UNIT_BYTES, .maximum = MAX_BYTES, .required = true},
    {0},
};

static const struct key free_keys[] = {
    {"buffer", KEY_NAME, STEP(buffer), .required = true},
    {0},
};

static const struct key copy_keys[] = {
    {"bytes", KEY_NUMBER, STEP(bytes), .unit = UNIT_BYTES, .minimum = 1, .maximum = GIB,
     .required = true},
    {0},
};

static const struct key measure_keys[] = {
    {"max-allocations", KEY_NUMBER, STEP(bounds.max_allocations), .maximum = MAX_TIMES},
    {"min-reclaims", KEY_NUMBER, STEP(bounds.min_reclaims), .maximum = MAX_TIMES},
    {"max-wrong-dispatch-ids", KEY_NUMBER, STEP(bounds.max_wrong_dispatch_ids),
     .maximum = MAX_TIMES},
    {"max-memory-growth", KEY_NUMBER, STEP(bounds.max_memory_growth), .unit = UNIT_BYTES,
     .maximum = MAX_BYTES},
    {"max-stall-percent", KEY_NUMBER, STEP(bounds.max_stall_percent), .maximum = MAX_TIMES},
    {"min-cache-hits", KEY_NUMBER, STEP(bounds.min_cache_hits), .maximum = MAX_TIMES},
    {"max-cache-hits", KEY_NUMBER, STEP(bounds.max_cache_hits), .maximum = MAX_TIMES},
    {"min-kernels-at-once", KEY_NUMBER, STEP(bounds.min_kernels_at_once), .maximum = MAX_TIMES},
    {"min-waves-at-once", KEY_NUMBER, STEP(bounds.min_waves_at_once), .unit = UNIT_GROUPS,
     .maximum = MAX_TIMES},
    {"max-queues", KEY_NUMBER, STEP(bounds.max_queues), .maximum = MAX_TIMES},
    {"min-queues-destroyed", KEY_NUMBER, STEP(bounds.min_queues_destroyed), .maximum = MAX_TIMES},
    {"min-ring-turns", KEY_NUMBER, STEP(bounds.min_ring_turns), .maximum = MAX_TIMES},
    {0},
};

static const struct key async_limit_keys[] = {
    {"bytes", KEY_NUMBER, STEP(bytes), .unit = UNIT_BYTES, .maximum = MAX_BYTES, .required = true},
    {"may-fail", KEY_FLAG, STEP(may_fail), .fallback = "false"},
    {0},
};

static const struct key stack_limit_keys[] = {
    {"bytes", KEY_NUMBER, STEP(bytes), .unit = UNIT_FRAME, .maximum = CASE_MAX_FRAME,
     .required = true},
    {0},
};

static const struct key capture_keys[] = {
    {"graph", KEY_NAME, STEP(graph), .required = true},
    {0},
};

static const struct key replay_keys[] = {
    {"graph", KEY_NAME, STEP(graph), .required = true},
    {"stream", KEY_NAME, STEP(stream), .fallback = PLAN_DEFAULT_STREAM},
    {0},
};

static const struct key repeat_keys[] = {
    {"times", KEY_NUMBER, STEP(times), .minimum = 1, .maximum = MAX_TIMES},
    {"seconds", KEY_NUMBER, STEP(seconds), .minimum = 1, .maximum = CASE_MAX_SECONDS},
    {0},
};

static const struct key spawn_keys[] = {
    {"threads", KEY_NUMBER, STEP(threads), .minimum = 1, .maximum = CASE_MAX_THREADS,
     .fallback = "1"},
    {0},
};

static const struct key await_keys[] = {
    {"milestone", KEY_CHOICE, STEP(milestone), .choices = milestone_names, .required = true},
    {0},
};

const struct action_form action_forms[ACTION_COUNT] = {
    [ACTION_LAUNCH] = {"launch", launch_keys, .allowed_in_thread = true},
    [ACTION_SYNC] = {"sync", sync_keys, .allowed_in_thread = true},
    [ACTION_CREATE_STREAM] = {"create-stream", create_stream_keys},
    [ACTION_DESTROY_STREAM] = {"destroy-stream", destroy_stream_keys},
    [ACTION_CYCLE_QUEUE] = {"cycle-queue", cycle_queue_keys},
    [ACTION_ALLOCATE] = {"allocate", allocate_keys},
    [ACTION_FILL_MEMORY] = {"fill-memory", fill_memory_keys, .disruptive = true},
    [ACTION_FREE] = {"free", free_keys},
    [ACTION_OVERALLOCATE] = {"overallocate", no_keys, .allowed_in_thread = true,
                             .disruptive = true},
    [ACTION_COPY] = {"copy", copy_keys, .allowed_in_thread = true},
    [ACTION_MEASURE] = {"measure", measure_keys, .has_body = true},
    [ACTION_SET_ASYNC_LIMIT] = {"set-async-limit", async_limit_keys, .allowed_in_thread = true},
    [ACTION_SET_STACK_LIMIT] = {"set-stack-limit", stack_limit_keys},
    [ACTION_CAPTURE] = {"capture", capture_keys, .has_body = true},
    [ACTION_REPLAY] = {"replay", replay_keys},
    [ACTION_REPEAT] = {"repeat", repeat_keys, .has_body = true, .allowed_in_thread = true},
    [ACTION_SPAWN] = {"spawn", spawn_keys, .has_body = true},
    [ACTION_JOIN] = {"join", no_keys},
    [ACTION_AWAIT] = {"await", await_keys, .allowed_in_thread = true},
    [ACTION_PREEMPT] = {"preempt", no_keys},
};

const struct key needs_keys[] = {
    {"target", KEY_NAME, NEED(target)},
    {"cus", KEY_NUMBER, NEED(cus), .minimum = 1, .maximum = MAX_CUS},
    {"gpus", KEY_NUMBER, NEED(gpus), .minimum = 1, .maximum = MAX_GPUS, .fallback = "1"},
    {"max-vram", KEY_NUMBER, NEED(max_vram), .unit = UNIT_BYTES, .maximum = MAX_BYTES},
    {"async-reclaim", KEY_FLAG, NEED(async_reclaim)},
    {"alternate", KEY_FLAG, NEED(alternate)},
    {"events", KEY_FLAG, NEED(events)},
    {"several-xccs", KEY_FLAG, NEED(several_xccs)},
    {"uneven-engines", KEY_FLAG, NEED(uneven_engines)},
    {"large-bar", KEY_FLAG, NEED(large_bar)},
    {"assertions", KEY_FLAG, NEED(assertions)},
    {"simulated", KEY_FLAG, NEED(simulated)},
    {0},
};

const struct key limits_keys[] = {
    {"use-once", KEY_NUMBER, LIMIT(use_once), .unit = UNIT_BYTES, .maximum = MAX_BYTES},
    {"stack", KEY_NUMBER, LIMIT(stack), .unit = UNIT_FRAME, .maximum = CASE_MAX_FRAME},
    {"addresses", KEY_NUMBER, LIMIT(addresses), .unit = UNIT_BYTES, .minimum = 2 * GIB,
     .maximum = MAX_BYTES},
    {"hardware-queues", KEY_NUMBER, LIMIT(hardware_queues), .minimum = 1,
     .maximum = MAX_HARDWARE_QUEUES},
    {0},
};

const struct key sim_keys[] = {
    {"firmware", KEY_NUMBER, SIM(firmware), .maximum = MAX_FIRMWARE},
    {"vram", KEY_NUMBER, SIM(vram), .unit = UNIT_BYTES, .minimum = 64 * MIB, .maximum = MAX_BYTES},
    {"bar", KEY_CHOICE, SIM(bar), .choices = bar_names},
    {"inject", KEY_CHOICE, SIM(inject), .choices = provoking_faults},
    {0},
};

const struct section sections[] = {
    {"needs", offsetof(struct test_case, needs), needs_keys},
    {"limits", offsetof(struct test_case, limits), limits_keys},
    {"env", offsetof(struct test_case, env), NULL},
    {"sim", offsetof(struct test_case, sim), sim_keys},
    {0},
};

const char *action_name(enum action action)
{
    return action_forms[action].name;
}

const char *launch_touch_name(enum launch_touch touch)
{
    return touch_names[touch];
}

const char *milestone_name(enum milestone milestone)
{
    return milestone_names[milestone];
}

bool action_parse(const char *name, enum action *action, struct error *error)
{
    const char *names[ACTION_COUNT + 1] = {0};
    for (size_t i = 0; i < ACTION_COUNT; i++)
        names[i] = action_forms[i].name;
    size_t index = 0;
    if (!text_choice(name, names, &index, error))
        return error_prefix(error, "the action ");
    *action = (enum action)index;
    return true;
}

static bool check_launch(const struct plan_launch *launch, struct error *error)
{
    if ((launch->kernel[0] != '\0') == (launch->frame != PLAN_UNSET))
        return error_set(error, "a launch takes either 'kernel' or 'frame'");
    if (launch->frame != PLAN_UNSET && launch->frame % sizeof(abi_word) != 0)
        return error_set(error, "frame: %" PRIu64 " is not a multiple of %zu bytes", launch->frame,
                         sizeof(abi_word));
    if (launch->depth > 1 && kernel_find(launch->kernel) != KERNEL_RECURSION)
        return error_set(error, "only the recursion kernel has a 'depth'");
    if (launch->wave != PLAN_UNSET && launch->wave != NARROW_WAVE && launch->wave != WIDE_WAVE)
        return error_set(error, "wave: a wave has %d or %d lanes", NARROW_WAVE, WIDE_WAVE);

    uint64_t work_items = plan_axes_product(launch->block);
    if (work_items > ABI_MAX_BLOCK)
        return error_set(error, "block: more work-items than the limit of %d", ABI_MAX_BLOCK);
    for (size_t axis = 0; axis < PLAN_AXES; axis++) {
        if (launch->last_block[axis] > launch->block[axis])
            return error_set(error, "last-block: more work-items than a whole block has");
        work_items *= launch->grid[axis];
        if (work_items > CASE_MAX_WORK_ITEMS)
            return error_set(error, "grid: more work-items than the limit of %d",
                             CASE_MAX_WORK_ITEMS);
    }
    return true;
}

bool step_evaluate(const struct step *step, const struct scratch_rules *rules,
                   struct plan_step *planned, unsigned *line, struct error *error)
{
    const struct key *keys = action_forms[step->action].keys;
    const bool is_launch = step->action == ACTION_LAUNCH;
    struct plan_launch *launch = &planned->launch;
    *planned = (struct plan_step){.action = step->action, .line = step->line};
    *line = step->line;

    /* A first pass gives the wave and block, which anchors are measured with. */
    struct scale scale = {0};
    if (!keys_evaluate(keys, &step->arguments, &scale, planned, line, error) ||
        (is_launch && !check_launch(launch, error)))
        return false;
    if (step->action == ACTION_REPEAT && step->arguments.count == 0)
        return error_set(error, "a repeat takes 'times' or 'seconds'");
    if (!rules)
        return true;

    scale = (struct scale){.rules = rules, .wave = rules->gpu.wave, .block = 1};
    if (is_launch) {
        scale.wave = launch->wave == PLAN_UNSET ? scale.wave : (uint32_t)launch->wave;
        scale.block = (uint32_t)plan_axes_product(launch->block);
    }
    if (!keys_evaluate(keys, &step->arguments, &scale, planned, line, error))
        return false;
    launch->wave = is_launch ? scale.wave : 0;
    return !is_launch || check_launch(launch, error);
}

bool case_place_error(const struct test_case *test_case, unsigned line, struct error *error)
{
    if (!test_case->path)
        return error_prefix(error, "%s: ", test_case->name);
    return error_prefix(error, "%s:%u: ", test_case->path, line);
}
