/* SPDX-License-Identifier: MIT */
#include <inttypes.h>

#include "driver/judge/checks.h"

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
