/* SPDX-License-Identifier: MIT */
/* The keys of a policy file that describe the allocator, read into a policy's rows. */
#ifndef DRIVER_EXPECTED_POLICY_KEYS_H
#define DRIVER_EXPECTED_POLICY_KEYS_H

#include "driver/base/document.h"
#include "driver/model/policy.h"

#define POLICY_ALLOCATOR_KEYS                                                                      \
    "events", "single-limit", "single-limit-is-int", "single-limit-is-clamped",                    \
        "stable-request-ids", "pool", "pool-per-xcc", "max-wave-bytes", "wave-granule",            \
        "engine-minimum", "use-once", "async-reclaim"

/*
 * `roots` are a file and those that it is like, the file itself last. The caller frees the rows,
 * after an error too.
 */
bool policy_keys_read(const struct node *roots, size_t count, struct policy *policy,
                      struct error *error);

#endif
