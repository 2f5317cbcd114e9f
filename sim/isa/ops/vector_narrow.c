/* SPDX-License-Identifier: MIT */
/* Operations on 16-bit integers, one or two to a register. */
#include "sim/isa/ops/arithmetic.h"
#include "sim/isa/ops/families.h"
#include "sim/isa/ops/lanes.h"

static inline uint32_t u16(uint32_t value)
{
    return value & 0xffff;
}

static inline uint32_t i16(uint32_t value)
{
    return ashr_i32(value << 16, 16);
}

static inline uint32_t saturate_i16(uint32_t value)
{
    return min_i32(max_i32(value, (uint32_t)INT16_MIN), INT16_MAX);
}

#define BINARY "z1 h1 h1"
#define TERNARY "n1 h1 h1 h1"

/* clang-format off */
/* These also exist in packed form, with "v_pk_" for "v_". */
#define PACKABLE(X) \
    X(add_u16,       BINARY,     a + b) \
    X(sub_u16,       BINARY,     a - b) \
    X(add_i16,       "n1 h1 h1", a + b) \
    X(sub_i16,       "n1 h1 h1", a - b) \
    X(add_u16_clamp, BINARY,     min_u32(u16(a) + u16(b), UINT16_MAX)) \
    X(sub_u16_clamp, BINARY,     u16(a) - min_u32(u16(a), u16(b))) \
    X(add_i16_clamp, "n1 h1 h1", saturate_i16(i16(a) + i16(b))) \
    X(sub_i16_clamp, "n1 h1 h1", saturate_i16(i16(a) - i16(b))) \
    X(mul_lo_u16,    BINARY,     (a * b)) \
    X(lshlrev_b16,   BINARY,     b << (a & 15)) \
    X(lshrrev_b16,   BINARY,     u16(b) >> (a & 15)) \
    X(ashrrev_i16,   BINARY,     ashr_i32(i16(b), a & 15)) \
    X(min_u16,       BINARY,     min_u32(u16(a), u16(b))) \
    X(max_u16,       BINARY,     max_u32(u16(a), u16(b))) \
    X(min_i16,       BINARY,     min_i32(i16(a), i16(b))) \
    X(max_i16,       BINARY,     max_i32(i16(a), i16(b))) \
    X(mad_u16,       TERNARY,    a * b + c)

#define SINGLE(X) \
    X(mov_b16,        "n1 h1",       a) \
    X(not_b16,        "n1 h1",       ~a) \
    X(subrev_u16,     BINARY,        b - a) \
    X(and_b16,        BINARY,        (a & b)) \
    X(or_b16,         BINARY,        a | b) \
    X(xor_b16,        BINARY,        a ^ b) \
    X(mad_legacy_u16, "z1 h1 h1 h1", a * b + c) \
    X(min3_u16,       TERNARY,       min_u32(min_u32(u16(a), u16(b)), u16(c))) \
    X(max3_u16,       TERNARY,       max_u32(max_u32(u16(a), u16(b)), u16(c))) \
    X(min3_i16,       TERNARY,       min_i32(min_i32(i16(a), i16(b)), i16(c))) \
    X(max3_i16,       TERNARY,       max_i32(max_i32(i16(a), i16(b)), i16(c))) \
    X(bitop3_b16,     TERNARY,       look_up_bits(a, b, c, instruction->truth_table))

#define WIDENING(X) \
    X(v_cvt_u32_u16, "v1 h1",       u16(a)) \
    X(v_cvt_i32_i16, "v1 h1",       i16(a)) \
    X(v_mad_u32_u16, "v1 h1 h1 x1", u16(a) * u16(b) + c) \
    X(v_mad_i32_i16, "v1 h1 h1 x1", i16(a) * i16(b) + c)
/* clang-format on */

/* One half of a packed result, from the halves of the sources that `choices` picks. */
static ALWAYS_INLINE uint32_t packed_half(lane_fn *function, unsigned choices, uint32_t a,
                                          uint32_t b, uint32_t c)
{
    return function(a >> (choices & 1) * 16, b >> (choices >> 1 & 1) * 16,
                    c >> (choices >> 2 & 1) * 16, NULL);
}

#define DEFINE_SINGLE(name, signature, expression)                                                 \
    DEFINE_LANE_OPERATION(v_##name, signature, u16(expression))
#define DEFINE_PACKED(name, signature, expression)                                                 \
    DEFINE_LANE_OPERATION(v_pk_##name, signature,                                                  \
                          packed_half(v_##name##_lane, instruction->op_sel, a, b, c) |             \
                              packed_half(v_##name##_lane, instruction->op_sel_hi, a, b, c) << 16)

PACKABLE(DEFINE_SINGLE)
PACKABLE(DEFINE_PACKED)
SINGLE(DEFINE_SINGLE)
WIDENING(DEFINE_LANE_OPERATION)

#define WIDENING_ROW(name, signature, expression)                                                  \
    OPCODE(#name, signature, name, .modifiers = MODIFIER_OP_SEL)
#define SINGLE_ROW(name, signature, expression)                                                    \
    OPCODE("v_" #name, signature, v_##name,                                                        \
           .modifiers = MODIFIER_SDWA | MODIFIER_OP_SEL | MODIFIER_TRUTH_TABLE)
#define PACKED_ROW(name, signature, expression)                                                    \
    OPCODE("v_pk_" #name, SOURCE_COUNT(signature) == 2 ? "v1 x1 x1" : "v1 x1 x1 x1", v_pk_##name,  \
           .modifiers = MODIFIER_OP_SEL | MODIFIER_PACKED)

/* clang-format off */
const struct opcode VARIANT_TABLE(vector_narrow)[] = {
    PACKABLE(SINGLE_ROW)
    PACKABLE(PACKED_ROW)
    SINGLE(SINGLE_ROW)
    WIDENING(WIDENING_ROW)
    {0},
};
/* clang-format on */
