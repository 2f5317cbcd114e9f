/* SPDX-License-Identifier: MIT */
#include "common/random.h"
#include "driver/gpu/kernel.h"
#include "tests/unit.h"
#include "worker/pattern.h"

enum {
    LANES = 100,
    WORDS = 175,
    STAMP = 77,
};

/* Adds the words up one by one, as a lane does, from nothing but the kernel's arguments. */
static struct lane_report honest_report(const struct pattern *pattern, uint32_t lane)
{
    struct kernel_arguments arguments;
    pattern_set_arguments(pattern, &arguments);
    struct lane_report report = {.stamp = STAMP, .runs = 1, .overlap = lane + 1};
    uint32_t value = arguments.first_value + lane * arguments.lane_step;
    for (uint32_t i = 0; i < arguments.head + arguments.tail; i++, value += ABI_PATTERN_STEP)
        report.sum += value;
    return report;
}

static void report_honestly(const struct pattern *pattern, struct lane_report *reports)
{
    for (uint32_t lane = 0; lane < pattern->lanes; lane++)
        reports[lane] = honest_report(pattern, lane);
}

static void the_closed_form_equals_the_sum(void **state)
{
    const uint32_t sizes[] = {0, 1, 2, 32, 33, 175, 4000, 524286};
    uint64_t random = 1;
    for (size_t i = 0; i < 2 * sizeof sizes / sizeof *sizes; i++) {
        struct pattern pattern = pattern_make(random_next(&random), 1 << 20, sizes[i / 2], i % 2);
        uint32_t lane = random_below(&random, pattern.lanes);
        assert_int_equal(pattern_sum(&pattern, lane), honest_report(&pattern, lane).sum);
    }
}

static void a_value_names_its_lane_and_word_across_the_wrap(void **state)
{
    struct pattern pattern = pattern_make(UINT32_MAX - 1000, LANES, WORDS, false);
    for (uint32_t lane = 0; lane < LANES; lane++) {
        for (uint32_t word = 0; word < WORDS; word++) {
            struct word_place place;
            assert_true(pattern_locate(&pattern, pattern_value(&pattern, lane, word), &place));
            assert_int_equal(place.lane, lane);
            assert_int_equal(place.word, word);
        }
    }
}

static void consecutive_launches_share_no_value(void **state)
{
    struct pattern first = pattern_make(5, LANES, WORDS, false);
    struct pattern second = pattern_make(pattern_next_serial(&first), LANES, WORDS, false);
    struct word_place place;
    assert_false(pattern_locate(&first, pattern_value(&second, 0, 0), &place));
    assert_false(pattern_locate(&second, pattern_value(&first, LANES - 1, WORDS - 1), &place));
}

static void edges_are_the_first_and_last_words(void **state)
{
    struct pattern pattern = pattern_make(0, LANES, WORDS, true);
    assert_int_equal(pattern_word(&pattern, KERNEL_EDGE_WORDS - 1), KERNEL_EDGE_WORDS - 1);
    assert_int_equal(pattern_word(&pattern, KERNEL_EDGE_WORDS), WORDS - KERNEL_EDGE_WORDS);
    assert_int_equal(pattern_word(&pattern, 2 * KERNEL_EDGE_WORDS - 1), WORDS - 1);

    struct pattern short_frame = pattern_make(0, LANES, KERNEL_EDGE_WORDS + 1, true);
    assert_int_equal(short_frame.head, KERNEL_EDGE_WORDS + 1);
    assert_int_equal(short_frame.tail, 0);
}

static void honest_reports_pass(void **state)
{
    struct pattern pattern = pattern_make(9, LANES, WORDS, false);
    struct lane_report reports[LANES + 1] = {0};
    report_honestly(&pattern, reports);
    struct lane_tally tally = pattern_check(&pattern, reports, STAMP, 1);
    assert_int_equal(tally.bad.count + tally.missing.count + tally.repeated.count, 0);
    assert_int_equal(tally.words_checked, LANES * WORDS);
    assert_int_equal(tally.overlap, LANES);
    /* The same reports do not vouch for a second run. */
    assert_int_equal(pattern_check(&pattern, reports, STAMP, 2).missing.count, LANES);
}

