/* SPDX-License-Identifier: MIT */
/*
 * A few waves at a time are active, and take turns for seeded numbers of instructions. A wave that
 * sleeps is parked with its slot, and another starts in its place. So kernels that hold their
 * frames fill every slot, while those that do not stay within the host's caches.
 */
#include "sim/cp/dispatch.h"

#include <stdlib.h>

#include "common/clock.h"
#include "common/random.h"
#include "sim/cp/ring.h"

enum {
    ACTIVE_WAVES = 8,
    SHORTEST_TURN = 32, /* instructions */
    TURN_SPREAD = 2048,
    TURNS_PER_STEP = 32,
    /* After this many turns with no change, the active waves may be spinning on the others. */
    TURNS_BEFORE_WIDENING = 4096,
    SCOUT_POLLS = 1024,
    /* Keeps what a held kernel costs the host to a tenth of a core, however many waves it has. */
    PAUSE_PER_POLLING_TIME = 9,
};

/* About what a scout's polls take on a card, so that a wait bounded in polls is not cut short. */
#define POLL_PAUSE_NS (2 * NS_PER_MS)

struct resident {
    struct resident *next;
    struct wave *wave;
    struct group *group;
    unsigned slot;
};

struct wave_list {
    struct resident *first;
    struct resident *last;
    unsigned count;
};

struct group {
    unsigned engine;
    unsigned live_waves;
    struct wave_list at_barrier;
    uint8_t *lds;
    struct resident waves[];
};

struct dispatch {
    const struct kernel *kernel;
    struct ring ring;
    struct slots *slots;
    struct program *program;
    bool cooperative;
    uint64_t random;

    uint64_t groups_launched;
    uint64_t waves_launched;
    unsigned resident_groups;
    bool has_repeated; /* the injected fault has happened */
    bool is_full;      /* no group fits until a wave ends */
    unsigned active_limit;
    unsigned turns_without_change;
    uint64_t next_poll_ns;
    struct wave_list active;
    struct wave_list ready;
    struct wave_list parked;
};

static void list_push(struct wave_list *list, struct resident *resident)
{
    resident->next = NULL;
    *(list->count++ ? &list->last->next : &list->first) = resident;
    list->last = resident;
}

static struct resident *list_pop(struct wave_list *list)
{
    struct resident *resident = list->first;
    list->first = resident->next;
    list->count--;
    return resident;
}

static void list_move(struct wave_list *to, struct wave_list *from)
{
    if (!from->count)
        return;
    *(to->count ? &to->last->next : &to->first) = from->first;
    to->last = from->last;
    to->count += from->count;
    *from = (struct wave_list){0};
}

static void interrupt(void *context, uint32_t event_id)
{
    const struct ring *ring = context;
    events_set(ring->kernel->gpu->events, event_id);
}

struct dispatch *dispatch_create(struct kernel *kernel, const struct binding *binding,
                                 const struct cu_mask *mask, bool cooperative)
{
    struct dispatch *dispatch = require_memory(malloc(sizeof *dispatch));
    *dispatch = (struct dispatch){
        .kernel = kernel,
        .slots = slots_create(kernel, binding, mask),
        .cooperative = cooperative,
        .random = kernel->gpu->settings->seed ^ kernel->id.index << 32,
        .active_limit = ACTIVE_WAVES,
    };
    kernel_bind(kernel, binding);
    ring_open(&dispatch->ring, kernel, binding);

    const struct program_setup setup = {
        .translate = ring_translate,
        .interrupt = interrupt,
        .context = &dispatch->ring,
        .lanes = kernel->lanes,
        .vgprs = kernel->vgprs,
        .private_aperture = KFD_SCRATCH_APERTURE,
        .shared_aperture = KFD_LDS_APERTURE,
    };
    dispatch->program = programs_take(kernel->gpu->programs, kernel->packet.kernel_object, &setup);
    return dispatch;
}

static void release_barrier_if_complete(struct dispatch *dispatch, struct group *group)
{
    if (group->at_barrier.count == group->live_waves)
        list_move(&dispatch->active, &group->at_barrier);
}

