/* SPDX-License-Identifier: MIT */
/*
 * The facts around a finding that tell one bug from another of the same symptom. A known failure
 * names its own with `when`, and docs/judging.md lists them.
 */
#ifndef DRIVER_EXPECTED_CIRCUMSTANCES_H
#define DRIVER_EXPECTED_CIRCUMSTANCES_H

#include "driver/base/document.h"
#include "driver/base/words.h"
#include "driver/expected/scene.h"

enum {
    MAX_CIRCUMSTANCES = 64
};

/* A set of them. */
typedef uint64_t circumstances;

/* The line from which each holds. */
struct run_circumstances {
    uint32_t onsets[MAX_CIRCUMSTANCES];
};

/* Those that take a walk through the record, and are worked out once for all its findings. */
struct run_circumstances circumstances_of_run(const struct scene *scene);
circumstances circumstances_of_finding(const struct run_circumstances *run,
                                       const struct scene *scene);
/* Whether one of them says that the runtime's state was corrupt by then. */
bool circumstances_have_damage(circumstances set);

/* One name, or a list. */
bool circumstances_read(const struct node *node, circumstances *set, struct error *error);
void circumstances_list(circumstances set, struct words *names);

/* What a message can say of its circumstances. */
enum topic {
    TOPIC_NONE,
    TOPIC_HISTORY,  /* of a process that died or hung */
    TOPIC_ACTIVITY, /* what it was doing then */
    TOPIC_EXIT,
    TOPIC_REQUEST,
    TOPIC_CALL,
};

/* The words for the set's first on this topic, with their leading blank or comma; or "". */
const char *circumstances_phrase(circumstances set, enum topic topic);

#endif
