/* SPDX-License-Identifier: MIT */
#include "driver/stress/generate.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/random.h"
#include "driver/base/memory.h"
#include "driver/case/language.h"
#include "driver/model/arithmetic.h"
#include "driver/stress/draft.h"
#include "driver/stress/work.h"

enum {
    MIN_HEAVY_STEPS = 8,
    MAX_HEAVY_STEPS = 32,
    MAX_STEPS_BEFORE_LOOPS = 3,
    MAX_RACES = 8,
    MAX_SPAWNS = 2,
    WORK_PER_HEAVY_PROGRAM = 1000000,
    WORK_PER_RAPID_PROGRAM = 600000,
    /* A program is heavy only while the launches so far have cost less than this on average. */
    AVERAGE_WORK_PER_LAUNCH = 2000,

    /* One case in this many is a stream. The others are short, and try settings and exits. */
    STREAM_EVERY = 4,
    MAX_SHORT_PROGRAMS = 2,
    /* Streams double in length, so that the first findings come soon and are quick to shrink. */
    FIRST_STREAM_PROGRAMS = 12,
    /* Each may name two graphs, and a case has at most CASE_MAX_NAMES. */
    MAX_STREAM_PROGRAMS = 96,
    SECONDS_PER_PROGRAM = 4,
    SECONDS_PER_CASE = 60,

    LEFT_OUT_PERCENT = 40,
    OVER_WAVE_MAXIMUM_PERCENT = 15,
    ONLY_RETAINING_PERCENT = 20,
    CAUTIOUS_PERCENT = 60,
    RACES_PERCENT = 40,
    THREADS_PERCENT = 35,
    OPEN_END_PERCENT = 50,
    POISON_HEAP_PERCENT = 50,
    TWO_PROCESSES_PERCENT = 3,
    SOAK_STEPS = 24,
    SOAK_POOL_DIVISOR = 32,
};

static uint64_t draw_between(struct generator *generator, uint64_t least, uint64_t most)
{
    return least + random_below(&generator->random, most - least + 1);
}

static void draw_settings(struct draft *draft, const struct settings_menu *menu)
{
    struct generator *generator = draft->generator;
    struct test_case *program = &draft->program;
    menu_draw_arguments(menu->limits, &generator->random, &program->limits);
    menu_draw_arguments(menu->env, &generator->random, &program->env);
    menu_draw_arguments(menu->sim, &generator->random, &program->sim);
    program->poison_heap = draft_chance(draft, POISON_HEAP_PERCENT);
    program->processes = draft_chance(draft, TWO_PROCESSES_PERCENT) ? 2 : 1;
    if (generator->target->gpu_count > 1)
        arguments_set(&program->needs, "gpus", "2");

    /* A case needs a step to be valid, and only a valid one has rules to draw steps by. */
    steps_add(&program->steps, ACTION_SYNC);
    draft_take_settings(draft);
    steps_free(&program->steps);
}

/* A kind of step that sets off one bug would otherwise end every stream before it met the next. */
static void leave_out_some_steps(struct draft *draft)
{
    for (size_t row = 0; draft->menu[row].offers; row++)
        if (draft->menu[row].is_optional && draft_chance(draft, LEFT_OUT_PERCENT))
            draft->left_out |= UINT64_C(1) << row;
    draft->may_exceed_wave_maximum = draft_chance(draft, OVER_WAVE_MAXIMUM_PERCENT);
    draft->only_retains = draft_chance(draft, ONLY_RETAINING_PERCENT);
    draft->is_cautious = draft_chance(draft, CAUTIOUS_PERCENT);
}

static void draw_rapid_steps(struct draft *draft)
{
    struct generator *generator = draft->generator;
    draft_add_steps(draft, draw_between(generator, 0, MAX_STEPS_BEFORE_LOOPS));
    for (int i = 0; i < MAX_SPAWNS && draft_chance(draft, THREADS_PERCENT); i++)
        draft_add_loop(draft, true);
    draft_add_loop(draft, false);
    draft_add_loop(draft, false);
}

static void draw_heavy_steps(struct draft *draft)
{
    struct generator *generator = draft->generator;
    if (!draft->may_take_risks || !draft_chance(draft, RACES_PERCENT)) {
        draft_add_steps(draft, draw_between(generator, MIN_HEAVY_STEPS, MAX_HEAVY_STEPS));
        return;
    }
    for (uint64_t races = draw_between(generator, 1, MAX_RACES); races > 0; races--)
        draft_add_race(draft);
}

static void draw_program(struct draft *draft, enum pace pace, bool closes)
{
    struct generator *generator = draft->generator;
    const uint64_t budget = pace == PACE_HEAVY ? WORK_PER_HEAVY_PROGRAM : WORK_PER_RAPID_PROGRAM;
    draft->pace = pace;
    draft->work_left = budget;
    draft->launches = draft->captured_work = 0;
    if (pace == PACE_HEAVY)
        draw_heavy_steps(draft);
    else
        draw_rapid_steps(draft);
    if (closes)
        draft_close(draft);
    lookahead_step(&draft->lookahead, &(struct plan_step){.action = ACTION_SYNC});
    generator->work += budget - draft->work_left;
    generator->launches += draft->launches;
}

/* A graph lasts as long as its process. */
static void number_graphs(struct steps *steps, size_t number)
{
    for (struct step *step = steps->items; step < steps->items + steps->count; step++) {
        const char *name = arguments_get(&step->arguments, "graph");
        if (name)
            arguments_set(&step->arguments, "graph", "%c%zu", name[0], number);
        number_graphs(&step->body, number);
    }
}

