/* SPDX-License-Identifier: MIT */
/* The host's reference for what a launch stores, and its check of what the lanes report. */
#ifndef WORKER_PATTERN_H
#define WORKER_PATTERN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "kernels/abi.h"

/* A launch's share of the serial numbers, and which words of a frame get them. */
struct pattern {
    uint32_t first_serial;
    uint32_t lanes;
    uint32_t words; /* in a frame */
    uint32_t head;
    uint32_t tail;
};

struct word_place {
    uint32_t lane;
    uint32_t word;
};

struct lane_count {
    uint64_t count;
    uint32_t first; /* ABI_NO_LANE if only the count of lanes shows it */
};

struct lane_tally {
    struct lane_count bad, missing, repeated;
    uint64_t words_checked;
    uint32_t overlap;
};

struct pattern pattern_make(uint32_t first_serial, uint32_t lanes, uint32_t words, bool edges_only);
/* Where the next launch's serial numbers start. They wrap at 2^32. */
uint32_t pattern_next_serial(const struct pattern *pattern);
void pattern_set_arguments(const struct pattern *pattern, struct kernel_arguments *arguments);

uint32_t pattern_value(const struct pattern *pattern, uint32_t lane, uint32_t ordinal);
uint32_t pattern_sum(const struct pattern *pattern, uint32_t lane);
/* The index in the frame of the word with this ordinal. */
uint32_t pattern_word(const struct pattern *pattern, uint32_t ordinal);
/* Whether this launch stores that value, and where. */
bool pattern_locate(const struct pattern *pattern, uint32_t value, struct word_place *place);
/* Whether a bad lane's evidence reads as someone's pattern, rather than as noise or a bad bit. */
bool pattern_has_stray_data(const struct pattern *pattern, uint32_t lane,
                            const struct lane_mismatch *mismatch);

/* Every lane's report, and the round marks. */
size_t pattern_report_bytes(const struct pattern *pattern);
/* Costs the same per lane whatever the frame's size. `runs` is how often the launch has run. */
struct lane_tally pattern_check(const struct pattern *pattern, const struct lane_report *reports,
                                uint32_t stamp, uint32_t runs);
/*
 * Costs the same whatever the grid. Unless the device found all well and the sampled lanes agree,
 * it is false, and says nothing: the reports decide. The overlap is that of the sample.
 */
bool pattern_check_summary(const struct pattern *pattern, const struct launch_summary *summary,
                           uint32_t stamp, struct lane_tally *tally);

#endif
