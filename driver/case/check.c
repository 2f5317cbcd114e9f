/* SPDX-License-Identifier: MIT */
/* Validates a case by walking its steps, so that the worker never meets one that it cannot do. */
#include <stdlib.h>
#include <string.h>

#include "common/suggest.h"
#include "driver/base/memory.h"
#include "driver/case/environment.h"
#include "driver/case/language.h"
#include "driver/model/geometry.h"
#include "driver/model/path.h"

struct object {
    const char *kind; /* one of the three below */
    char name[PLAN_NAME_BYTES];
    bool used_by_thread;
    bool is_bare; /* a stream that is an HSA queue */
};

static const char stream_kind[] = "stream";
static const char buffer_kind[] = "buffer";
static const char graph_kind[] = "graph";

/* A launch around the step at hand that is held until its steps have ended. */
struct endless_hold {
    const char *stream;
    struct endless_hold *outer;
};

struct walk {
    struct test_case *test_case;
    struct object objects[CASE_MAX_NAMES];
    size_t object_count;
    uint64_t threads; /* spawned and not yet joined */
    bool in_thread;
    bool in_capture;
    bool in_timed_repeat;
    bool took_turn;
    struct endless_hold *endless_holds;
    unsigned nesting;
    unsigned line;
    struct error *error;
};

static struct object *find_object(struct walk *walk, const char *kind, const char *name)
{
    for (size_t i = 0; i < walk->object_count; i++)
        if (walk->objects[i].kind == kind && strcmp(walk->objects[i].name, name) == 0)
            return &walk->objects[i];
    return NULL;
}

static struct object *require_object(struct walk *walk, const char *kind, const char *name)
{
    struct object *object = find_object(walk, kind, name);
    if (object) {
        object->used_by_thread |= walk->in_thread;
        return object;
    }
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < walk->object_count; i++)
        if (walk->objects[i].kind == kind)
            suggestion_offer(&suggestion, walk->objects[i].name);
    error_set(walk->error, "there is no %s '%s' at this step", kind, name);
    suggestion_append(&suggestion, walk->error);
    return NULL;
}

static bool create_object(struct walk *walk, const char *kind, const char *name)
{
    if (find_object(walk, kind, name))
        return error_set(walk->error, "the %s '%s' exists already", kind, name);
    if (walk->object_count == CASE_MAX_NAMES)
        return error_set(walk->error, "more streams, buffers and graphs than the limit of %d",
                         CASE_MAX_NAMES);
    struct object *object = &walk->objects[walk->object_count++];
    *object = (struct object){.kind = kind, .used_by_thread = walk->in_thread};
    snprintf(object->name, sizeof object->name, "%s", name);
    return true;
}

static bool destroy_object(struct walk *walk, const char *kind, const char *name)
{
    struct object *object = require_object(walk, kind, name);
    if (!object)
        return false;
    if (kind == stream_kind && strcmp(name, PLAN_DEFAULT_STREAM) == 0)
        return error_set(walk->error, "the default stream cannot be destroyed");
    if (object->used_by_thread)
        return error_set(walk->error, "a thread may still use the %s '%s': join first", kind, name);
    *object = walk->objects[--walk->object_count];
    return true;
}

static bool use_stream(struct walk *walk, const char *name)
{
    if (find_object(walk, stream_kind, name))
        return require_object(walk, stream_kind, name) != NULL;
    return create_object(walk, stream_kind, name);
}

static bool is_bare(struct walk *walk, const char *stream)
{
    const struct object *object = find_object(walk, stream_kind, stream);
    return object && object->is_bare;
}

static bool create_stream(struct walk *walk, const struct plan_step *step)
{
    if (step->peer && case_gpu_count(walk->test_case) < 2)
        return error_set(walk->error, "a stream on a peer takes 'needs: {gpus: 2}'");
    if (step->bytes != PLAN_UNSET && step->cus)
        return error_set(walk->error, "a stream takes either 'cus' or 'frame'");
    if (!create_object(walk, stream_kind, step->stream))
        return false;
    find_object(walk, stream_kind, step->stream)->is_bare = step->bytes != PLAN_UNSET;
    return true;
}

