/* SPDX-License-Identifier: MIT */
#include "worker/pattern.h"

#include <stddef.h>
#include <string.h>

#include "driver/gpu/kernel.h"

/* Reports arrive in no cache, and a CPU's own prefetcher stops at the end of each page. */
#define PREFETCH_LANES 256

static uint32_t touched_words(const struct pattern *pattern)
{
    return pattern->head + pattern->tail;
}

/* Odd, so that no two lanes agree on a word even when the serial numbers wrap. */
static uint32_t serials_per_lane(const struct pattern *pattern)
{
    return touched_words(pattern) | 1;
}

struct pattern pattern_make(uint32_t first_serial, uint32_t lanes, uint32_t words, bool edges_only)
{
    struct pattern pattern = {first_serial, lanes, words, .head = words};
    if (edges_only && words > 2 * KERNEL_EDGE_WORDS)
        pattern.head = pattern.tail = KERNEL_EDGE_WORDS;
    return pattern;
}

uint32_t pattern_next_serial(const struct pattern *pattern)
{
    return pattern->first_serial + pattern->lanes * serials_per_lane(pattern);
}

static uint32_t sample_shift(const struct pattern *pattern)
{
    uint32_t shift = 0;
    while ((pattern->lanes - 1) >> shift >= ABI_SAMPLED_LANES)
        shift++;
    return shift;
}

void pattern_set_arguments(const struct pattern *pattern, struct kernel_arguments *arguments)
{
    arguments->lanes = pattern->lanes;
    arguments->words = pattern->words;
    arguments->head = pattern->head;
    arguments->tail = pattern->tail;
    arguments->first_value = pattern_value(pattern, 0, 0);
    arguments->lane_step = serials_per_lane(pattern) * ABI_PATTERN_STEP;
    arguments->first_sum = pattern_sum(pattern, 0);
    arguments->sum_step = pattern_sum(pattern, 1) - arguments->first_sum;
    arguments->sample_shift = sample_shift(pattern);
}

uint32_t pattern_value(const struct pattern *pattern, uint32_t lane, uint32_t ordinal)
{
    return (pattern->first_serial + lane * serials_per_lane(pattern) + ordinal) * ABI_PATTERN_STEP;
}

uint32_t pattern_sum(const struct pattern *pattern, uint32_t lane)
{
    uint32_t count = touched_words(pattern);
    uint32_t steps = (uint32_t)((uint64_t)count * (count - 1) / 2);
    return count * pattern_value(pattern, lane, 0) + steps * ABI_PATTERN_STEP;
}

uint32_t pattern_word(const struct pattern *pattern, uint32_t ordinal)
{
    return ordinal < pattern->head ? ordinal : pattern->words - touched_words(pattern) + ordinal;
}

bool pattern_locate(const struct pattern *pattern, uint32_t value, struct word_place *place)
{
    uint32_t offset = value * ABI_PATTERN_STEP_INVERSE - pattern->first_serial;
    uint32_t lane = offset / serials_per_lane(pattern),
             ordinal = offset % serials_per_lane(pattern);
    if (lane >= pattern->lanes || ordinal >= touched_words(pattern))
        return false;
    *place = (struct word_place){lane, pattern_word(pattern, ordinal)};
    return true;
}

/* A large launch uses most 32-bit values, so that one alone would always have an owner. */
bool pattern_has_stray_data(const struct pattern *pattern, uint32_t lane,
                            const struct lane_mismatch *mismatch)
{
    if (mismatch->bad_words > 1)
        return mismatch->second_value == mismatch->first_value + ABI_PATTERN_STEP;
    uint32_t expected = pattern_value(pattern, lane, mismatch->first_ordinal);
    return __builtin_popcount(mismatch->first_value ^ expected) > 1;
}

static void count_lane(struct lane_count *lanes, uint32_t lane)
{
    if (lanes->count++ == 0)
        lanes->first = lane;
}

static void tally_wrong_report(struct lane_tally *tally, uint32_t lane,
                               const struct lane_report *report, struct lane_report right)
{
    if (report->stamp != right.stamp || report->runs < right.runs) {
        count_lane(&tally->missing, lane);
        return;
    }
    if (report->runs > right.runs)
        count_lane(&tally->repeated, lane);
    if (report->mismatched || report->sum != right.sum)
        count_lane(&tally->bad, lane);
}

size_t pattern_report_bytes(const struct pattern *pattern)
{
    return pattern->lanes * sizeof(struct lane_report) + sizeof(struct round_marks);
}

static bool has_extra_round(const struct round_marks *rounds, uint32_t stamp, uint32_t runs)
{
    for (size_t i = 0; i < sizeof rounds->marks / sizeof *rounds->marks; i++)
        if (rounds->marks[i].stamp == stamp && rounds->marks[i].round > runs)
            return true;
    return false;
}

struct lane_tally pattern_check(const struct pattern *pattern, const struct lane_report *reports,
                                uint32_t stamp, uint32_t runs)
{
    struct lane_tally tally = {0};
    const struct lane_report right = {.stamp = stamp, .runs = runs};
    const uint32_t lanes = pattern->lanes;
    uint32_t sum = pattern_sum(pattern, 0), sum_step = pattern_sum(pattern, 1) - sum, overlap = 0;
    for (uint32_t lane = 0; lane < lanes; lane++, sum += sum_step) {
        const struct lane_report *report = &reports[lane];
        __builtin_prefetch(report + PREFETCH_LANES);
        /* One comparison covers the stamp, the runs and the mismatch flag. */
        if (memcmp(report, &right, offsetof(struct lane_report, sum)) != 0 || report->sum != sum) {
            tally_wrong_report(&tally, lane, report, (struct lane_report){stamp, runs, .sum = sum});
            if (report->stamp != stamp)
                continue;
        }
        overlap = report->overlap > overlap ? report->overlap : overlap;
    }
    if (!tally.repeated.count && has_extra_round((const void *)&reports[lanes], stamp, runs))
        count_lane(&tally.repeated, ABI_NO_LANE);
    tally.overlap = overlap;
    tally.words_checked = (lanes - tally.missing.count) * touched_words(pattern);
    return tally;
}

bool pattern_check_summary(const struct pattern *pattern, const struct launch_summary *summary,
                           uint32_t stamp, struct lane_tally *tally)
{
    const uint64_t stride = UINT64_C(1) << sample_shift(pattern);
    const struct lane_report *report = summary->sample;
    *tally =
        (struct lane_tally){.words_checked = (uint64_t)pattern->lanes * touched_words(pattern)};
    for (uint64_t lane = stamp % stride; lane < pattern->lanes; lane += stride, report++) {
        if (report->stamp != stamp || report->runs != 1 || report->mismatched ||
            report->sum != pattern_sum(pattern, (uint32_t)lane))
            return false;
        tally->overlap = report->overlap > tally->overlap ? report->overlap : tally->overlap;
    }
    return summary->counted == stamp && summary->doubted != stamp;
}
