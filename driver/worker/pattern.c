/* SPDX-License-Identifier: MIT */
#include "driver/worker/pattern.h"

#include "driver/gpu/kernel.h"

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

void pattern_set_arguments(const struct pattern *pattern, struct kernel_arguments *arguments)
{
    arguments->lanes = pattern->lanes;
    arguments->words = pattern->words;
    arguments->head = pattern->head;
    arguments->tail = pattern->tail;
    arguments->first_value = pattern_value(pattern, 0, 0);
    arguments->lane_step = serials_per_lane(pattern) * ABI_PATTERN_STEP;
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

struct lane_tally pattern_check(const struct pattern *pattern, const struct lane_report *reports,
                                uint32_t stamp, uint32_t runs)
{
    struct lane_tally tally = {0};
    uint32_t sum = pattern_sum(pattern, 0), sum_step = pattern_sum(pattern, 1) - sum;
    for (uint32_t lane = 0; lane < pattern->lanes; lane++, sum += sum_step) {
        const struct lane_report *report = &reports[lane];
        if (report->stamp != stamp || report->runs < runs) {
            count_lane(&tally.missing, lane);
            continue;
        }
        if (report->runs > runs)
            count_lane(&tally.repeated, lane);
        if (report->mismatched || report->sum != sum)
            count_lane(&tally.bad, lane);
        if (report->overlap > tally.overlap)
            tally.overlap = report->overlap;
    }
    tally.words_checked = (pattern->lanes - tally.missing.count) * touched_words(pattern);
    return tally;
}
