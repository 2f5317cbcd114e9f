/* SPDX-License-Identifier: MIT */
#include "driver/stress/shrink.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "driver/base/memory.h"
#include "driver/case/language.h"
#include "driver/model/arithmetic.h"

/*
 * A way to make a case simpler. It changes the index-th place that it applies to, or returns false
 * if there are fewer. The result need not be valid.
 */
typedef bool case_edit(struct test_case *test_case, size_t index);

/* Counts *index down over the places in one step, and changes the one at which it reaches 0. */
typedef bool step_edit(struct steps *steps, size_t position, size_t *index);

static bool is_chosen(size_t *index)
{
    return (*index)-- == 0;
}

static bool edit_steps(struct steps *steps, step_edit *edit, size_t *index)
{
    for (size_t position = 0; position < steps->count; position++)
        if (edit(steps, position, index) || edit_steps(&steps->items[position].body, edit, index))
            return true;
    return false;
}

static bool remove_step(struct steps *steps, size_t position, size_t *index)
{
    if (!is_chosen(index))
        return false;
    steps_remove(steps, position);
    return true;
}

static bool unwrap_block(struct steps *steps, size_t position, size_t *index)
{
    const struct steps *body = &steps->items[position].body;
    if (body->count == 0 || !is_chosen(index))
        return false;
    struct steps unwrapped = {0};
    for (size_t i = 0; i < steps->count; i++) {
        if (i != position)
            steps_add_copy(&unwrapped, &steps->items[i]);
        for (size_t inner = 0; i == position && inner < body->count; inner++)
            steps_add_copy(&unwrapped, &body->items[inner]);
    }
    steps_free(steps);
    *steps = unwrapped;
    return true;
}

/* Without `touch` a launch does more work, not less. */
static bool remove_one_of(struct arguments *arguments, size_t *index)
{
    for (size_t i = 0; i < arguments->count; i++) {
        if (strcmp(arguments->items[i].key, "touch") != 0 && is_chosen(index)) {
            arguments_remove(arguments, i);
            return true;
        }
    }
    return false;
}

static bool remove_argument(struct steps *steps, size_t position, size_t *index)
{
    return remove_one_of(&steps->items[position].arguments, index);
}

/* Where the offset of a relative size starts, or NULL. */
static char *find_offset(char *text)
{
    for (char *letter = text; *letter; letter++)
        if ((*letter == '+' || *letter == '-') && isdigit((unsigned char)letter[1]))
            return letter;
    return NULL;
}

static bool simplify_value(struct steps *steps, size_t position, size_t *index)
{
    struct arguments *arguments = &steps->items[position].arguments;
    for (size_t i = 0; i < arguments->count; i++) {
        const struct argument *argument = &arguments->items[i];
        char *offset = find_offset(argument->text);
        const bool is_count =
            strcmp(argument->key, "times") == 0 || strcmp(argument->key, "threads") == 0;
        uint64_t count = 0;
        if (offset && is_chosen(index)) {
            *offset = '\0';
            return true;
        }
        if (is_count && !count_parse(argument->text, &count) && count > 1 && is_chosen(index)) {
            arguments_set(arguments, argument->key, "%" PRIu64, count / 2);
            return true;
        }
    }
    return false;
}

static bool edit_remove_step(struct test_case *test_case, size_t index)
{
    return edit_steps(&test_case->steps, remove_step, &index);
}

static bool edit_unwrap_block(struct test_case *test_case, size_t index)
{
    return edit_steps(&test_case->steps, unwrap_block, &index);
}

static bool edit_unwrap_program(struct test_case *test_case, size_t index)
{
    struct steps *steps = &test_case->steps;
    for (size_t position = 0; position < steps->count; position++)
        if (steps->items[position].action == ACTION_MEASURE &&
            unwrap_block(steps, position, &index))
            return true;
    return false;
}

static bool edit_remove_argument(struct test_case *test_case, size_t index)
{
    return edit_steps(&test_case->steps, remove_argument, &index);
}

static bool edit_simplify_value(struct test_case *test_case, size_t index)
{
    return edit_steps(&test_case->steps, simplify_value, &index);
}

static bool edit_remove_setting(struct test_case *test_case, size_t index)
{
    if (test_case->processes > 1 && is_chosen(&index)) {
        test_case->processes = 1;
        return true;
    }
    if (test_case->poison_heap && is_chosen(&index)) {
        test_case->poison_heap = false;
        return true;
    }
    for (const struct section *section = sections; section->name; section++)
        if (remove_one_of(case_section(test_case, section), &index))
            return true;
    return false;
}

/* Removes the index-th run of `length` steps, counted from the end. */
static bool edit_remove_run(struct test_case *test_case, size_t length, size_t index)
{
    struct steps *steps = &test_case->steps;
    if (index * length >= steps->count)
        return false;
    const size_t end = steps->count - index * length;
    for (size_t removed = 0; removed < length && removed < end; removed++)
        steps_remove(steps, end - 1 - removed);
    return true;
}

struct shrinker {
    struct test_case *best;
    trial_function *trial;
    void *context;
    bool stopped;
};

/* Takes the candidate. */
static bool adopt_if_reproduced(struct shrinker *shrinker, struct test_case *candidate)
{
    struct error unused;
    candidate->disruptive = false;
    const enum trial outcome = case_check(candidate, &unused)
                                   ? shrinker->trial(candidate, shrinker->context)
                                   : TRIAL_NOT_REPRODUCED;
    shrinker->stopped = outcome == TRIAL_STOP;
    if (outcome != TRIAL_REPRODUCED) {
        case_free(candidate);
        return false;
    }
    case_free(shrinker->best);
    *shrinker->best = *candidate;
    return true;
}

/* With a NULL edit it removes runs of `run_length` steps. Returns whether the case got simpler. */
static bool try_everywhere(struct shrinker *shrinker, case_edit *edit, size_t run_length)
{
    bool simplified = false;
    for (size_t index = 0; !shrinker->stopped;) {
        struct test_case candidate = case_copy(shrinker->best);
        if (!(edit ? edit(&candidate, index) : edit_remove_run(&candidate, run_length, index))) {
            case_free(&candidate);
            break;
        }
        /* After a success the next place has moved up to the same index. */
        if (adopt_if_reproduced(shrinker, &candidate))
            simplified = true;
        else
            index++;
    }
    return simplified;
}

static void remove_runs(struct shrinker *shrinker)
{
    for (size_t length = shrinker->best->steps.count; length > 1;) {
        length = (smaller(length, shrinker->best->steps.count) + 1) / 2;
        try_everywhere(shrinker, NULL, length);
    }
}

bool shrink_case(struct test_case *test_case, trial_function *trial, void *context)
{
    static case_edit *const edits[] = {
        edit_remove_step,     edit_unwrap_block,   edit_remove_setting,
        edit_remove_argument, edit_simplify_value,
    };
    struct shrinker shrinker = {.best = test_case, .trial = trial, .context = context};
    /* Whole programs go first, and then runs of the steps of those that are left. */
    remove_runs(&shrinker);
    if (try_everywhere(&shrinker, edit_unwrap_program, 0))
        remove_runs(&shrinker);

    /* Goes round the edits until each has been tried since the last that helped. */
    size_t fruitless = 0;
    for (size_t turn = 0; fruitless < COUNT_OF(edits) && !shrinker.stopped; turn++)
        fruitless = try_everywhere(&shrinker, edits[turn % COUNT_OF(edits)], 0) ? 1 : fruitless + 1;
    return !shrinker.stopped;
}
