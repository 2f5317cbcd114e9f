/* SPDX-License-Identifier: MIT */
#include "driver/case/resolve.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/size.h"
#include "driver/base/memory.h"
#include "driver/case/footprint.h"
#include "driver/case/language.h"
#include "driver/gpu/kernel.h"
#include "driver/model/path.h"

enum {
    HIP_DEFAULT_STACK_BYTES = 1024
};

struct resolver {
    const struct case_target *target;
    /* As of the step at hand. */
    struct scratch_rules rules;
    uint64_t stack_bytes;

    struct plan *plan;
    uint64_t step_count;
    unsigned line;
    struct error *error;
};

/* The first reason stands. Takes the text. */
static void skip(struct resolver *resolver, char *reason)
{
    if (resolver->plan->skip_reason)
        free(reason);
    else
        resolver->plan->skip_reason = reason;
}

/* Takes the value. */
static void set_variable(struct resolver *resolver, const char *name, char *value)
{
    struct plan *plan = resolver->plan;
    *ARRAY_APPEND(plan->variables, plan->variable_count) =
        (struct plan_variable){.name = text_copy(name), .value = value};
}

static void derive_rules(struct resolver *resolver)
{
    const struct plan *plan = resolver->plan;
    struct scratch_settings settings = {0};
    for (size_t i = 0; i < plan->variable_count; i++)
        scratch_settings_set(&settings, plan->variables[i].name, plan->variables[i].value);
    resolver->rules =
        scratch_rules_derive(resolver->target->policy, resolver->target->geometry, &settings);
}

static void resolve_env(struct resolver *resolver, const struct test_case *test_case)
{
    for (size_t i = 0; i < test_case->env.count; i++)
        set_variable(resolver, test_case->env.items[i].key,
                     text_copy(test_case->env.items[i].text));
    if (test_case->poison_heap) {
        /* glibc overwrites what is freed, but not while it sits in a thread's cache. */
        set_variable(resolver, "MALLOC_PERTURB_", text_copy("165"));
        set_variable(resolver, "GLIBC_TUNABLES", text_copy("glibc.malloc.tcache_count=0"));
    }
    derive_rules(resolver);
}

static bool resolve_limits(struct resolver *resolver, const struct arguments *arguments)
{
    const struct scratch_rules *rules = &resolver->rules;
    const struct scale scale = {.rules = rules, .wave = rules->gpu.wave, .block = 1};
    struct limits limits;
    if (!keys_evaluate(limits_keys, arguments, &scale, &limits, &resolver->line, resolver->error))
        return false;
    if (limits.use_once != PLAN_UNSET) {
        /* To the async variable 0 means the default, and one byte retains nothing either. */
        const uint64_t bytes = rules->async_reclaim && limits.use_once == 0 ? 1 : limits.use_once;
        set_variable(resolver, scratch_variable_name(scratch_rules_limit_variable(rules)),
                     text_format("%" PRIu64, bytes));
    }
    if (limits.hardware_queues != PLAN_UNSET)
        set_variable(resolver, "GPU_MAX_HW_QUEUES",
                     text_format("%" PRIu64, limits.hardware_queues));
    if (limits.addresses != PLAN_UNSET)
        resolver->plan->address_bytes = limits.addresses;
    resolver->stack_bytes = limits.stack == PLAN_UNSET ? HIP_DEFAULT_STACK_BYTES : limits.stack;
    if (limits.stack != PLAN_UNSET)
        *ARRAY_APPEND(resolver->plan->steps, resolver->plan->step_count) = (struct plan_step){
            .action = ACTION_SET_STACK_LIMIT,
            .line = arguments->items[0].line,
            .bytes = limits.stack,
        };
    derive_rules(resolver);
    resolver->plan->rules = resolver->rules;
    return true;
}

static void need_feature(struct resolver *resolver, uint64_t wanted, bool present,
                         const char *feature)
{
    if (wanted != PLAN_UNSET && (wanted != 0) != present)
        skip(resolver,
             text_format("needs a GPU and runtime %s %s", wanted ? "with" : "without", feature));
}

