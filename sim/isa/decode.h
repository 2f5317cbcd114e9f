/* SPDX-License-Identifier: MIT */
/* From a line of disassembly to something that can be executed. */
#ifndef SIM_ISA_DECODE_H
#define SIM_ISA_DECODE_H

#include "common/error.h"
#include "sim/isa/instruction.h"

/* The vector families are compiled once for each of these. */
enum host_variant {
    HOST_PORTABLE,
    HOST_AVX2,
    HOST_VARIANTS,
};

enum {
    MAX_PARTS = 2
};

struct decoded {
    struct instruction parts[MAX_PARTS]; /* two for a v_dual pair */
    execute_fn *execute[MAX_PARTS][HOST_VARIANTS];
    unsigned part_count;
    bool valu;
};

bool decode_text(const char *text, unsigned generation, struct decoded *decoded,
                 struct error *error);

#endif