static void end_wave(struct dispatch *dispatch, struct resident *resident)
{
    struct group *group = resident->group;
    wave_destroy(resident->wave);
    slots_give_back(dispatch->slots, group->engine, resident->slot);
    dispatch->is_full = false;
    if (--group->live_waves) {
        release_barrier_if_complete(dispatch, group);
        return;
    }
    dispatch->resident_groups--;
    free(group->lds);
    free(group);
}

void dispatch_destroy(struct dispatch *dispatch)
{
    list_move(&dispatch->active, &dispatch->ready);
    list_move(&dispatch->active, &dispatch->parked);
    while (dispatch->active.count)
        end_wave(dispatch, list_pop(&dispatch->active));
    programs_give_back(dispatch->kernel->gpu->programs, dispatch->kernel->packet.kernel_object,
                       dispatch->program);
    slots_destroy(dispatch->slots);
    ring_close(&dispatch->ring);
    free(dispatch);
}

static void start_wave(struct dispatch *dispatch, struct group *group,
                       const struct work_group *shape, unsigned wave_in_group)
{
    const struct kernel *kernel = dispatch->kernel;
    struct resident *resident = &group->waves[wave_in_group];
    resident->group = group;
    resident->slot = slots_take(dispatch->slots, group->engine);

    const struct ring_slot place = ring_place(&dispatch->ring, group->engine, resident->slot);
    const uint64_t slot_begin = dispatch->ring.binding.base + place.offset;
    const struct wave_setup setup = {
        .guarded = kernel->gpu->settings->guards,
        .slot_begin = slot_begin,
        .slot_end = slot_begin + place.bytes,
        .caches = dispatch->ring.caches,
        .cu = place.cu,
        .needs_write_back = kernel->gpu->xccs > 1,
        .lds = group->lds,
        .lds_bytes = kernel->packet.group_segment_size,
    };
    resident->wave =
        kernel_start_wave(kernel, dispatch->program, shape, wave_in_group, setup, place.offset);
    list_push(&dispatch->active, resident);
    dispatch->waves_launched++;
}

static void start_group(struct dispatch *dispatch, const struct work_group *shape, unsigned waves,
                        unsigned engine)
{
    const uint32_t lds_bytes = dispatch->kernel->packet.group_segment_size;
    struct group *group = require_memory(malloc(sizeof *group + waves * sizeof *group->waves));
    *group = (struct group){
        .engine = engine,
        .live_waves = waves,
        .lds = lds_bytes ? require_memory(calloc(1, lds_bytes)) : NULL,
    };
    for (unsigned i = 0; i < waves; i++)
        start_wave(dispatch, group, shape, i);
    dispatch->resident_groups++;
}

static bool launch_group(struct dispatch *dispatch)
{
    const struct kernel *kernel = dispatch->kernel;
    if (dispatch->groups_launched == kernel->group_count || dispatch->is_full)
        return false;
    const struct work_group shape = kernel_group(kernel, dispatch->groups_launched);
    const bool used_only =
        dispatch->resident_groups && !dispatch->cooperative && ring_is_over_budget(&dispatch->ring);
    unsigned engine = 0;
    dispatch->is_full = !slots_find_engine(dispatch->slots, shape.waves, used_only, &engine);
    if (dispatch->is_full)
        return false;

    if (dispatch->ring.fault == FAULT_REPEAT_GROUP && !dispatch->has_repeated) {
        dispatch->has_repeated = true;
        start_group(dispatch, &shape, shape.waves, engine);
        return true;
    }
    const bool is_last = ++dispatch->groups_launched == kernel->group_count;
    const unsigned waves = shape.waves - (is_last && dispatch->ring.fault == FAULT_SKIP_WAVE);
    if (waves)
        start_group(dispatch, &shape, waves, engine);
    return true;
}

static void fill_active(struct dispatch *dispatch)
{
    if (dispatch->turns_without_change >= TURNS_BEFORE_WIDENING) {
        dispatch->turns_without_change = 0;
        if (dispatch->active_limit <= dispatch->active.count)
            dispatch->active_limit *= 2;
        list_move(&dispatch->ready, &dispatch->parked);
    }
    while (dispatch->active.count < dispatch->active_limit) {
        if (launch_group(dispatch))
            continue;
        if (!dispatch->ready.count)
            break;
        list_push(&dispatch->active, list_pop(&dispatch->ready));
    }
}

