/* SPDX-License-Identifier: MIT */
/* What each launch's lanes read back, and whether it took the path that its case is about. */
#include <inttypes.h>
#include <stdlib.h>

#include "driver/base/memory.h"
#include "driver/judge/checks.h"
#include "driver/model/arithmetic.h"

static uint64_t lanes_launched(const struct timeline_launch *launch)
{
    uint64_t lanes = 1;
    for (size_t axis = 0; axis < 3; axis++) {
        const uint64_t block = launch->block[axis], last = launch->last_block[axis];
        const uint64_t lacking = last ? saturating_subtract(block, last) : 0;
        lanes = saturating_multiply(lanes, launch->grid[axis] * block - lacking);
    }
    return lanes;
}

static void report_wrong_data(struct trial *trial, size_t index)
{
    const struct timeline_launch *launch = &trial->timeline->launches[index];
    if (launch->first_bad == TIMELINE_NONE) {
        trial_find(trial, SYMPTOM_WRONG_DATA, index,
                   "%" PRIu64 " of %" PRIu64 " lanes did not read back what they wrote",
                   launch->bad_lanes, launch->lanes);
        return;
    }

    const struct timeline_bad_lane *bad = &trial->timeline->bad_lanes[launch->first_bad];
    if (bad->is_leftover) {
        struct finding *finding = trial_find(
            trial, SYMPTOM_LEFTOVER_DATA, index,
            "lane %" PRIu64 " found an earlier launch's private data in its frame (%" PRIu64
            " of %" PRIu64 " lanes did)",
            bad->lane, launch->bad_lanes, launch->lanes);
        finding_observed(finding, "0x%08" PRIx64 " and the words after it", bad->observed);
        return;
    }
    char *what = bad->has_word
                     ? text_format("did not read back what it wrote to word %" PRIu64, bad->word)
                     : text_copy("reported a wrong sum of its words");
    struct finding *finding =
        trial_find(trial, SYMPTOM_WRONG_DATA, index,
                   "lane %" PRIu64 " %s (%" PRIu64 " of %" PRIu64 " lanes are wrong)", bad->lane,
                   what, launch->bad_lanes, launch->lanes);
    free(what);
    finding_expected(finding, "0x%08" PRIx64, bad->expected);
    if (bad->has_owner)
        finding_observed(finding,
                         "0x%08" PRIx64 ", which is word %" PRIu64 " of lane %" PRIu64
                         " in launch %" PRIu64,
                         bad->observed, bad->owner_word, bad->owner_lane, bad->owner_launch);
    else
        finding_observed(finding, "0x%08" PRIx64, bad->observed);
}

static void check_result(struct trial *trial, size_t index)
{
    const struct timeline_launch *launch = &trial->timeline->launches[index];
    if (launch->lanes != lanes_launched(launch))
        finding_compare(trial_find(trial, SYMPTOM_MISSING_EVIDENCE, index,
                                   "the result does not cover the whole grid"),
                        lanes_launched(launch), launch->lanes, "lanes");
    if (launch->bad_lanes)
        report_wrong_data(trial, index);
    if (launch->missing_lanes)
        finding_compare(trial_find(trial, SYMPTOM_LANE_NOT_RUN, index,
                                   "the launch completed, but lane %" PRIu64 " never ran",
                                   launch->missing_lane),
                        launch->lanes, saturating_subtract(launch->lanes, launch->missing_lanes),
                        "lanes");
    if (launch->repeated_lanes && !launch->names_repeated_lane)
        trial_find(trial, SYMPTOM_LANE_RAN_TWICE, index,
                   "more than the launch's %" PRIu64 " lanes ran", launch->lanes);
    else if (launch->repeated_lanes)
        trial_find(trial, SYMPTOM_LANE_RAN_TWICE, index,
                   "lane %" PRIu64 " ran more than once (%" PRIu64 " lanes did)",
                   launch->repeated_lane, launch->repeated_lanes);
}

void data_check(struct trial *trial)
{
    const struct timeline *timeline = trial->timeline;
    if (timeline->header.kernels_skipped) {
        trial_note(trial, "kernels were not executed: no data was judged");
        return;
    }
    for (size_t i = 0; i < timeline->launch_count; i++) {
        if (timeline->launches[i].result_line)
            check_result(trial, i);
    }
}

static void check_packet(struct trial *trial, size_t index)
{
    const struct timeline_launch *launch = &trial->timeline->launches[index];
    uint64_t frame = trial->verdict->launches[index].frame;
    if (frame < launch->frame)
        finding_compare(
            trial_find(trial, SYMPTOM_FRAME_SHORTENED, index,
                       "the launch's private memory was cut to %" PRIu64 " bytes per lane", frame),
            launch->frame, frame, "bytes per lane");
}

static void check_expectation(struct trial *trial, size_t index)
{
    const struct timeline_launch *launch = &trial->timeline->launches[index];
    const struct judged_launch *judged = &trial->verdict->launches[index];
    unsigned expected;
    struct error error;
    if (!path_set_parse(launch->expect, &expected, &error)) {
        trial_find(trial, SYMPTOM_UNREADABLE_RECORD, index, "%s", error.message);
        return;
    }

    /* Even without events, a launch that ran was not refused. */
    bool ran_instead = launch->result_line && expected == PATH_BIT(PATH_REFUSED);
    if (judged->path == PATH_UNOBSERVED && !ran_instead)
        return;
    if (expected && !(expected & PATH_BIT(judged->path))) {
        struct finding *finding = trial_find(trial, SYMPTOM_PATH_NOT_REACHED, index,
                                             "the launch did not take the path the case is about");
        finding_expected(finding, "%s", path_set_format(expected, " or ").text);
        finding_observed(finding, "%s", path_name(judged->path));
    } else if (launch->has_expect_bytes && launch->expect_bytes != judged->bound_bytes) {
        finding_compare(trial_find(trial, SYMPTOM_WRONG_SIZE, index,
                                   "the launch did not bind the size that the case states"),
                        launch->expect_bytes, judged->bound_bytes, "bytes");
    }
}

void paths_check(struct trial *trial)
{
    for (size_t i = 0; i < trial->timeline->launch_count; i++) {
        check_packet(trial, i);
        if (!trial->launch_has_finding[i])
            check_expectation(trial, i);
    }
}
