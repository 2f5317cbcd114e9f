/* SPDX-License-Identifier: MIT */
#include <stdlib.h>

#include "driver/base/memory.h"
#include "driver/case/footprint.h"
#include "driver/model/arithmetic.h"
#include "driver/stress/generate.h"
#include "tests/driver/case/support_case.h"
#include "tests/driver/model/support_gpus.h"
#include "tests/unit.h"

enum {
    CASES = 16
};

static struct case_target target_of(const struct gpu_geometry *gpu, const char *release)
{
    return (struct case_target){
        .geometry = gpu, .policy = policy_of(release), .gpu_count = 1, .simulated = true};
}

static struct generator generator_for(const struct case_target *target, uint64_t seed)
{
    return (struct generator){.target = target, .random = seed, .weight = 1, .may_disrupt = true};
}

static void note_actions(const struct steps *steps, bool *seen)
{
    for (size_t i = 0; i < steps->count; i++) {
        seen[steps->items[i].action] = true;
        note_actions(&steps->items[i].body, seen);
    }
}

/* By way of its text, as a user would run it. */
static void assert_runs_on(const struct test_case *test_case, const struct case_target *target)
{
    char *text = case_to_text(test_case);
    struct test_case reread = case_from_text(text);
    struct plan plan;
    struct error error;
    if (!case_resolve(&reread, target, &plan, &error))
        fail_msg("%s", error.message);
    assert_null(plan.skip_reason);
    plan_free(&plan);
    case_free(&reread);
    free(text);
}

static void cases_are_valid_and_use_every_action_that_does_something(void **state)
{
    const struct case_target targets[] = {target_of(&mi300x, "7.2"), target_of(&rx7900xtx, "6.3")};
    bool seen[ACTION_COUNT] = {[ACTION_AWAIT] = true};
    for (size_t t = 0; t < COUNT_OF(targets); t++) {
        struct generator generator = generator_for(&targets[t], 1);
        for (int i = 0; i < CASES; i++) {
            struct test_case test_case = generate_case(&generator);
            assert_runs_on(&test_case, &targets[t]);
            note_actions(&test_case.steps, seen);
            case_free(&test_case);
        }
        struct test_case soak = generate_soak(&generator, 10);
        assert_runs_on(&soak, &targets[t]);
        case_free(&soak);
    }
    for (enum action action = 0; action < ACTION_COUNT; action++)
        if (!seen[action])
            fail_msg("no case has a '%s'", action_name(action));
}

static char *third_case(const struct case_target *target, uint64_t seed)
{
    struct generator generator = generator_for(target, seed);
    char *text = NULL;
    for (int i = 0; i < 3; i++) {
        struct test_case test_case = generate_case(&generator);
        free(text);
        text = case_to_text(&test_case);
        case_free(&test_case);
    }
    return text;
}

static void the_seed_alone_decides_whether_simulated_or_not(void **state)
{
    struct case_target target = target_of(&mi210, "6.3");
    char *simulated = third_case(&target, 7);
    target.simulated = false;
    char *on_hardware = third_case(&target, 7);
    char *other_seed = third_case(&target, 8);
    assert_string_equal(on_hardware, simulated);
    assert_string_not_equal(simulated, other_seed);
    free(on_hardware);
    free(simulated);
    free(other_seed);
}

static void nothing_is_disruptive_unless_that_is_allowed(void **state)
{
    const struct case_target target = target_of(&mi210, "6.3");
    struct generator generator = generator_for(&target, 1);
    generator.may_disrupt = false;
    for (int i = 0; i < CASES; i++) {
        struct test_case test_case = generate_case(&generator);
        assert_false(test_case.disruptive);
        case_free(&test_case);
    }
}

