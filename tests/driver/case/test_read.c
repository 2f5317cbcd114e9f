/* SPDX-License-Identifier: MIT */
#include <stdlib.h>

#include "driver/base/file.h"
#include "driver/base/memory.h"
#include "driver/case/environment.h"
#include "driver/case/language.h"
#include "tests/driver/case/support_case.h"
#include "tests/unit.h"

#define FIXTURE SOURCE_ROOT "/tests/fixtures/format-1/case.yaml"
#define ONE_STEP "\nsteps: [sync]"

struct mistake {
    const char *text;
    const char *message;
};

/* Each text follows `start`. */
static void assert_refused(const char *start, const struct mistake *mistakes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char *text = text_format("%s%s\n", start, mistakes[i].text);
        struct case_list cases = {0};
        struct error error;
        if (case_parse("t.yaml", "t", text, strlen(text), &cases, &error))
            fail_msg("accepted:\n%s", text);
        assert_contains(error.message, mistakes[i].message);
        assert_int_equal(cases.count, 0);
        case_list_free(&cases);
        free(text);
    }
}

static void a_wrong_step_gets_its_line_and_cause(void **state)
{
    static const struct mistake mistakes[] = {
        {"- lanch: small", "t.yaml:3: the action 'lanch' is unknown; did you mean 'launch'?"},
        {"- launch:\n    kernel: small\n    gird: 2", "t.yaml:5: the key 'gird' is unknown; did"},
        {"- launch: smal", "did you mean 'small'?"},
        {"- launch: {frame: 64, grid: all-slot}", "did you mean 'all-slots'?"},
        {"- launch: {frame: all-slots}", "frame: 'all-slots' is unknown; expected granule"},
        {"- launch: {frame: granule/0}", "divides by zero"},
        {"- launch: {frame: granule+4*2}", "is not of the form granule*N/N+N-N"},
        {"- launch: {frame: 16KB}", "could mean powers of 1000 or of 1024"},
        {"- launch: {frame: 6}", "not a multiple of 4"},
        {"- launch: {frame: 17MiB}", "outside the limits of 0 to 16777216"},
        {"- launch: {frame: 99999999999999999999}", "is too large"},
        {"- launch: {frame: 64, kernel: small}", "either 'kernel' or 'frame'"},
        {"- launch: {grid: 2}", "either 'kernel' or 'frame'"},
        {"- launch: {frame: 64, wave: 48}", "a wave has 32 or 64 lanes"},
        {"- launch: {frame: 64, block: [32, 33]}", "more work-items than the limit of 1024"},
        {"- launch: {frame: 4, grid: [268435456, 268435456, 268435456]}", "grid: more work-items"},
        {"- launch: {frame: 64, grid: [1, 1, 1, 1]}", "only 3 axes"},
        {"- launch: small\n  grid: 1,024", "t.yaml:4: grid: '1,024' could be one number or"},
        {"- {launch: {frame: 64, grid: 2}, grid: 3}", "'grid' is given twice"},
        {"- {launch: small, expect: use-one}", "did you mean 'use-once'?"},
        {"- {launch: small, depth: 2}", "only the recursion kernel has a 'depth'"},
        {"- launch: small\n  sync:", "t.yaml:4: 'sync' is a step of its own"},
        {"- {copy: 1, steps: [sync]}", "'copy' takes no 'steps'"},
        {"- {launch: small, wait: no, steps: [join]}", "takes no 'wait'"},
        {"- {launch: small, hold-ms: 1, hold-from: reclaim}", "'hold-from' goes with"},
        {"- {launch: small, hold-from: request, steps: [join]}", "'hold-from' goes with"},
        {"- join: now", "'join' takes no value"},
        {"- allocate: p", "'bytes' is missing"},
        {"- repeat: 2", "'repeat' takes a list of 'steps'"},
        {"- repeat: {steps: [sync]}", "takes 'times' or 'seconds'"},
    };
    assert_refused("about: x\nsteps:\n", mistakes, COUNT_OF(mistakes));
}

