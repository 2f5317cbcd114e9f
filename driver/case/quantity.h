/* SPDX-License-Identifier: MIT */
/* Numbers that may be relative to the device: "4096", "all-slots", "largest-primary/2+16". */
#ifndef DRIVER_CASE_QUANTITY_H
#define DRIVER_CASE_QUANTITY_H

#include "driver/model/policy.h"

enum unit {
    UNIT_COUNT, /* never relative */
    UNIT_BYTES,
    UNIT_FRAME, /* bytes per lane */
    UNIT_GROUPS,
    UNIT_CUS,
};

/* What an anchor is measured on. */
struct scale {
    const struct scratch_rules *rules;
    uint32_t wave;
    uint32_t block; /* work-items per group */
};

/* A boundary of the device. */
struct anchor {
    const char *name;
    enum unit unit;
    uint64_t (*measure)(const struct scale *scale);
};

/* anchor * times / over + plus - minus; without an anchor, `plus` alone. */
struct quantity {
    const struct anchor *anchor;
    uint64_t times;
    uint64_t over;
    uint64_t plus;
    uint64_t minus;
};

/* Ends with a row whose name is NULL. */
extern const struct anchor anchors[];

bool quantity_parse(const char *text, enum unit unit, struct quantity *quantity,
                    struct error *error);
/* A relative frame is rounded up to whole words. False if the result is negative or overflows. */
bool quantity_evaluate(const struct quantity *quantity, const struct scale *scale, uint64_t *value);

#endif
