/* SPDX-License-Identifier: MIT */
/* Names kernel objects. A program has to ask a symbol for one before it can dispatch it. */
#ifndef TAP_KERNELS_H
#define TAP_KERNELS_H

#include "tap/api.h"

struct kernel {
    uint64_t object;
    uint32_t wave; /* 0 if the descriptor could not be read */
    bool dynamic_stack;
    bool has_tag; /* it is one of ours, whose arguments start with the launch's tag */
    char name[];
};

void kernels_wrap(struct api *wrappers);
/* NULL if unknown. A kernel is never changed or freed. */
const struct kernel *kernel_find(uint64_t object);

#endif
