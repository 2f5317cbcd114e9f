/* SPDX-License-Identifier: MIT */
/* The suite's kernels, as cases name them. */
#ifndef DRIVER_GPU_KERNEL_H
#define DRIVER_GPU_KERNEL_H

#include <stdbool.h>
#include <stdint.h>

enum kernel_id {
    KERNEL_ANY_SIZE, /* the kernel behind `frame: N` */
    KERNEL_NO_SCRATCH,
    KERNEL_SMALL,
    KERNEL_MEDIUM,
    KERNEL_LARGE,
    KERNEL_TWIN,
    KERNEL_RECURSION,
    KERNEL_CALL,
    KERNEL_SPILL,
    KERNEL_GENERIC,
    KERNEL_BYTE,
    KERNEL_SHORT,
    KERNEL_VECTOR,
    KERNEL_DIVERGENT,
    KERNEL_COUNT,
};

enum {
    /* `touch: edges` covers this many words at each end of a frame. */
    KERNEL_EDGE_WORDS = 16,
    /* Enough stack for one level of the recursion kernel; the kernel itself counts as one more. */
    KERNEL_RECURSION_LEVEL_BYTES = 512,
};

struct kernel {
    const char *name;   /* in cases and records */
    const char *symbol; /* in code objects and packets */
    uint32_t words;     /* that a lane checks; per level of recursion; 0 for any-size */
    bool has_edges;     /* false: it touches every word, whatever `touch` says */
};

extern const struct kernel kernel_table[KERNEL_COUNT];

/* Ignores letter case. Returns KERNEL_COUNT for an unknown name. */
enum kernel_id kernel_find(const char *name);

#endif