static bool resolve_needs(struct resolver *resolver, const struct test_case *test_case)
{
    const struct case_target *target = resolver->target;
    const struct gpu_geometry *gpu = target->geometry;
    struct needs needs;
    const struct scale scale = {.rules = &resolver->rules};
    if (!keys_evaluate(needs_keys, &test_case->needs, &scale, &needs, &resolver->line,
                       resolver->error))
        return false;

    struct gfx_version gfx;
    if (gfx_version_parse(needs.target, &gfx) && memcmp(&gfx, &gpu->gfx, sizeof gfx) != 0)
        skip(resolver, text_format("needs a %s", needs.target));
    if (needs.cus != PLAN_UNSET && needs.cus != gpu->cus)
        skip(resolver, text_format("needs a GPU with %" PRIu64 " CUs", needs.cus));
    if (needs.gpus > target->gpu_count)
        skip(resolver, text_format("needs %" PRIu64 " GPUs", needs.gpus));
    if (needs.max_vram != PLAN_UNSET && gpu->vram_bytes > needs.max_vram)
        skip(resolver,
             text_format("needs a GPU with %s of VRAM or less", size_format(needs.max_vram).text));
    need_feature(resolver, needs.async_reclaim, resolver->rules.async_reclaim, "async reclaim");
    need_feature(resolver, needs.alternate, resolver->rules.alternate, "alternate scratch");
    need_feature(resolver, needs.events, target->has_events, "scratch events");
    need_feature(resolver, needs.several_xccs, gpu->xccs > 1, "several XCCs");
    need_feature(resolver, needs.uneven_engines, gpu->cus % gpu->engines, "uneven engines");
    need_feature(resolver, needs.assertions, target->has_assertions, "assertions");
    need_feature(resolver, needs.large_bar, target->has_large_bar, "a large BAR");
    if (needs.simulated != PLAN_UNSET && (needs.simulated != 0) != target->simulated)
        skip(resolver, text_format("needs a %s GPU", needs.simulated ? "simulated" : "real"));
    if (target->is_cuda && resolver->plan->address_bytes)
        skip(resolver, text_copy("needs ROCr, whose addresses it confines"));
    if (case_sim_fault(test_case) && !target->simulated)
        skip(resolver, text_format("only the simulator can inject %s", case_sim_fault(test_case)));
    return true;
}

static bool bounds_need_events(const struct plan_bounds *bounds)
{
    return bounds->max_allocations != PLAN_UNSET || bounds->min_reclaims != PLAN_UNSET ||
           bounds->max_wrong_dispatch_ids != PLAN_UNSET ||
           bounds->max_stall_percent != PLAN_UNSET || bounds->min_cache_hits != PLAN_UNSET ||
           bounds->max_cache_hits != PLAN_UNSET;
}

static void need_milestone(struct resolver *resolver, uint64_t milestone)
{
    if (milestone == MILESTONE_REQUEST)
        need_feature(resolver, true, resolver->target->has_events, "scratch events");
    else if (milestone == MILESTONE_RECLAIM || milestone == MILESTONE_LIMIT_CHANGE)
        need_feature(resolver, true, resolver->rules.async_reclaim, "async reclaim");
}

/* What the step uses that only ROCm has, or NULL. */
static const char *part_of_rocm(const struct plan_step *step)
{
    const struct plan_launch *launch = &step->launch;
    const struct plan_bounds *bounds = &step->bounds;
    switch (step->action) {
    case ACTION_LAUNCH:
        if (launch->kernel[0] && kernel_table[kernel_find(launch->kernel)].level)
            return "the spilling kernels";
        return launch->expect == PATH_BIT(PATH_REFUSED) ? "ROCr, whose limits it is to exceed"
                                                        : NULL;
    case ACTION_CREATE_STREAM:
        if (step->cus)
            return "CU masks";
        return step->bytes != PLAN_UNSET ? "HSA queues" : NULL;
    case ACTION_MEASURE:
        return bounds->max_queues != PLAN_UNSET || bounds->min_queues_destroyed != PLAN_UNSET ||
                       bounds->min_ring_turns != PLAN_UNSET
                   ? "HSA queues"
                   : NULL;
    case ACTION_CYCLE_QUEUE:
    case ACTION_PREEMPT:
        return "HSA queues";
    case ACTION_OVERALLOCATE:
        return "an HSA memory pool";
    default:
        return NULL;
    }
}

