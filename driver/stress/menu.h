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

struct menu_item {
    enum action action;
    unsigned weight;
    const struct offer *offers;
};

/* Each ends with a row of weight 0. */
extern const struct menu_item search_menu[];
extern const struct menu_item soak_menu[];
extern const struct offer limits_offers[];
extern const struct offer env_offers[];

const struct menu_item *menu_draw_item(const struct menu_item *menu, uint64_t *random);
void menu_draw_arguments(const struct offer *offers, uint64_t *random, struct arguments *arguments);

#endif
