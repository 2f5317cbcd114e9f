/* SPDX-License-Identifier: MIT */
#include "common/size.h"
#include "driver/case/resolve.h"
#include "tests/driver/case/support_case.h"
#include "tests/driver/model/support_gpus.h"
#include "tests/temporary_folder.h"

static struct case_target target_of(const struct gpu_geometry *gpu, const char *release)
{
    return (struct case_target){
        .geometry = gpu, .policy = policy_of(release), .gpu_count = 1, .has_events = true};
}

static bool try_resolve(const char *body, const struct gpu_geometry *gpu, const char *release,
                        struct plan *plan, struct error *error)
{
    char *text = text_format("about: x\n%s\n", body);
    struct test_case test_case = case_from_text(text);
    const struct case_target target = target_of(gpu, release);
    const bool resolved = case_resolve(&test_case, &target, plan, error);
    case_free(&test_case);
    free(text);
    return resolved;
}

static struct plan resolve(const char *body, const struct gpu_geometry *gpu, const char *release)
{
    struct plan plan;
    struct error error;
    if (!try_resolve(body, gpu, release, &plan, &error))
        fail_msg("%s", error.message);
    return plan;
}

static void sizes_follow_the_device(void **state)
{
    static const struct {
        const struct gpu_geometry *gpu;
        const char *release;
        const char *launch;
        uint64_t frame, grid, wave;
    } rows[] = {
        {&mi210, "6.3", "frame: largest-primary, grid: all-slots", 688, 3328, 64},
        {&mi210, "6.3", "frame: Smallest_Use_Once, grid: all-slots - 1, block: 256", 692, 831, 64},
        {&mi210, "6.3", "frame: largest-primary/3, grid: cus*3/2+1", 232, 157, 64},
        {&mi210, "6.3", "frame: largest-frame-1KiB, grid: engines", 130032, 8, 64},
        {&mi250x, "6.3", "frame: 16k, grid: all-slots", 16384, 3584, 64},
        {&mi300x, "6.3", "frame: largest-primary", 224, 1, 64},
        {&mi300x, "7.2", "frame: largest-primary", 39312, 1, 64},
        {&rx6800, "6.3", "frame: granule, grid: engine-minimum", 32, 16, 32},
        {&rx7900xtx, "6.3", "frame: largest-primary, grid: all-slots", 1488, 1536, 32},
        {&rx7900xtx, "6.3", "frame: largest-primary, grid: all-slots, wave: 64", 744, 3072, 64},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        char *body = text_format("steps: [launch: {%s}]", rows[i].launch);
        struct plan plan = resolve(body, rows[i].gpu, rows[i].release);
        assert_int_equal(plan.steps[0].launch.frame, rows[i].frame);
        assert_int_equal(plan.steps[0].launch.grid[0], rows[i].grid);
        assert_int_equal(plan.steps[0].launch.wave, rows[i].wave);
        plan_free(&plan);
        free(body);
    }
}

static void a_limit_sets_the_knob_that_the_runtime_goes_by(void **state)
{
    static const char body[] =
        "limits: {use-once: 80MiB}\nsteps: [launch: {frame: largest-primary}]";
    static const char *const knobs[][2] = {{"6.3", "HSA_SCRATCH_SINGLE_LIMIT"},
                                           {"7.2", "HSA_SCRATCH_SINGLE_LIMIT_ASYNC"}};
    for (size_t i = 0; i < COUNT_OF(knobs); i++) {
        struct plan plan = resolve(body, &mi300x, knobs[i][0]);
        assert_int_equal(plan.variable_count, 1);
        assert_string_equal(plan.variables[0].name, knobs[i][1]);
        assert_string_equal(plan.variables[0].value, "83886080");
        assert_int_equal(plan.steps[0].launch.frame, 128);
        plan_free(&plan);
    }
}

static void sizes_follow_a_change_of_the_async_limit(void **state)
{
    struct plan plan = resolve("steps: [set-async-limit: 40MiB, launch: {frame: largest-primary}]",
                               &mi300x, "7.2");
    assert_int_equal(plan.steps[1].launch.frame, 64);
    plan_free(&plan);
}

