/* SPDX-License-Identifier: MIT */
/* Instructions whose result depends on other lanes, or reaches one by its number. */
#include "sim/isa/ops/families.h"
#include "sim/isa/ops/lanes.h"

static size_t chosen_lane(const struct wave *wave, const struct operand *operand)
{
    return scalar_read(wave, operand) % wave->lanes;
}

static void v_readlane(struct wave *wave, const struct instruction *instruction)
{
    const struct operand *operands = instruction->operands;
    scalar_write(wave, &operands[0],
                 vector_row(wave, &operands[1], 0)[chosen_lane(wave, &operands[2])]);
}

static void v_readfirstlane(struct wave *wave, const struct instruction *instruction)
{
    const struct operand *operands = instruction->operands;
    uint64_t active = active_lanes(wave);
    scalar_write(wave, &operands[0],
                 vector_row(wave, &operands[1], 0)[active ? take_lane(&active) : 0]);
}

static void v_writelane(struct wave *wave, const struct instruction *instruction)
{
    const struct operand *operands = instruction->operands;
    vector_row(wave, &operands[0], 0)[chosen_lane(wave, &operands[2])] =
        (uint32_t)scalar_read(wave, &operands[1]);
}

static void v_swap(struct wave *wave, const struct instruction *instruction)
{
    const struct operand *operands = instruction->operands;
    struct row first;
    memcpy(first.lanes, vector_row(wave, &operands[0], 0), wave->lanes * sizeof(uint32_t));
    row_write(wave, &operands[0], 0, vector_row(wave, &operands[1], 0));
    row_write(wave, &operands[1], 0, first.lanes);
}

/* Each lane reads the one at its address, or 0 if that is off. gfx10 and gfx11 stay in a half. */
static void ds_bpermute(struct wave *wave, const struct instruction *instruction)
{
    const struct operand *operands = instruction->operands;
    const bool by_halves = instruction->generation == 10 || instruction->generation == 11;
    const size_t reach = by_halves ? MAX_LANES / 2 : wave->lanes;
    const uint32_t *addresses = vector_row(wave, &operands[1], 0);
    const uint32_t *data = vector_row(wave, &operands[2], 0);
    struct row result = {0};
    for (size_t lane = 0; lane < wave->lanes; lane++) {
        const size_t named = (addresses[lane] + (uint32_t)instruction->offset) / sizeof *data;
        const size_t source = lane - lane % reach + named % reach;
        if (active_lanes(wave) >> source & 1)
            result.lanes[lane] = data[source];
    }
    row_write(wave, &operands[0], 0, result.lanes);
}

/* clang-format off */
const struct opcode cross_lane_opcodes[] = {
    OPCODE("v_readlane_b32",      "s1 a1 r1", v_readlane)
    OPCODE("v_readfirstlane_b32", "s1 a1",    v_readfirstlane)
    OPCODE("v_writelane_b32",     "v1 r1 r1", v_writelane)
    OPCODE("v_swap_b32",          "v1 v1",    v_swap)
    OPCODE("ds_bpermute_b32",     "v1 a1 a1", ds_bpermute, .modifiers = MODIFIER_OFFSET)
    {0},
};
/* clang-format on */
