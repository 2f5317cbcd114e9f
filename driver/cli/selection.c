/* SPDX-License-Identifier: MIT */
#include "driver/cli/selection.h"

#include <string.h>

bool select_cases(const struct words *operands, const char *tier_name, struct case_list *cases,
                  struct error *error)
{
    enum tier tier = operands->count ? TIER_FULL : TIER_QUICK;
    for (enum tier named = 0; tier_name && named < TIER_COUNT; named++)
        if (strcmp(tier_name, tier_names[named]) == 0)
            tier = named;
    return catalogue_select((const char *const *)operands->items, operands->count, tier, cases,
                            error);
}
