/* SPDX-License-Identifier: MIT */
#include "driver/run/admission.h"

void load_add(struct load *total, const struct load *job)
{
    total->workers += job->workers;
    total->exclusive = total->exclusive || job->exclusive;
    if (__builtin_add_overflow(total->resident_bytes, job->resident_bytes, &total->resident_bytes))
        total->resident_bytes = UINT64_MAX;
}

bool load_admits(const struct load *running, const struct load *job, const struct load *capacity)
{
    struct load total = *running;
    load_add(&total, job);
    return running->workers == 0 || (!total.exclusive && total.workers <= capacity->workers &&
                                     total.resident_bytes <= capacity->resident_bytes);
}