static bool check_stream_kind(struct walk *walk, const struct plan_step *step)
{
    const uint64_t *last_block = step->launch.last_block;
    if (is_bare(walk, step->stream))
        return (step->action == ACTION_LAUNCH && !step->launch.cooperative) ||
               error_set(walk->error, "only HIP can do this, and the stream '%s' is a bare queue",
                         step->stream);
    return !(last_block[0] || last_block[1] || last_block[2]) ||
           error_set(walk->error, "'last-block' takes a stream that was created with a 'frame'");
}

static bool join_threads(struct walk *walk)
{
    walk->threads = 0;
    for (size_t i = 0; i < walk->object_count; i++)
        walk->objects[i].used_by_thread = false;
    return true;
}

static bool check_await(struct walk *walk, enum milestone milestone)
{
    if (milestone != MILESTONE_OTHERS && milestone != MILESTONE_TURN)
        return true;
    if (milestone == MILESTONE_TURN && walk->in_thread)
        return error_set(walk->error, "only a process can await its turn, not a spawned thread");
    if (!walk->in_thread && (walk->test_case->processes < 2 || walk->took_turn))
        return error_set(walk->error, "there are no others to await: %s",
                         walk->took_turn ? "the processes have taken turns"
                                         : "it takes 'processes', or a spawn");
    walk->took_turn |= milestone == MILESTONE_TURN;
    return !walk->in_timed_repeat ||
           error_set(walk->error, "others cannot be awaited in a repeat with 'seconds', since they "
                                  "may make fewer rounds");
}

static bool apply_step(struct walk *walk, const struct plan_step *step)
{
    switch (step->action) {
    case ACTION_LAUNCH:
        /* On a bare queue a refusal stops that queue alone, which is then destroyed. */
        walk->test_case->disruptive |=
            (step->launch.expect & PATH_BIT(PATH_REFUSED)) && !is_bare(walk, step->stream);
        return check_stream_kind(walk, step) && use_stream(walk, step->stream);
    case ACTION_SYNC:
        return !step->stream[0] || require_object(walk, stream_kind, step->stream);
    case ACTION_CREATE_STREAM:
        return create_stream(walk, step);
    case ACTION_DESTROY_STREAM:
        return destroy_object(walk, stream_kind, step->stream);
    case ACTION_ALLOCATE:
    case ACTION_FILL_MEMORY:
        return create_object(walk, buffer_kind, step->buffer);
    case ACTION_FREE:
        return destroy_object(walk, buffer_kind, step->buffer);
    case ACTION_CAPTURE:
        return create_object(walk, graph_kind, step->graph);
    case ACTION_REPLAY:
        return require_object(walk, graph_kind, step->graph) && check_stream_kind(walk, step) &&
               use_stream(walk, step->stream);
    case ACTION_SPAWN:
        walk->threads += step->threads;
        return walk->threads <= CASE_MAX_THREADS ||
               error_set(walk->error, "more threads than the limit of %d", CASE_MAX_THREADS);
    case ACTION_JOIN:
        return join_threads(walk);
    case ACTION_AWAIT:
        return check_await(walk, step->milestone);
    default:
        return true;
    }
}

static bool check_hold(const struct walk *walk, const struct step *step,
                       const struct plan_launch *launch)
{
    const bool has_steps = step->body.count > 0;
    if (launch->hold_from != PLAN_UNSET && !(has_steps && launch->hold_ms))
        return error_set(walk->error, "'hold-from' goes with 'hold-ms' and a list of 'steps'");
    if (has_steps && arguments_get(&step->arguments, "wait"))
        return error_set(walk->error, "a launch with 'steps' takes no 'wait': they run while it "
                                      "does, and then it is waited for");
    return !(has_steps && walk->in_capture) ||
           error_set(walk->error, "a launch in a capture takes no 'steps'");
}