/* The shrinker counts on it. */
static void any_program_of_a_stream_can_be_left_out(void **state)
{
    const struct case_target target = target_of(&mi300x, "7.2");
    struct generator generator = generator_for(&target, 3);
    struct test_case stream = generate_case(&generator);
    assert_true(stream.steps.count > 10);
    for (size_t i = 0; i < stream.steps.count; i++) {
        struct test_case rest = case_copy(&stream);
        steps_remove(&rest.steps, i);
        assert_runs_on(&rest, &target);
        case_free(&rest);
    }
    case_free(&stream);
}

static void streams_grow_to_thousands_of_launches(void **state)
{
    const struct case_target target = target_of(&mi210, "6.3");
    struct generator generator = generator_for(&target, 1);
    uint64_t longest = 0;
    for (int i = 0; i < CASES; i++) {
        const uint64_t before = generator.launches;
        struct test_case test_case = generate_case(&generator);
        longest = larger(longest, generator.launches - before);
        case_free(&test_case);
    }
    assert_true(longest > 10000);
}

static void assert_suits_cuda(const struct plan *plan, const struct plan_step *steps, size_t count,
                              bool *has_graph)
{
    for (const struct plan_step *step = steps; step < steps + count; step++) {
        *has_graph =
            step->action == ACTION_CAPTURE || (*has_graph && step->action != ACTION_MEASURE);
        assert_false(*has_graph && step->action == ACTION_SET_STACK_LIMIT);
        if (step->action == ACTION_LAUNCH) {
            const struct dispatch_shape shape = launch_shape(&step->launch);
            assert_true(sizing_demand(&plan->rules, &shape).retained_bytes <=
                        plan->rules.gpu.vram_bytes / 8);
        }
        assert_suits_cuda(plan, step->steps, step->step_count, has_graph);
    }
}

static void cuda_gets_no_frame_that_fills_it_and_no_new_stack_under_a_graph(void **state)
{
    struct case_target target = target_of(&rx7900xtx, "6.3");
    target.is_cuda = true;
    struct generator generator = generator_for(&target, 2);
    for (int i = 0; i < 2 * CASES; i++) {
        struct test_case test_case = generate_case(&generator);
        struct plan plan;
        struct error error;
        assert_true(case_resolve(&test_case, &target, &plan, &error));
        assert_suits_cuda(&plan, plan.steps, plan.step_count, &(bool){false});
        plan_free(&plan);
        case_free(&test_case);
    }
}

/* How many generated launches bind primary scratch, if each way to has come up `count` times. */
static uint64_t primary_launches_after(uint64_t count)
{
    const struct case_target target = target_of(&mi210, "6.3");
    struct generator generator = generator_for(&target, 1);
    for (size_t before = 0; before < PATH_COUNT; before++)
        for (size_t company = 0; company < COMPANY_COUNT; company++)
            generator.coverage.launches[before][PATH_PRIMARY][company][DISTURBANCE_NONE] = count;
    for (int i = 0; i < CASES / 2; i++) {
        struct test_case test_case = generate_case(&generator);
        case_free(&test_case);
    }
    const struct coverage_totals totals = coverage_total(&generator.coverage);
    uint64_t launches = 0;
    for (size_t before = 0; before < PATH_COUNT; before++)
        launches += totals.transitions[before][PATH_PRIMARY] - count * COMPANY_COUNT;
    return launches;
}

static void what_is_well_covered_is_steered_away_from(void **state)
{
    assert_true(primary_launches_after(1000) * 4 < primary_launches_after(0) * 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cases_are_valid_and_use_every_action_that_does_something),
        cmocka_unit_test(the_seed_alone_decides_whether_simulated_or_not),
        cmocka_unit_test(nothing_is_disruptive_unless_that_is_allowed),
        cmocka_unit_test(any_program_of_a_stream_can_be_left_out),
        cmocka_unit_test(streams_grow_to_thousands_of_launches),
        cmocka_unit_test(cuda_gets_no_frame_that_fills_it_and_no_new_stack_under_a_graph),
        cmocka_unit_test(what_is_well_covered_is_steered_away_from),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
