/* SPDX-License-Identifier: MIT */
/* The rules of the language stay in driver/case, which is asked after each step. */
#include "driver/stress/draft.h"

#include <inttypes.h>
#include <string.h>

#include "common/random.h"
#include "driver/base/memory.h"
#include "driver/case/footprint.h"
#include "driver/case/language.h"
#include "driver/stress/work.h"

#define MAX_RESIDENT_BYTES GIB

enum {
    MAX_BODY_STEPS = 4,
    MAX_BLOCK_NESTING = 2,
    HELD_RACE_PERCENT = 50,
    RIVALS = 3,
    PROBES = 3,
    DRAWS_PER_STEP = 20,
    /* Of this many launches, the one that makes the rarest situation is taken. */
    CANDIDATES = 4,
    /* A rapid program loads no further frame once there are this many to choose from. */
    FEW_FRAMES = 8,
    /* CUDA keeps the largest frame for every slot, in no more than this part of its memory. */
    CUDA_MEMORY_DIVISOR = 8,

    WORK_PER_HEAVY_LAUNCH = 550000,
    WORK_PER_RAPID_LAUNCH = 1000,
    WORK_PER_CAPTURED_LAUNCH = 20000,
};

/* Where a step is being added. */
struct place {
    struct steps *steps;
    uint64_t runs; /* how often it will be carried out */
    unsigned nesting;
    bool is_captured, is_in_thread;
};

struct draft draft_for(struct generator *generator, const struct menu_item *menu)
{
    struct draft draft = {
        .generator = generator,
        .target = *generator->target,
        .menu = menu,
        .max_bound_bytes = UINT64_MAX,
    };
    /* A seed gives hardware the same cases, and it skips those that only a simulator can run. */
    draft.target.simulated = true;
    return draft;
}

bool draft_chance(struct draft *draft, unsigned percent)
{
    return random_below(&draft->generator->random, 100) < percent;
}

/* Also gives the rules that its settings lead to. */
static bool is_runnable(struct draft *draft, struct scratch_rules *rules)
{
    const struct generator *generator = draft->generator;
    struct error unused;
    struct plan plan = {0};
    draft->program.disruptive = false;
    const bool runnable = case_check(&draft->program, &unused) &&
                          (generator->may_disrupt || !draft->program.disruptive) &&
                          case_resolve(&draft->program, &draft->target, &plan, &unused) &&
                          !plan.skip_reason &&
                          plan.resident_bytes / generator->weight <= MAX_RESIDENT_BYTES;
    if (rules)
        *rules = plan.rules;
    plan_free(&plan);
    return runnable;
}

bool draft_take_settings(struct draft *draft)
{
    return is_runnable(draft, &draft->lookahead.rules);
}

/* False as well for a step that could fail through no fault of the runtime. */
static bool evaluate(const struct draft *draft, const struct step *step, struct plan_step *planned)
{
    struct error unused;
    unsigned line = 0;
    /* On CUDA 13.0, a graph faults if it is replayed after the stack limit was lowered. */
    if (step->action == ACTION_SET_STACK_LIMIT && draft->target.is_cuda && draft->captured_work)
        return false;
    return step_evaluate(step, &draft->lookahead.rules, planned, &line, &unused) &&
           !lookahead_may_starve(&draft->lookahead, planned) &&
           (step->action != ACTION_PREEMPT || lookahead_has_queue(&draft->lookahead)) &&
           (!action_forms[step->action].disruptive ||
            (draft->may_take_risks && draft->program.processes == 1));
}

/* A replay is charged for every graph. */
static uint64_t step_work(const struct draft *draft, const struct plan_step *step)
{
    return work_of_step(&draft->lookahead.rules, step, draft->generator->weight) +
           (step->action == ACTION_REPLAY ? draft->captured_work : 0);
}

static bool is_affordable(const struct draft *draft, const struct place *place,
                          const struct plan_step *step)
{
    const uint64_t work = step_work(draft, step);
    uint64_t share = place->is_captured ? WORK_PER_CAPTURED_LAUNCH : WORK_PER_HEAVY_LAUNCH;
    if (draft->pace == PACE_RAPID && step->action == ACTION_LAUNCH)
        share = WORK_PER_RAPID_LAUNCH;
    return work <= share && work * place->runs <= draft->work_left;
}

