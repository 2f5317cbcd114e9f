/* SPDX-License-Identifier: MIT */
/* What every lane does around its frame: find its pattern, hold, and report. */
#ifndef KERNELS_LANE_H
#define KERNELS_LANE_H

#include "kernels/cache.h"

/* With no new lane for this many naps, the device is taken to be full. */
constexpr word QUIET_NAPS = 16;
/* About a minute. The host opens a gate much sooner; this bound is for a host that died. */
constexpr word GATE_NAPS = 1U << 24;

struct lane {
    word index;
    word first_value;
    word sum;
    word overlap;
    lane_mismatch mismatch;
};

INLINE lane lane_begin(const kernel_arguments &arguments)
{
    position group = group_position(), item = item_position();
    const word *block = arguments.block, *grid = arguments.grid;
    word row = (group.z * block[2] + item.z) * grid[1] + group.y * block[1] + item.y;
    word index = row * grid[0] + group.x * block[0] + item.x;
    return {index, arguments.first_value + index * arguments.lane_step, 0, 0, {}};
}

/* Opaque, or the compiler spends a register on each of a chunk's offsets from the first value. */
INLINE word lane_value(const lane &self, word ordinal)
{
    return opaque(self.first_value + ordinal * ABI_PATTERN_STEP);
}

INLINE void lane_note_mismatch(lane &self, word ordinal, word observed)
{
    lane_mismatch &mismatch = self.mismatch;
    if (mismatch.bad_words == 0) {
        mismatch.first_ordinal = ordinal;
        mismatch.first_value = observed;
    }
    if (mismatch.bad_words == 1)
        mismatch.second_value = observed;
    mismatch.bad_words++;
}

/* Assumes no co-residency: it waits only while more lanes keep arriving. */
INLINE void wait_for_other_lanes(hold_state *hold, word lanes)
{
    word seen = 0;
#pragma unroll 1
    for (word quiet = 0; quiet < QUIET_NAPS; quiet++) {
        if (shared_load(&hold->over))
            return;
        word holding = shared_load(&hold->holding);
        if (holding >= lanes)
            break;
        if (holding > seen) {
            seen = holding;
            quiet = 0;
        }
        nap();
    }
    shared_store(&hold->over, 1);
}

INLINE void wait_at_gate(gate *gate)
{
    shared_store(&gate->reached, 1);
#pragma unroll 1
    for (word naps = 0; naps < GATE_NAPS; naps++) {
        if (shared_load(&gate->open))
            return;
        nap();
    }
    shared_store(&gate->open, 1);
}

/* Keeps the filled frame while other waves fill theirs, so that any overlap does its damage. */
INLINE void lane_hold(lane &self, const kernel_arguments &arguments)
{
    write_frame_back();
    self.overlap = device_add(&arguments.hold->holding, 1U) + 1;
    wait_for_other_lanes(arguments.hold, arguments.lanes);
    if (arguments.gate)
        wait_at_gate(arguments.gate);
    drop_cached_frame();
}

/* Returns how many ended before it. */
INLINE word count_ended_lane(const kernel_arguments &arguments)
{
    wide_word *ended = &arguments.hold->ended[arguments.tag % ABI_COUNTED_LAUNCHES];
    /* If this fails, another lane of the launch has taken the counter over. */
    wide_word found = device_load(ended);
    if (found >> 32 != arguments.stamp)
        device_replace(ended, found, (wide_word)arguments.stamp << 32);

    word before = (word)device_add(ended, (wide_word)1);
    if (before < arguments.lanes)
        return before;
    /* Opaque, or gfx11.5 would divide with scalar floats, which ROCm 6.1 cannot disassemble. */
    word round = before / opaque(arguments.lanes);
    if (before == round * arguments.lanes) {
        auto &mark = ((round_marks *)(arguments.reports + arguments.lanes))->marks[round % 2];
        mark.round = round + 1;
        mark.stamp = arguments.stamp;
    }
    return before;
}

/* Stamping spares the host a clearing kernel, which would sit between our packets. */
INLINE word count_runs(lane_report *report, const kernel_arguments &arguments)
{
    /* Atomic, or two copies that end at once could pass for that lane and one that never ran. */
    if (arguments.summary)
        return device_exchange(&report->stamp, arguments.stamp) == arguments.stamp ? 2 : 1;
    lane_report earlier = *report;
    return earlier.stamp == arguments.stamp ? earlier.runs + 1 : 1;
}

INLINE void summarise(const kernel_arguments &arguments, word index, const lane_report &report,
                      word ended_before)
{
    launch_summary *summary = arguments.summary;
    if (report.mismatched || report.sum != arguments.first_sum + index * arguments.sum_step ||
        report.runs != 1 || ended_before >= arguments.lanes || index >= arguments.lanes)
        summary->doubted = arguments.stamp;
    else if (((index ^ arguments.stamp) & ((1U << arguments.sample_shift) - 1)) == 0)
        summary->sample[index >> arguments.sample_shift] = report;
    if (ended_before + 1 == arguments.lanes)
        summary->counted = arguments.stamp;
}

INLINE void lane_end(const lane &self, const kernel_arguments &arguments)
{
    /* The last lane out leaves the state as it was found, for the stream's next launch. */
    if (device_add(&arguments.hold->holding, ~0U) == 1)
        shared_store(&arguments.hold->over, 0);

    bool mismatched = self.mismatch.bad_words != 0;
    if (mismatched)
        arguments.mismatches[self.index] = self.mismatch;

    lane_report *place = &arguments.reports[self.index];
    lane_report report = {arguments.stamp, count_runs(place, arguments), mismatched, self.sum,
                          self.overlap};
    *place = report;
    word ended_before = count_ended_lane(arguments);
    if (arguments.summary)
        summarise(arguments, self.index, report, ended_before);
}

#endif