static void steps_that_the_worker_could_not_do_are_refused(void **state)
{
    static const struct mistake mistakes[] = {
        {"[create-stream: first, sync: frist]", "no stream 'frist' at this step; did you mean"},
        {"[free: p]", "no buffer 'p'"},
        {"[replay: g]", "no graph 'g'"},
        {"[destroy-stream: default]", "cannot be destroyed"},
        {"[create-stream: {stream: a, peer: true}]", "needs: {gpus: 2}"},
        {"[{repeat: 2, steps: [create-stream: a]}]", "second round of the repeat, the stream 'a'"},
        {"[{repeat: 2, steps: [{spawn: 1, steps: [sync]}]}]", "has to join the threads"},
        {"[{spawn: 1, steps: [create-stream: a]}]", "a spawned thread cannot 'create-stream'"},
        {"[{spawn: 1, steps: [{launch: small, stream: a}]}, destroy-stream: a]", "join first"},
        {"[{spawn: 64, steps: [sync]}, {spawn: 1, steps: [sync]}]", "more threads than"},
        {"[{launch: small, steps: [sync]}]", "'sync' can wait for the launch that is held"},
        {"[{launch: small, steps: [{repeat: 2, steps: [launch: small]}]}]", "'launch' can wait"},
        {"[{spawn: 2, steps: [await: turn]}]", "only a process can"},
        {"[await: turn, await: others]\nprocesses: 2", "have taken turns"},
        {"[await: others]", "no others to await"},
        {"[{spawn: 2, steps: [{repeat: {seconds: 1}, steps: [await: others]}]}]", "fewer rounds"},
        {"[{capture: g, steps: [{launch: small, steps: [launch: small]}]}]",
         "in a capture takes no"},
        {"[{capture: g, steps: [sync]}]", "holds only launches"},
        {"[{capture: g, steps: [{launch: small, wait: no}]}]", "'wait' has no meaning"},
        {"[launch: {frame: 4, last-block: 3}]", "takes a stream that was created with a 'frame'"},
        {"[launch: {frame: 4, last-block: 65}]", "more work-items than a whole block"},
        {"[create-stream: {stream: a, frame: 0, cus: 2}]", "either 'cus' or 'frame'"},
        {"[create-stream: {stream: a, frame: 0}, launch: {frame: 4, stream: a, cooperative: true}]",
         "is a bare queue"},
        {"[{repeat: 1, steps: [{repeat: 1, steps: [{repeat: 1, steps: [{repeat: 1, steps: "
         "[{repeat: 1, steps: [sync]}]}]}]}]}]",
         "nested deeper than the limit of 4"},
    };
    assert_refused("about: x\nsteps: ", mistakes, COUNT_OF(mistakes));
}

static void a_wrong_heading_gets_its_line_and_cause(void **state)
{
    static const struct mistake mistakes[] = {
        {"tier: quik" ONE_STEP, "t.yaml:2: tier: 'quik' is unknown; did you mean 'quick'?"},
        {"format: 2\nnovelty: 1" ONE_STEP, "format 2 is unknown"},
        {"processes: 0" ONE_STEP, "outside the limits of 1 to 8"},
        {"needs: {target: mi210}" ONE_STEP, "not a target such as gfx90a"},
        {"sim: {inject: flip-bit}" ONE_STEP, "expected lag-read-index"},
        {"limits: {use-once: 1MiB}\nenv: {HSA_SCRATCH_SINGLE_LIMIT: 1}" ONE_STEP, "the same thing"},
        {"matrix: {n: [1]}" ONE_STEP, "nothing uses '$n'"},
        {"matrix: {size: [1]}\nsteps: [copy: $sise]", "t.yaml:3: '$sise' is not a variable"},
        {"matrix: {n: [1k, 1K]}\nsteps: [copy: $n]", "listed twice"},
        {"matrix: {a: &v [1, 2, 3, 4, 5, 6], b: *v, c: *v, d: *v}" ONE_STEP, "1 to 1000 cells"},
        {"steps: []", "the list is empty"},
        {"", "'steps' is missing"},
    };
    assert_refused("about: x\n", mistakes, COUNT_OF(mistakes));
}

static void no_variable_can_load_code_or_name_a_file(void **state)
{
    static const struct mistake mistakes[] = {
        {"LD_PRELOAD: evil.so", "t.yaml:4: a case may not set LD_PRELOAD"},
        {"ld_audit: evil.so", "may not set LD_AUDIT"},
        {"HSA_TOOLS_LIB: evil.so", "may not set"},
        {"AMD_LOG_LEVEL_FILE: out", "may not set"},
        {"SCRATCHCHECK_RECORD: 1", "may not set"},
        {"HSA_SCRATCH_PLUGIN: evil.so", "may not set"},
        {"HSA_SCRATCH=1 LD_PRELOAD: 1", "may not set"},
        {"HSA_CU_MASK: /etc/passwd", "not a plain setting"},
    };
    assert_refused("about: x\nsteps: [sync]\nenv:\n  ", mistakes, COUNT_OF(mistakes));
}