/* As one step, which the shrinker can take away whole. */
static void append_program(struct draft *draft, struct steps *stream)
{
    if (!draft->program.steps.count) {
        steps_free(&draft->program.steps);
        return;
    }
    struct step *measure = steps_add(stream, ACTION_MEASURE);
    if (draft->target.has_events)
        arguments_set(&measure->arguments, "max-wrong-dispatch-ids", "0");
    measure->body = draft->program.steps;
    draft->program.steps = (struct steps){0};
    number_graphs(&measure->body, stream->count);
}

static uint64_t stream_length(const struct generator *generator)
{
    uint64_t programs = FIRST_STREAM_PROGRAMS;
    for (uint64_t earlier = generator->case_count / STREAM_EVERY;
         earlier && programs < MAX_STREAM_PROGRAMS; earlier--)
        programs *= 2;
    return smaller(programs, MAX_STREAM_PROGRAMS);
}

static enum pace next_pace(struct draft *draft, bool is_stream)
{
    const struct generator *generator = draft->generator;
    const bool is_heavy = is_stream
                              ? generator->work <= generator->launches * AVERAGE_WORK_PER_LAUNCH
                              : draft_chance(draft, 50);
    return is_heavy ? PACE_HEAVY : PACE_RAPID;
}

void generate_deadline(struct test_case *test_case, uint64_t weight)
{
    test_case->timeout_seconds =
        smaller(SECONDS_PER_CASE + test_case->steps.count * (SECONDS_PER_PROGRAM + weight),
                CASE_MAX_SECONDS);
}

struct test_case generate_case(struct generator *generator)
{
    const bool is_stream = generator->case_count % STREAM_EVERY == 0;
    const uint64_t programs =
        is_stream ? stream_length(generator) : draw_between(generator, 1, MAX_SHORT_PROGRAMS);

    struct draft draft = draft_for(generator, search_menu);
    char *name = text_format("stress-%" PRIu64, ++generator->case_count);
    case_init(&draft.program, name, "Random steps keep their data and the allocator's rules.");
    free(name);
    draw_settings(&draft, is_stream ? &stream_settings : &short_settings);
    leave_out_some_steps(&draft);
    /* What may end the process comes late, so that it wastes little. Without use-once, less can. */
    const uint64_t safe_programs =
        draw_between(generator, programs / (draft.only_retains ? 4 : 2), programs - 1);

    struct steps stream = {0};
    for (uint64_t i = 0; i < programs || !stream.count; i++) {
        draft.may_take_risks = i >= safe_programs;
        draw_program(&draft, next_pace(&draft, is_stream),
                     i + 1 < programs || !draft_chance(&draft, OPEN_END_PERCENT));
        append_program(&draft, &stream);
    }

    struct test_case test_case = draft.program;
    struct error error;
    test_case.steps = stream;
    test_case.disruptive = false;
    generate_deadline(&test_case, generator->weight);
    if (!case_check(&test_case, &error))
        abort();
    return test_case;
}

/* Streams default, a, b and c take HIP's four queues, which the streams of threads then share. */
static const char soak_outline[] =
    "about: Repeating the same steps for a long time wears nothing out.\n"
    "limits: {use-once: 64MiB, hardware-queues: 4}\n"
    "env: {HSA_ENABLE_SCRATCH_ALT: 0}\n"
    "steps:\n"
    "  - launch: {frame: 0}\n"
    "  - create-stream: a\n"
    "  - create-stream: b\n"
    "  - create-stream: c\n"
    "  - repeat: {seconds: 1}\n"
    "    steps:\n"
    "      - measure:\n"
    "        steps:\n"
    "          - create-stream: {stream: d, cus: cus}\n"
    "          - join\n"
    "          - destroy-stream: d\n"
    "          - launch: {frame: smallest-use-once, touch: edges}\n"
    "          - launch: {frame: smallest-use-once, touch: edges, stream: a}\n"
    "          - launch: {frame: smallest-use-once, touch: edges, stream: b}\n"
    "          - launch: {frame: smallest-use-once, touch: edges, stream: c}\n";

struct test_case generate_soak(struct generator *generator, uint64_t seconds)
{
    struct case_list outlines = {0};
    struct error error;
    if (!case_parse("soak", "soak", soak_outline, strlen(soak_outline), &outlines, &error))
        abort();
    struct test_case *soak = &outlines.items[0];
    struct step *repeat = &soak->steps.items[soak->steps.count - 1];
    struct steps *round = &repeat->body.items[0].body;
    arguments_set(&repeat->arguments, "seconds", "%" PRIu64, seconds);

    /* The random steps are drawn as a case of their own, and go after the round's first step. */
    struct draft draft = draft_for(generator, soak_menu);
    draft.program = case_copy(soak);
    struct steps *drawn = &draft.program.steps;
    steps_free(drawn);
    steps_add_copy(drawn, &round->items[0]);
    draft_take_settings(&draft);
    draft.work_left = WORK_PER_HEAVY_PROGRAM;
    draft.max_bound_bytes = draft.lookahead.rules.pool_bytes / SOAK_POOL_DIVISOR;
    draft_add_steps(&draft, SOAK_STEPS);
    for (size_t i = 1; i < round->count; i++)
        steps_add_copy(drawn, &round->items[i]);
    steps_free(round);
    *round = *drawn;
    *drawn = (struct steps){0};

    const struct test_case result = case_copy(soak);
    case_free(&draft.program);
    case_list_free(&outlines);
    return result;
}