static enum wave_state take_turn(struct dispatch *dispatch, struct wave *wave,
                                 struct wave_fault *fault)
{
    const uint64_t turn = SHORTEST_TURN + random_below(&dispatch->random, TURN_SPREAD);
    /* In step, the two copies of a group race for their reports. */
    const bool is_in_step = dispatch->has_repeated && dispatch->kernel->group_count == 1;
    return wave_run(wave, is_in_step ? 1 : (unsigned)turn, fault);
}

static void place_after_turn(struct dispatch *dispatch, struct resident *resident,
                             enum wave_state state)
{
    dispatch->turns_without_change =
        state == WAVE_RUNNING || state == WAVE_BARRIER ? dispatch->turns_without_change + 1 : 0;
    switch (state) {
    case WAVE_RUNNING:
    case WAVE_FAULTED:
        list_push(&dispatch->active, resident);
        break;
    case WAVE_SLEEPING:
        ring_note_sleeper(&dispatch->ring);
        list_push(&dispatch->parked, resident);
        break;
    case WAVE_BARRIER:
        list_push(&resident->group->at_barrier, resident);
        release_barrier_if_complete(dispatch, resident->group);
        break;
    case WAVE_ENDED:
        end_wave(dispatch, resident);
        break;
    }
}

static enum wave_state run_next(struct dispatch *dispatch, struct wave_list *list,
                                struct wave_fault *fault)
{
    struct resident *resident = list_pop(list);
    const enum wave_state state = take_turn(dispatch, resident->wave, fault);
    place_after_turn(dispatch, resident, state);
    return state;
}

/*
 * With every wave asleep, one scouts ahead before all are woken. A wait that is bounded in polls
 * and ends for all once it ends for one then costs that bound once, and not once for each wave.
 */
static enum wave_state scout(struct dispatch *dispatch, struct wave_fault *fault)
{
    struct resident *resident = list_pop(&dispatch->parked);
    enum wave_state state = WAVE_SLEEPING;
    for (unsigned poll = 0; poll < SCOUT_POLLS && state == WAVE_SLEEPING; poll++)
        state = take_turn(dispatch, resident->wave, fault);
    list_move(&dispatch->ready, &dispatch->parked);
    place_after_turn(dispatch, resident, state);
    return state;
}

/* Gives every wave a poll. It is only work if one of them does not go back to sleep. */
static enum dispatch_state poll_sleepers(struct dispatch *dispatch, struct wave_fault *fault)
{
    if (clock_now_ns() < dispatch->next_poll_ns)
        return DISPATCH_ASLEEP;
    const uint64_t start_ns = clock_now_ns();
    enum wave_state state = scout(dispatch, fault);
    while (state == WAVE_SLEEPING && dispatch->ready.count)
        state = run_next(dispatch, &dispatch->ready, fault);
    if (state != WAVE_SLEEPING)
        return state == WAVE_FAULTED ? DISPATCH_FAULTED : DISPATCH_BUSY;

    const uint64_t end_ns = clock_now_ns();
    dispatch->next_poll_ns = end_ns + POLL_PAUSE_NS + PAUSE_PER_POLLING_TIME * (end_ns - start_ns);
    return DISPATCH_ASLEEP;
}

enum dispatch_state dispatch_step(struct dispatch *dispatch, struct wave_fault *fault)
{
    fill_active(dispatch);
    if (!dispatch->active.count && dispatch->parked.count)
        return poll_sleepers(dispatch, fault);
    for (unsigned turn = 0; turn < TURNS_PER_STEP && dispatch->active.count; turn++) {
        if (run_next(dispatch, &dispatch->active, fault) == WAVE_FAULTED)
            return DISPATCH_FAULTED;
        fill_active(dispatch);
    }
    return dispatch->resident_groups ? DISPATCH_BUSY : DISPATCH_DONE;
}

bool dispatch_lost_scratch(const struct dispatch *dispatch)
{
    return dispatch->ring.taken_away;
}

uint64_t dispatch_waves_launched(const struct dispatch *dispatch)
{
    return dispatch->waves_launched;
}

struct program_counters dispatch_counters(const struct dispatch *dispatch)
{
    return program_counters(dispatch->program);
}