static void a_setting_that_the_runtime_would_misread_is_warned_about(void **state)
{
    struct error warning;
    assert_true(environment_misleads("HSA_SCRATCH_SINGLE_LIMIT", "64MiB", &warning));
    assert_contains(warning.message, "reads HSA_SCRATCH_SINGLE_LIMIT=64MiB as 64:");
    assert_true(environment_misleads("HSA_NO_SCRATCH_RECLAIM", "true", &warning));
    assert_true(environment_misleads("HSA_NO_SCRATCH_RECLAM", "1", &warning));
    assert_contains(warning.message, "did you mean 'HSA_NO_SCRATCH_RECLAIM'?");
    assert_false(environment_misleads("HSA_SCRATCH_SINGLE_LIMIT", "67108864", &warning));
}

static void a_matrix_gives_a_named_case_for_each_cell(void **state)
{
    static const char text[] = "about: x\nmatrix: {Grid: [cus*2, cus/2], n: [4, 8]}\n"
                               "steps: [{launch: small, grid: $grid-$n}]";
    struct case_list cases = {0};
    struct error error;
    assert_true(case_parse("t.yaml", "t", text, strlen(text), &cases, &error));
    assert_int_equal(cases.count, 4);
    assert_string_equal(cases.items[1].name, "t@grid=cusx2@n=8");
    assert_string_equal(cases.items[2].name, "t@grid=cus_2@n=4");
    assert_string_equal(arguments_get(&cases.items[2].steps.items[0].arguments, "grid"), "cus/2-4");
    case_list_free(&cases);
}

static void filling_memory_or_expecting_a_refusal_is_disruptive(void **state)
{
    static const char *const steps[] = {"launch: small", "overallocate", "fill-memory: {leave: 0}",
                                        "{launch: small, expect: [uso, refused]}"};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        char *text = text_format("about: x\nsteps: [%s]", steps[i]);
        struct test_case test_case = case_from_text(text);
        assert_int_equal(test_case.disruptive, i > 0);
        case_free(&test_case);
        free(text);
    }
}

static void the_format_1_case_loads_and_is_written_back_whole(void **state)
{
    struct case_list cases = {0};
    struct error error;
    if (!case_read(FIXTURE, "fixture", &cases, &error))
        fail_msg("%s", error.message);
    assert_int_equal(cases.count, 2);

    char *written = case_to_text(&cases.items[0]);
    struct test_case reread = case_from_text(written);
    char *rewritten = case_to_text(&reread);
    char *overrides = case_sim_overrides(&reread);
    assert_string_equal(written, rewritten);
    assert_int_equal(steps_total(&reread.steps), steps_total(&cases.items[0].steps));
    assert_string_equal(overrides, ":fw_version=1000:vram_bytes=8589934592:bar=small");
    assert_string_equal(case_sim_fault(&reread), "fail-alloc");
    assert_true(reread.poison_heap);
    assert_int_equal(reread.processes, 2);
    assert_int_equal(reread.timeout_seconds, 90);
    free(overrides);
    free(rewritten);
    free(written);
    case_free(&reread);
    case_list_free(&cases);
}

static void assert_documented(const char *page, const char *name)
{
    char *quoted = text_format("`%s`", name);
    if (!strstr(page, quoted))
        fail_msg("docs/cases.md does not mention %s", quoted);
    free(quoted);
}

static void assert_keys_documented(const char *page, const struct key *keys)
{
    for (const struct key *key = keys; key && key->name; key++)
        assert_documented(page, key->name);
}

static void the_manual_names_every_action_key_and_anchor(void **state)
{
    struct error error;
    size_t length = 0;
    char *page = file_read(SOURCE_ROOT "/docs/cases.md", MIB, &length, &error);
    assert_non_null(page);
    for (size_t i = 0; i < ACTION_COUNT; i++) {
        assert_documented(page, action_forms[i].name);
        assert_keys_documented(page, action_forms[i].keys);
    }
    for (const struct section *section = sections; section->name; section++)
        assert_keys_documented(page, section->keys);
    for (const struct anchor *anchor = anchors; anchor->name; anchor++)
        assert_documented(page, anchor->name);
    free(page);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wrong_step_gets_its_line_and_cause),
        cmocka_unit_test(steps_that_the_worker_could_not_do_are_refused),
        cmocka_unit_test(a_wrong_heading_gets_its_line_and_cause),
        cmocka_unit_test(no_variable_can_load_code_or_name_a_file),
        cmocka_unit_test(a_setting_that_the_runtime_would_misread_is_warned_about),
        cmocka_unit_test(a_matrix_gives_a_named_case_for_each_cell),
        cmocka_unit_test(filling_memory_or_expecting_a_refusal_is_disruptive),
        cmocka_unit_test(the_format_1_case_loads_and_is_written_back_whole),
        cmocka_unit_test(the_manual_names_every_action_key_and_anchor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