static bool needs_loading(const struct draft *draft, const struct plan_launch *launch)
{
    for (size_t i = 0; i < draft->frame_count; i++)
        if (draft->frames[i].bytes == launch->frame && draft->frames[i].wave == launch->wave)
            return false;
    return !launch->kernel[0] && launch->frame;
}

static bool may_load_a_frame(const struct draft *draft)
{
    return draft->frame_count < (draft->pace == PACE_RAPID ? FEW_FRAMES : DRAFT_MAX_FRAMES);
}

static void use_a_loaded_frame(struct draft *draft, struct step *step)
{
    const struct loaded_frame *frame =
        &draft->frames[random_below(&draft->generator->random, draft->frame_count)];
    arguments_set(&step->arguments, "frame", "%" PRIu64, frame->bytes);
    arguments_set(&step->arguments, "wave", "%" PRIu64, frame->wave);
}

/* Takes away what costs most and tells least about the allocator first. */
static bool make_affordable(struct draft *draft, const struct place *place, struct step *step,
                            struct plan_step *planned)
{
    if (!evaluate(draft, step, planned))
        return false;
    /* A boundary moves with the limit, and the shrinker may take away the step that set it. */
    if (draft->lookahead.has_changed_limit && !planned->launch.kernel[0])
        arguments_set(&step->arguments, "frame", "%" PRIu64, planned->launch.frame);
    if (needs_loading(draft, &planned->launch) && !may_load_a_frame(draft)) {
        use_a_loaded_frame(draft, step);
        if (!evaluate(draft, step, planned))
            return false;
    }
    for (const struct offer *economy = economies; !is_affordable(draft, place, planned);
         economy++) {
        if (!economy->key)
            return false;
        menu_draw_argument(economy, &draft->generator->random, &step->arguments);
        if (!evaluate(draft, step, planned))
            return false;
    }
    return true;
}

/* A launch that is refused even on an idle GPU would only end the process early. */
static bool can_succeed(const struct draft *draft, const struct plan_launch *launch)
{
    const struct scratch_rules *rules = &draft->lookahead.rules;
    const struct dispatch_shape shape = launch_shape(launch);
    const struct request_context idle = {.cooperative = launch->cooperative != 0};
    const struct prediction prediction =
        allocator_predict(rules, &(struct queue_scratch){0}, &idle, &shape);
    return !(prediction.allowed & PATH_BIT(PATH_REFUSED)) &&
           (prediction.demand.wave_bytes <= rules->max_wave_bytes ||
            (draft->may_take_risks && draft->may_exceed_wave_maximum)) &&
           prediction.bound_bytes <= draft->max_bound_bytes &&
           (!draft->target.is_cuda ||
            prediction.demand.retained_bytes <= rules->gpu.vram_bytes / CUDA_MEMORY_DIVISOR);
}

/* How often the launch's situation has come up, or UINT64_MAX if it is of no use. */
static uint64_t rate_launch(struct draft *draft, const struct place *place, struct step *step)
{
    struct plan_step planned;
    if (!make_affordable(draft, place, step, &planned) || !can_succeed(draft, &planned.launch))
        return UINT64_MAX;
    if (planned.launch.cooperative && !draft->may_take_risks &&
        (place->is_in_thread || draft->lookahead.has_threads))
        return UINT64_MAX;
    struct lookahead trial = draft->lookahead;
    const struct launch_outlook outlook = lookahead_launch(&trial, &planned);
    if ((outlook.may_run_short && !draft->may_take_risks) ||
        (outlook.is_use_once && draft->only_retains))
        return UINT64_MAX;
    return *coverage_count(&draft->generator->coverage, outlook.situation);
}