static bool may_wait_for(const struct step *step, const struct plan_step *planned,
                         const char *stream)
{
    const bool is_on_it = strcmp(planned->stream, stream) == 0;
    switch (step->action) {
    case ACTION_LAUNCH:
        return is_on_it && planned->launch.wait != LAUNCH_WAIT_NO;
    case ACTION_SYNC:
        return is_on_it || !planned->stream[0];
    case ACTION_DESTROY_STREAM:
    case ACTION_REPLAY:
        return is_on_it;
    case ACTION_COPY:
    case ACTION_FREE:
    case ACTION_FILL_MEMORY:
    case ACTION_OVERALLOCATE:
    case ACTION_SET_ASYNC_LIMIT:
    case ACTION_MEASURE:
        return true;
    default:
        return false;
    }
}

/* The case would hang, and the runtime would get the blame. */
static bool check_no_deadlock(struct walk *walk, const struct step *step,
                              const struct plan_step *planned)
{
    if (step->action == ACTION_DESTROY_STREAM && is_bare(walk, planned->stream))
        return true;
    for (const struct endless_hold *hold = walk->endless_holds; hold; hold = hold->outer)
        if (may_wait_for(step, planned, hold->stream))
            return error_set(
                walk->error,
                "this '%s' can wait for the launch that is held around it: give that a 'hold-ms'",
                action_name(step->action));
    return true;
}

static bool check_place(const struct walk *walk, const struct step *step)
{
    static const char *const keys_of_a_live_launch[] = {"stream", "wait", "hold-ms", "cooperative"};
    const struct action_form *form = &action_forms[step->action];
    const bool has_steps = step->body.count > 0;
    if (form->has_body != has_steps && step->action != ACTION_LAUNCH)
        return error_set(walk->error, "'%s' takes %s", form->name,
                         form->has_body ? "a list of 'steps'" : "no 'steps'");
    if (has_steps && walk->nesting == CASE_MAX_NESTING)
        return error_set(walk->error, "steps are nested deeper than the limit of %d",
                         CASE_MAX_NESTING);
    if (walk->in_thread && !form->allowed_in_thread)
        return error_set(walk->error, "a spawned thread cannot '%s'", form->name);
    if (walk->in_capture && step->action != ACTION_LAUNCH)
        return error_set(walk->error, "a capture holds only launches");
    for (size_t i = 0; walk->in_capture && i < COUNT_OF(keys_of_a_live_launch); i++)
        if (arguments_get(&step->arguments, keys_of_a_live_launch[i]))
            return error_set(walk->error, "'%s' has no meaning in a capture",
                             keys_of_a_live_launch[i]);
    return true;
}

static bool check_steps(struct walk *walk, const struct steps *steps);

/* A second round finds whatever the first leaves in its way. */
static bool check_repetition(struct walk *walk, const struct step *step)
{
    const uint64_t threads_before = walk->threads;
    if (!check_steps(walk, &step->body))
        return error_prefix(walk->error, "in the second round of the repeat, ");
    walk->line = step->line;
    return walk->threads <= threads_before ||
           error_set(walk->error, "a repeat has to join the threads that it spawns");
}

static bool check_body(struct walk *walk, const struct step *step, const struct plan_step *planned)
{
    const bool was_in_thread = walk->in_thread;
    const bool was_in_timed_repeat = walk->in_timed_repeat;
    struct endless_hold hold = {planned->stream, walk->endless_holds};
    const bool repeats = step->action == ACTION_REPEAT && planned->times > 1;
    walk->in_thread |= step->action == ACTION_SPAWN;
    walk->in_capture = step->action == ACTION_CAPTURE;
    walk->in_timed_repeat |= step->action == ACTION_REPEAT && planned->seconds != PLAN_UNSET;
    if (step->action == ACTION_LAUNCH && !planned->launch.hold_ms)
        walk->endless_holds = &hold;
    walk->nesting++;
    const bool valid = check_steps(walk, &step->body) && (!repeats || check_repetition(walk, step));
    walk->nesting--;
    walk->endless_holds = hold.outer;
    walk->in_timed_repeat = was_in_timed_repeat;
    walk->in_capture = false;
    walk->in_thread = was_in_thread;
    return valid;
}

