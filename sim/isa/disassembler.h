/* SPDX-License-Identifier: MIT */
/* comgr's disassembler, taken from the runtime that the process already uses. Not thread-safe. */
#ifndef SIM_ISA_DISASSEMBLER_H
#define SIM_ISA_DISASSEMBLER_H

#include <stddef.h>

#include "sim/isa/syntax.h"

struct disassembler;

struct disassembler *disassembler_create(const char *target, struct error *error);
void disassembler_destroy(struct disassembler *disassembler);

/* Returns the length of the instruction at the start of `code`, or 0 if there is none. */
size_t disassembler_read(struct disassembler *disassembler, const uint8_t *code, size_t bytes,
                         char text[MAX_TEXT_BYTES]);

#endif