static bool choose_launch(struct draft *draft, const struct place *place,
                          const struct offer *offers, struct step *step)
{
    uint64_t best = UINT64_MAX;
    for (int i = 0; i < CANDIDATES; i++) {
        struct step candidate = {.action = ACTION_LAUNCH};
        menu_draw_arguments(offers, &draft->generator->random, &candidate.arguments);
        const uint64_t rating = rate_launch(draft, place, &candidate);
        if (rating < best) {
            best = rating;
            const struct step replaced = *step;
            *step = candidate;
            candidate = replaced;
        }
        arguments_free(&candidate.arguments);
    }
    return best != UINT64_MAX;
}

static void spend(struct draft *draft, uint64_t work)
{
    draft->work_left -= work < draft->work_left ? work : draft->work_left;
}

static void account_for(struct draft *draft, const struct place *place,
                        const struct plan_step *planned)
{
    const bool is_launch = planned->action == ACTION_LAUNCH;
    if (is_launch && needs_loading(draft, &planned->launch)) {
        draft->frames[draft->frame_count++] =
            (struct loaded_frame){planned->launch.frame, planned->launch.wave};
        spend(draft, WORK_TO_LOAD_A_FRAME);
    }
    if (place->is_captured) {
        draft->captured_work += step_work(draft, planned);
        return;
    }
    spend(draft, step_work(draft, planned) * place->runs);
    if (!is_launch) {
        lookahead_step(&draft->lookahead, planned);
        return;
    }
    draft->launches += place->runs;
    ++*coverage_count(&draft->generator->coverage,
                      lookahead_launch(&draft->lookahead, planned).situation);
}

static void add_steps(struct draft *draft, const struct place *place, uint64_t count);
static bool try_step(struct draft *draft, const struct place *place, const struct menu_item *item);

static bool try_one_of(struct draft *draft, const struct place *place, const struct menu_item *menu)
{
    return try_step(draft, place, menu_draw_item(menu, draft->pace, 0, &draft->generator->random));
}

static void add_closing_steps(struct draft *draft, const struct place *place)
{
    const uint64_t work_left = draft->work_left;
    draft->work_left = UINT64_MAX;
    for (const struct menu_item *item = closing_items; item->offers; item++)
        try_step(draft, place, item);
    const uint64_t spent = UINT64_MAX - draft->work_left;
    draft->work_left = work_left;
    spend(draft, spent);
}

/* It is drawn as one round, since a round may make what only its end takes away again. */
static bool fill_repeat(struct draft *draft, const struct place *inside, struct step *repeat,
                        uint64_t times, uint64_t count)
{
    arguments_set(&repeat->arguments, "times", "1");
    add_steps(draft, inside, count);
    arguments_set(&repeat->arguments, "times", "%" PRIu64, times);
    if (is_runnable(draft, NULL))
        return true;
    arguments_set(&repeat->arguments, "times", "1");
    add_closing_steps(draft, inside);
    arguments_set(&repeat->arguments, "times", "%" PRIu64, times);
    return is_runnable(draft, NULL);
}

/* Each step of the body is checked with the block around it, so one step makes the block valid. */
static bool fill_block(struct draft *draft, const struct place *place, const struct menu_item *item,
                       struct step *block, const struct plan_step *planned)
{
    struct place inside = {&block->body, place->runs, place->nesting + 1,
                           block->action == ACTION_CAPTURE,
                           place->is_in_thread || block->action == ACTION_SPAWN};
    const uint64_t count = 1 + random_below(&draft->generator->random, MAX_BODY_STEPS);
    if (inside.nesting > MAX_BLOCK_NESTING)
        return false;
    if (block->action == ACTION_REPEAT) {
        inside.runs *= planned->times;
        return fill_repeat(draft, &inside, block, planned->times, count + 1);
    }
    if (block->action == ACTION_SPAWN)
        inside.runs *= planned->threads;
    if (item->body)
        return try_one_of(draft, &inside, item->body);
    if (block->action == ACTION_SPAWN && draft->pace == PACE_RAPID)
        return try_step(draft, &inside, &loop_item);
    add_steps(draft, &inside, count);
    return block->body.count > 0;
}