static bool check_steps(struct walk *walk, const struct steps *steps)
{
    for (size_t i = 0; i < steps->count; i++) {
        const struct step *step = &steps->items[i];
        const struct action_form *form = &action_forms[step->action];
        struct plan_step planned;
        walk->test_case->disruptive |= form->disruptive;
        if (!step_evaluate(step, NULL, &planned, &walk->line, walk->error) ||
            !check_place(walk, step) ||
            (step->action == ACTION_LAUNCH && !check_hold(walk, step, &planned.launch)) ||
            !check_no_deadlock(walk, step, &planned) || !apply_step(walk, &planned) ||
            (step->body.count > 0 && !check_body(walk, step, &planned)))
            return false;
    }
    return true;
}

static bool check_env(struct walk *walk)
{
    static const struct {
        const char *variable;
        const char *limit;
    } rivals[] = {
        {"HSA_SCRATCH_SINGLE_LIMIT", "use-once"},
        {"HSA_SCRATCH_SINGLE_LIMIT_ASYNC", "use-once"},
        {"GPU_MAX_HW_QUEUES", "hardware-queues"},
    };
    const struct test_case *test_case = walk->test_case;
    for (size_t i = 0; i < test_case->env.count; i++) {
        const struct argument *variable = &test_case->env.items[i];
        walk->line = variable->line;
        if (!environment_check(variable->key, variable->text, walk->error))
            return false;
        for (size_t r = 0; r < COUNT_OF(rivals); r++)
            if (strcmp(variable->key, rivals[r].variable) == 0 &&
                arguments_get(&test_case->limits, rivals[r].limit))
                return error_set(walk->error, "%s and the limit '%s' set the same thing",
                                 variable->key, rivals[r].limit);
    }
    return true;
}

static bool check_sections(struct walk *walk)
{
    const struct test_case *test_case = walk->test_case;
    const struct scale unmeasured = {0};
    struct needs needs;
    struct limits limits;
    struct sim_requests sim;
    struct gfx_version gfx;
    if (!keys_evaluate(needs_keys, &test_case->needs, &unmeasured, &needs, &walk->line,
                       walk->error) ||
        !keys_evaluate(limits_keys, &test_case->limits, &unmeasured, &limits, &walk->line,
                       walk->error) ||
        !keys_evaluate(sim_keys, &test_case->sim, &unmeasured, &sim, &walk->line, walk->error))
        return false;
    if (needs.target[0] && !gfx_version_parse(needs.target, &gfx)) {
        for (size_t i = 0; i < test_case->needs.count; i++)
            if (strcmp(test_case->needs.items[i].key, "target") == 0)
                walk->line = test_case->needs.items[i].line;
        return error_set(walk->error, "target: '%s' is not a target such as gfx90a", needs.target);
    }
    return check_env(walk);
}

bool case_check(struct test_case *test_case, struct error *error)
{
    struct walk walk = {.test_case = test_case, .line = 1, .error = error};
    const size_t total = steps_total(&test_case->steps);
    bool valid = check_sections(&walk) && create_object(&walk, stream_kind, PLAN_DEFAULT_STREAM);
    if (valid && (total == 0 || total > CASE_MAX_STEPS))
        valid = error_set(error, "a case has 1 to %d steps, not %zu", CASE_MAX_STEPS, total);
    return (valid && check_steps(&walk, &test_case->steps)) ||
           case_place_error(test_case, walk.line, error);
}
