/* SPDX-License-Identifier: MIT */
/* What the generator chooses from: for each action and key, how often and which values. */
#ifndef DRIVER_STRESS_MENU_H
#define DRIVER_STRESS_MENU_H

#include "driver/case/case.h"

/* A list of offers ends with a row whose key is NULL. */
struct offer {
    const char *key;
    unsigned percent; /* of the draws that give the key at all */
    /*
     * Equally likely values, separated by '|'. Blanks separate parts that are drawn one by one and
     * put together, and "#N" is a number from 1 to N: "cus|engines -1||+#9" can give "cus+4".
     */
    const char *values;
};

/* What a program is like. */
enum pace {
    PACE_HEAVY, /* a few launches that may fill the GPU, hold it, or run it out of memory */
    PACE_RAPID, /* loops of small launches, which give races many chances */
    PACE_COUNT,
};

/* A list of items ends with a row whose offers are NULL, and has at most 64. */
struct menu_item {
    enum action action;
    unsigned weights[PACE_COUNT];
    const struct offer *offers;
    bool is_optional;             /* a case may do without it altogether */
    const struct menu_item *body; /* if not NULL, a block's one step is drawn from this list */
};

/* One step on a thread of its own, against a few on the main thread. */
struct race_menu {
    struct menu_item held; /* a kernel that runs meanwhile */
    struct menu_item racer;
    const struct menu_item *rivals;
    struct menu_item probe; /* afterwards, to see what the race has left */
};

struct settings_menu {
    const struct offer *limits, *env, *sim;
};

extern const struct menu_item search_menu[];
extern const struct menu_item soak_menu[];
extern const struct menu_item loop_item, threads_item, join_item;
extern const struct race_menu race_menu;
/* Each takes away one thing that a program may have made. */
extern const struct menu_item closing_items[];
/* Each in turn makes a launch cheaper. */
extern const struct offer economies[];
extern const struct settings_menu stream_settings, short_settings;

/* `left_out` has a bit for each row that is not to be drawn. */
const struct menu_item *menu_draw_item(const struct menu_item *menu, enum pace pace,
                                       uint64_t left_out, uint64_t *random);
void menu_draw_argument(const struct offer *offer, uint64_t *random, struct arguments *arguments);
void menu_draw_arguments(const struct offer *offers, uint64_t *random, struct arguments *arguments);

#endif
