/* SPDX-License-Identifier: MIT */
#include "driver/gpu/kernel.h"

#include <strings.h>

#include "kernels/abi.h"

#define SYMBOL(name) KERNEL_SYMBOL_PREFIX #name

const struct kernel kernel_table[KERNEL_COUNT] = {
    [KERNEL_ANY_SIZE] = {"any-size", SYMBOL(any_size), .has_edges = true},
    [KERNEL_NO_SCRATCH] = {"no-scratch", SYMBOL(no_scratch), .words = 0},
    [KERNEL_SMALL] = {"small", SYMBOL(small), .words = ABI_SMALL_WORDS, .has_edges = true},
    [KERNEL_MEDIUM] = {"medium", SYMBOL(medium), .words = ABI_MEDIUM_WORDS, .has_edges = true},
    [KERNEL_LARGE] = {"large", SYMBOL(large), .words = ABI_LARGE_WORDS, .has_edges = true},
    [KERNEL_TWIN] = {"twin", SYMBOL(twin), .words = ABI_TWIN_WORDS, .has_edges = true},
    [KERNEL_RECURSION] = {"recursion", SYMBOL(recursion), .words = ABI_RECURSION_LEVEL_WORDS},
    [KERNEL_CALL] = {"call", SYMBOL(call), .words = ABI_VARIANT_WORDS},
    [KERNEL_SPILL] = {"spill", SYMBOL(spill), .words = ABI_SPILL_WORDS},
    [KERNEL_GENERIC] = {"generic", SYMBOL(generic), .words = ABI_VARIANT_WORDS},
    [KERNEL_BYTE] = {"byte", SYMBOL(byte), .words = ABI_VARIANT_WORDS},
    [KERNEL_SHORT] = {"short", SYMBOL(short), .words = ABI_VARIANT_WORDS},
    [KERNEL_VECTOR] = {"vector", SYMBOL(vector), .words = ABI_VARIANT_WORDS},
    [KERNEL_DIVERGENT] = {"divergent", SYMBOL(divergent), .words = ABI_VARIANT_WORDS},
};

enum kernel_id kernel_find(const char *name)
{
    enum kernel_id id = 0;
    while (id < KERNEL_COUNT && strcasecmp(kernel_table[id].name, name) != 0)
        id++;
    return id;
}