static void each_kind_of_wrong_report_is_counted(void **state)
{
    struct pattern pattern = pattern_make(9, LANES, WORDS, false);
    struct lane_report reports[LANES + 1] = {0};
    report_honestly(&pattern, reports);
    reports[10] = reports[11]; /* claims to be fine, with another lane's sum */
    reports[20].mismatched = 1;
    reports[30].stamp++;
    reports[40].runs++;

    struct lane_tally tally = pattern_check(&pattern, reports, STAMP, 1);
    assert_int_equal(tally.bad.count, 2);
    assert_int_equal(tally.bad.first, 10);
    assert_int_equal(tally.missing.count, 1);
    assert_int_equal(tally.missing.first, 30);
    assert_int_equal(tally.repeated.count, 1);
    assert_int_equal(tally.repeated.first, 40);
    assert_int_equal(tally.words_checked, (LANES - 1) * WORDS);
}

static void a_lane_too_many_shows_though_every_report_is_right(void **state)
{
    struct pattern pattern = pattern_make(9, LANES, WORDS, false);
    struct {
        struct lane_report reports[LANES];
        struct round_marks rounds;
    } buffer = {.rounds.marks = {{STAMP, 1}, {STAMP - 1, 2}}};
    assert_int_equal(pattern_report_bytes(&pattern), sizeof buffer);
    report_honestly(&pattern, buffer.reports);
    assert_int_equal(pattern_check(&pattern, buffer.reports, STAMP, 1).repeated.count, 0);
    buffer.rounds.marks[1].stamp = STAMP;
    assert_int_equal(pattern_check(&pattern, buffer.reports, STAMP, 1).repeated.count, 1);
}

static void only_a_run_of_the_pattern_has_an_owner(void **state)
{
    struct pattern pattern = pattern_make(9, LANES, WORDS, false);
    struct lane_mismatch overwritten = {.bad_words = 2,
                                        .first_value = pattern_value(&pattern, 7, 3),
                                        .second_value = pattern_value(&pattern, 7, 4)};
    struct lane_mismatch zeroed = {.bad_words = 2};
    struct lane_mismatch flipped = {.bad_words = 1,
                                    .first_value = pattern_value(&pattern, 0, 0) ^ 4};
    assert_true(pattern_has_stray_data(&pattern, 0, &overwritten));
    assert_false(pattern_has_stray_data(&pattern, 0, &zeroed));
    assert_false(pattern_has_stray_data(&pattern, 0, &flipped));
}

static struct launch_summary honest_summary(const struct pattern *pattern)
{
    struct kernel_arguments arguments;
    pattern_set_arguments(pattern, &arguments);
    struct launch_summary summary = {.counted = STAMP};
    for (uint32_t lane = 0; lane < pattern->lanes; lane++) {
        const struct lane_report report = honest_report(pattern, lane);
        assert_int_equal(report.sum, arguments.first_sum + lane * arguments.sum_step);
        assert_true(lane >> arguments.sample_shift < ABI_SAMPLED_LANES);
        if ((lane ^ STAMP) % (1U << arguments.sample_shift) == 0)
            summary.sample[lane >> arguments.sample_shift] = report;
    }
    return summary;
}

static void a_summary_passes_only_if_the_device_and_its_sample_agree(void **state)
{
    const uint32_t grids[] = {1, 63, 64, 65, 129, 5000};
    for (size_t i = 0; i < sizeof grids / sizeof *grids; i++) {
        const struct pattern pattern = pattern_make(5, grids[i], WORDS, false);
        const struct launch_summary honest = honest_summary(&pattern);
        struct lane_tally tally;
        assert_true(pattern_check_summary(&pattern, &honest, STAMP, &tally));
        assert_int_equal(tally.words_checked, grids[i] * WORDS);

        struct launch_summary wrong[] = {honest, honest, honest, honest};
        wrong[0].counted = 0;
        wrong[1].doubted = STAMP;
        wrong[2].sample[0].sum++;
        wrong[3].sample[0].stamp--;
        for (size_t k = 0; k < sizeof wrong / sizeof *wrong; k++)
            assert_false(pattern_check_summary(&pattern, &wrong[k], STAMP, &tally));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_closed_form_equals_the_sum),
        cmocka_unit_test(a_value_names_its_lane_and_word_across_the_wrap),
        cmocka_unit_test(consecutive_launches_share_no_value),
        cmocka_unit_test(edges_are_the_first_and_last_words),
        cmocka_unit_test(honest_reports_pass),
        cmocka_unit_test(each_kind_of_wrong_report_is_counted),
        cmocka_unit_test(a_lane_too_many_shows_though_every_report_is_right),
        cmocka_unit_test(only_a_run_of_the_pattern_has_an_owner),
        cmocka_unit_test(a_summary_passes_only_if_the_device_and_its_sample_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