static bool try_block(struct draft *draft, const struct place *place, const struct menu_item *item,
                      struct step *block, const struct plan_step *planned)
{
    const struct lookahead lookahead = draft->lookahead;
    const uint64_t work_left = draft->work_left, launches = draft->launches;
    if (fill_block(draft, place, item, block, planned))
        return true;
    draft->lookahead = lookahead;
    draft->work_left = work_left;
    draft->launches = launches;
    return false;
}

static bool try_item(struct draft *draft, const struct place *place, const struct menu_item *item)
{
    struct step *step = steps_add(place->steps, item->action);
    struct plan_step planned;
    bool kept = true;
    if (item->action == ACTION_LAUNCH)
        kept = choose_launch(draft, place, item->offers, step);
    else
        menu_draw_arguments(item->offers, &draft->generator->random, &step->arguments);
    kept = kept && evaluate(draft, step, &planned) && is_affordable(draft, place, &planned) &&
           (action_forms[step->action].has_body ? try_block(draft, place, item, step, &planned)
                                                : is_runnable(draft, NULL));
    if (kept)
        account_for(draft, place, &planned);
    else
        steps_remove(place->steps, place->steps->count - 1);
    return kept;
}

/* Whether there is such a stream shows only in trying, so the sync is slipped in afterwards. */
static bool try_idle_destruction(struct draft *draft, const struct place *place,
                                 const struct menu_item *item)
{
    if (!try_item(draft, place, item))
        return false;
    struct steps *steps = place->steps;
    const struct step destruction = steps->items[steps->count - 1];
    steps_add_copy(steps, &destruction);
    steps->items[steps->count - 2].action = ACTION_SYNC;
    return true;
}

/* Beside running kernels a new limit both reclaims scratch and makes the next grants use-once. */
static bool may_change_limit(const struct draft *draft, const struct place *place)
{
    if (!draft->may_take_risks && draft->is_cautious)
        return false;
    return (draft->may_take_risks && !draft->only_retains) ||
           (!place->nesting && lookahead_is_idle(&draft->lookahead));
}

static bool try_step(struct draft *draft, const struct place *place, const struct menu_item *item)
{
    if (item->action == ACTION_SET_ASYNC_LIMIT && !may_change_limit(draft, place))
        return false;
    if (item->action == ACTION_DESTROY_STREAM && draft->is_cautious && !draft->may_take_risks)
        return try_idle_destruction(draft, place, item);
    return try_item(draft, place, item);
}

static void add_steps(struct draft *draft, const struct place *place, uint64_t count)
{
    for (uint64_t added = 0, draws = 0; added < count && draws < count * DRAWS_PER_STEP &&
                                        draft->work_left >= WORK_TO_START_A_LAUNCH * place->runs;
         draws++)
        added += try_step(
            draft, place,
            menu_draw_item(draft->menu, draft->pace, draft->left_out, &draft->generator->random));
}

static struct place top_of(struct draft *draft)
{
    return (struct place){.steps = &draft->program.steps, .runs = 1};
}

void draft_add_steps(struct draft *draft, uint64_t count)
{
    const struct place top = top_of(draft);
    add_steps(draft, &top, count);
}

void draft_add_loop(struct draft *draft, bool in_threads)
{
    const struct place top = top_of(draft);
    try_step(draft, &top, in_threads ? &threads_item : &loop_item);
}

void draft_add_race(struct draft *draft)
{
    const struct place top = top_of(draft);
    if (draft_chance(draft, HELD_RACE_PERCENT))
        try_step(draft, &top, &race_menu.held);
    if (!try_step(draft, &top, &race_menu.racer))
        return;
    for (int i = 0; i < RIVALS; i++)
        try_one_of(draft, &top, race_menu.rivals);
    try_step(draft, &top, &join_item);
    for (int i = 0; i < PROBES; i++)
        try_step(draft, &top, &race_menu.probe);
}

void draft_close(struct draft *draft)
{
    const struct place top = top_of(draft);
    if (draft->lookahead.has_threads)
        try_step(draft, &top, &join_item);
    add_closing_steps(draft, &top);
}
