/* SPDX-License-Identifier: MIT */
#include "driver/stress/shrink.h"

#include "driver/base/memory.h"
#include "driver/stress/edit.h"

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

bool shrink_case(struct test_case *test_case, trial_function *trial, void *context)
{
    static case_edit *const edits[] = {
        edit_remove_step,     edit_unwrap_block,   edit_remove_setting,
        edit_remove_argument, edit_simplify_value,
    };
    struct shrinker shrinker = {.best = test_case, .trial = trial, .context = context};
    for (size_t length = test_case->steps.count / 2; length > 1; length /= 2)
        try_everywhere(&shrinker, NULL, length);

    /* Goes round the edits until each has been tried since the last that helped. */
    size_t fruitless = 0;
    for (size_t turn = 0; fruitless < COUNT_OF(edits) && !shrinker.stopped; turn++)
        fruitless = try_everywhere(&shrinker, edits[turn % COUNT_OF(edits)], 0) ? 1 : fruitless + 1;
    return !shrinker.stopped;
}
