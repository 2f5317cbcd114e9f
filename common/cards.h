/* SPDX-License-Identifier: MIT */
/* The folder of profiles: one <card>.properties per GPU that --sim knows by name. */
#ifndef COMMON_CARDS_H
#define COMMON_CARDS_H

#include "common/profile.h"

struct cards {
    struct profile *profiles; /* in name order */
    size_t count;
};

bool cards_read(const char *folder, struct cards *cards, struct error *error);
void cards_free(struct cards *cards);
/* By card or by target, in any letter case. A target means its first discrete card, if it has one.
 */
bool cards_find(const char *folder, const char *name, struct profile *profile, struct error *error);

#endif
