/* SPDX-License-Identifier: MIT */
/* Fits a statement to an opcode. What passes can be executed without any check on its operands. */
#ifndef SIM_ISA_SIGNATURE_H
#define SIM_ISA_SIGNATURE_H

#include "sim/isa/syntax.h"

/* `generation` is the major version: 9 for gfx90a. `execute` is left for the caller to choose. */
bool signature_bind(const struct opcode *opcode, const struct statement *statement,
                    unsigned generation, struct instruction *instruction, struct error *error);

#endif