static void a_case_that_does_not_apply_is_skipped_with_the_reason(void **state)
{
    static const char *const rows[][2] = {
        {"steps: [{launch: small, wave: 32}]", "wave32"},
        {"steps: [set-async-limit: 0]", "with async reclaim"},
        {"steps: [create-stream: {stream: a, cus: 105}]", "105 CUs"},
        {"needs: {target: gfx1030}\nsteps: [sync]", "gfx1030"},
        {"needs: {gpus: 2}\nsteps: [sync]", "2 GPUs"},
        {"needs: {max-vram: 1GiB}\nsteps: [sync]", "of VRAM or less"},
        {"needs: {events: false}\nsteps: [sync]", "without scratch events"},
        {"sim: {inject: fail-queue}\nsteps: [sync]", "only the simulator"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct plan plan = resolve(rows[i][0], &mi210, "6.3");
        assert_contains(plan.skip_reason, rows[i][1]);
        assert_int_equal(plan.step_count, 0);
        plan_free(&plan);
    }
}

static void a_size_that_does_not_work_out_is_an_error(void **state)
{
    static const char *const rows[][2] = {
        {"launch: {frame: granule-32}", "t.yaml:2: frame: 'granule-32' is negative or too large"},
        {"copy: pool*18446744073709551615", "too large"},
        {"launch: {frame: 4, grid: engines/9}", "which is 0 on this GPU"},
        {"launch: {frame: 4, grid: [all-slots, all-slots]}", "more work-items"},
        {"launch: {kernel: recursion, depth: 2}", "takes a stack limit of 1536 bytes, not 1024"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        char *body = text_format("steps: [%s]", rows[i][0]);
        struct plan plan;
        struct error error;
        assert_false(try_resolve(body, &mi210, "6.3", &plan, &error));
        assert_contains(error.message, rows[i][1]);
        plan_free(&plan);
        free(body);
    }
}

static void only_touched_pages_are_predicted_to_be_resident(void **state)
{
    struct plan all = resolve("steps: [{launch: large, grid: 1000}]", &mi210, "6.3");
    struct plan edges =
        resolve("steps: [{launch: large, grid: 1000, touch: edges}]", &mi210, "6.3");
    assert_true(all.resident_bytes >= 1024000000 && all.resident_bytes <= 1300 * MIB);
    assert_true(edges.resident_bytes >= 200 * MIB && edges.resident_bytes <= 250 * MIB);
    plan_free(&all);
    plan_free(&edges);
}

static void assert_same_steps(const struct plan_step *left, const struct plan_step *right,
                              size_t count)
{
    const size_t start = offsetof(struct plan_step, number);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(left[i].action, right[i].action);
        assert_memory_equal(&left[i].number, &right[i].number,
                            offsetof(struct plan_step, steps) - start);
        assert_int_equal(left[i].step_count, right[i].step_count);
        assert_same_steps(left[i].steps, right[i].steps, left[i].step_count);
    }
}

static void assert_survives_saving(const struct plan *plan)
{
    struct plan loaded;
    struct error error;
    if (!plan_save(plan, "plan.json", &error) || !plan_load("plan.json", &loaded, &error))
        fail_msg("%s: %s", plan->name, error.message);
    assert_int_equal(loaded.processes, plan->processes);
    assert_int_equal(loaded.step_count, plan->step_count);
    assert_same_steps(plan->steps, loaded.steps, plan->step_count);
    plan_free(&loaded);
}

static void assert_suits(const struct test_case *test_case, struct case_target target)
{
    struct plan plan;
    struct error error;
    target.gpu_count = 2;
    target.simulated = true;
    if (!case_resolve(test_case, &target, &plan, &error))
        fail_msg("%s", error.message);
    if (test_case->tier <= TIER_STANDARD && plan.resident_bytes > 2 * GIB)
        fail_msg("%s takes %s", test_case->name, size_format(plan.resident_bytes).text);
    if (!plan.skip_reason && target.geometry == &mi300x)
        assert_survives_saving(&plan);
    plan_free(&plan);
}

static void the_catalogue_resolves_everywhere_within_its_memory(void **state)
{
    static const struct gpu_geometry *const gpus[] = {&radeon_vii, &mi210,  &mi250x,   &mi300x,
                                                      &mi350x,     &rx6800, &rx7900xtx};
    static const char *const folder = SOURCE_ROOT "/cases";
    struct case_list cases = {0};
    struct error error;
    assert_true(catalogue_select(&folder, 1, TIER_FULL, &cases, &error));
    for (size_t i = 0; i < cases.count; i++) {
        for (size_t gpu = 0; gpu < COUNT_OF(gpus); gpu++) {
            assert_suits(&cases.items[i], target_of(gpus[gpu], "6.3"));
            assert_suits(&cases.items[i], target_of(gpus[gpu], "7.2"));
        }
    }
    case_list_free(&cases);
}

static void what_only_rocm_has_is_skipped_under_cuda(void **state)
{
    static const char *const bodies[] = {
        "steps: [cycle-queue]",
        "steps: [preempt]",
        "steps: [overallocate]",
        "steps: [create-stream: {stream: a, cus: 2}]",
        "steps: [create-stream: {stream: a, frame: 0}]",
        "steps: [launch: vector-spill-O3]",
        "steps: [{launch: small, expect: refused}]",
        "steps: [{measure: {max-queues: 1}, steps: [sync]}]",
        "steps: [sync]\nlimits: {addresses: 3GiB}",
    };
    struct case_target target = target_of(&mi210, "6.3");
    for (size_t i = 0; i < 2 * COUNT_OF(bodies); i++) {
        char *text = text_format("about: x\n%s\n", bodies[i / 2]);
        struct test_case test_case = case_from_text(text);
        struct plan plan;
        struct error error;
        target.is_cuda = i % 2;
        assert_true(case_resolve(&test_case, &target, &plan, &error));
        assert_int_equal(plan.skip_reason != NULL, target.is_cuda);
        plan_free(&plan);
        case_free(&test_case);
        free(text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_follow_the_device),
        cmocka_unit_test(what_only_rocm_has_is_skipped_under_cuda),
        cmocka_unit_test(a_limit_sets_the_knob_that_the_runtime_goes_by),
        cmocka_unit_test(sizes_follow_a_change_of_the_async_limit),
        cmocka_unit_test(a_case_that_does_not_apply_is_skipped_with_the_reason),
        cmocka_unit_test(a_size_that_does_not_work_out_is_an_error),
        cmocka_unit_test(only_touched_pages_are_predicted_to_be_resident),
        unit_test_in_folder(the_catalogue_resolves_everywhere_within_its_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