/* What a step needs goes without saying in the case. */
static void apply_step(struct resolver *resolver, struct plan_step *step)
{
    struct scratch_rules *rules = &resolver->rules;
    if (resolver->target->is_cuda && part_of_rocm(step))
        skip(resolver, text_format("needs %s", part_of_rocm(step)));
    if (step->action == ACTION_LAUNCH && !geometry_has_wave(&rules->gpu, step->launch.wave))
        skip(resolver, text_format("needs a GPU with wave%" PRIu64, step->launch.wave));
    if (step->action == ACTION_CREATE_STREAM && step->cus > rules->gpu.cus)
        skip(resolver, text_format("needs a GPU with %" PRIu64 " CUs or more", step->cus));
    if (step->action == ACTION_SET_ASYNC_LIMIT) {
        /* Every release with events has the call, and rejects it without async reclaim. */
        need_feature(resolver, true,
                     rules->async_reclaim || (step->may_fail && resolver->target->has_events),
                     "async reclaim");
        if (rules->async_reclaim && step->bytes <= rules->max_pool_bytes)
            rules->use_once_limit = step->bytes;
    }
    if (step->action == ACTION_MEASURE && bounds_need_events(&step->bounds))
        need_feature(resolver, true, resolver->target->has_events, "scratch events");
    /* A request follows its launch at once, so without events the steps' start stands in for it. */
    if (step->action == ACTION_LAUNCH && step->launch.hold_from == MILESTONE_REQUEST &&
        !resolver->target->has_events)
        step->launch.hold_from = PLAN_UNSET;
    if (step->action == ACTION_LAUNCH || step->action == ACTION_AWAIT)
        need_milestone(resolver,
                       step->action == ACTION_AWAIT ? step->milestone : step->launch.hold_from);
    if (step->action == ACTION_SET_STACK_LIMIT)
        resolver->stack_bytes = step->bytes;
}

/* An overflowing stack would corrupt data through no fault of the runtime. */
static bool check_stack(const struct resolver *resolver, const struct plan_step *step)
{
    if (step->action != ACTION_LAUNCH || kernel_find(step->launch.kernel) != KERNEL_RECURSION)
        return true;
    const uint64_t needed = launch_shape(&step->launch).frame;
    return needed <= resolver->stack_bytes ||
           error_set(resolver->error,
                     "depth: %" PRIu64 " takes a stack limit of %" PRIu64 " bytes, not %" PRIu64,
                     step->launch.depth, needed, resolver->stack_bytes);
}

static bool resolve_steps(struct resolver *resolver, const struct steps *steps,
                          struct plan_step **planned_steps, size_t *count)
{
    for (size_t i = 0; i < steps->count && !resolver->plan->skip_reason; i++) {
        const struct step *step = &steps->items[i];
        struct plan_step *planned = ARRAY_APPEND(*planned_steps, *count);
        if (!step_evaluate(step, &resolver->rules, planned, &resolver->line, resolver->error) ||
            !check_stack(resolver, planned))
            return false;
        planned->number = ++resolver->step_count;
        apply_step(resolver, planned);
        if (!resolve_steps(resolver, &step->body, &planned->steps, &planned->step_count))
            return false;
    }
    return true;
}

bool case_resolve(const struct test_case *test_case, const struct case_target *target,
                  struct plan *plan, struct error *error)
{
    *plan = (struct plan){.name = text_copy(test_case->name), .processes = test_case->processes};
    struct resolver resolver = {.target = target, .plan = plan, .error = error};
    resolve_env(&resolver, test_case);
    if (!resolve_limits(&resolver, &test_case->limits) || !resolve_needs(&resolver, test_case) ||
        !resolve_steps(&resolver, &test_case->steps, &plan->steps, &plan->step_count))
        return case_place_error(test_case, resolver.line, error);

    if (plan->skip_reason) {
        struct plan skipped = {.name = text_copy(plan->name),
                               .skip_reason = text_copy(plan->skip_reason)};
        plan_free(plan);
        *plan = skipped;
    } else {
        plan->resident_bytes = footprint_resident_bytes(plan);
    }
    return true;
}
