/* SPDX-License-Identifier: MIT */
/* A target's decoded instructions, found by their encoding. */
#ifndef SIM_ISA_ISA_H
#define SIM_ISA_ISA_H

#include <stddef.h>

#include "sim/isa/decode.h"
#include "sim/isa/syntax.h"
#include "sim/isa/wave.h"

enum {
    MAX_ENCODING_BYTES = 20
};

/* Never changes, and lives as long as its isa. */
struct encoding {
    struct encoding *next;
    uint8_t code[MAX_ENCODING_BYTES];
    size_t bytes;
    char text[MAX_TEXT_BYTES];
    struct decoded decoded;
};

/* The instruction at the start of `code`, which has at least 4 bytes. On failure, says of what
 * kind. */
const struct encoding *isa_decode(struct isa *isa, const uint8_t *code, size_t bytes,
                                  enum wave_fault_kind *kind, struct error *error);

#endif
