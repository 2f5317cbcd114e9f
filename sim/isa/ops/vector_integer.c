/* SPDX-License-Identifier: MIT */
/* Operations on 32-bit integers. */
#include "sim/isa/ops/arithmetic.h"
#include "sim/isa/ops/families.h"
#include "sim/isa/ops/lanes.h"

static inline uint32_t u24(uint32_t value)
{
    return value & 0xffffff;
}

static inline uint32_t i24(uint32_t value)
{
    return ashr_i32(value << 8, 8);
}

static inline uint32_t low_bits(uint32_t count)
{
    return (1U << (count & 31)) - 1;
}

static inline uint32_t extract_signed(uint32_t value, uint32_t first, uint32_t count)
{
    uint32_t sign = 1U << (count & 31) >> 1;
    return ((ashr_i32(value, first) & low_bits(count)) ^ sign) - sign;
}

/* Unlike count_bits, this vectorises. */
static inline uint32_t count_lane_bits(uint32_t bits)
{
    bits -= bits >> 1 & 0x55555555;
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    return ((bits + (bits >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

/* Shifts high:low right by 0 to 31. */
static inline uint32_t funnel(uint32_t high, uint32_t low, uint32_t count)
{
    return low >> count | high << 1 << (31 - count);
}

static inline uint32_t saturate_i32(int64_t value)
{
    if (value < INT32_MIN)
        return (uint32_t)INT32_MIN;
    return value > INT32_MAX ? INT32_MAX : (uint32_t)value;
}

/* Selectors 0 to 7 pick a byte of high:low, 8 to 11 a half's sign, 12 zero and the rest ones. */
static inline uint32_t pick_byte(uint32_t high, uint32_t low, uint32_t selector)
{
    uint64_t bytes = (uint64_t)high << 32 | low;
    if (selector < 8)
        return bytes >> selector * 8 & 0xff;
    if (selector < 12)
        return bytes >> ((selector - 8) * 16 + 15) & 1 ? 0xff : 0;
    return selector == 12 ? 0 : 0xff;
}

static inline uint32_t permute(uint32_t high, uint32_t low, uint32_t selectors)
{
    uint32_t result = 0;
    for (unsigned shift = 0; shift < 32; shift += 8)
        result |= pick_byte(high, low, selectors >> shift & 0xff) << shift;
    return result;
}

#define UNARY "v1 x1"
#define BINARY "v1 x1 x1"
#define TERNARY "v1 x1 x1 x1"

/* clang-format off */
#define OPERATIONS(X) \
    X(v_mov_b32,          UNARY,   a) \
    X(v_not_b32,          UNARY,   ~a) \
    X(v_bfrev_b32,        UNARY,   reverse_bits(a)) \
    X(v_ffbh_u32,         UNARY,   leading_zeros(a, 32)) \
    X(v_ffbh_i32,         UNARY,   leading_sign_bits(a)) \
    X(v_ffbl_b32,         UNARY,   lowest_bit(a)) \
    X(v_add_u32,          BINARY,  a + b) \
    X(v_sub_u32,          BINARY,  a - b) \
    X(v_subrev_u32,       BINARY,  b - a) \
    X(v_add_u32_clamp,    BINARY,  a + min_u32(b, ~a)) \
    X(v_sub_u32_clamp,    BINARY,  a - min_u32(a, b)) \
    X(v_add_i32_clamp,    BINARY,  saturate_i32((int64_t)(int32_t)a + (int32_t)b)) \
    X(v_sub_i32_clamp,    BINARY,  saturate_i32((int64_t)(int32_t)a - (int32_t)b)) \
    X(v_mul_lo_u32,       BINARY,  (a * b)) \
    X(v_mul_hi_u32,       BINARY,  mul_hi_u32(a, b)) \
    X(v_mul_hi_i32,       BINARY,  mul_hi_i32(a, b)) \
    X(v_mul_u32_u24,      BINARY,  u24(a) * u24(b)) \
    X(v_mul_i32_i24,      BINARY,  i24(a) * i24(b)) \
    X(v_mul_hi_u32_u24,   BINARY,  mul_hi_u32(u24(a), u24(b))) \
    X(v_mul_hi_i32_i24,   BINARY,  mul_hi_i32(i24(a), i24(b))) \
    X(v_min_u32,          BINARY,  min_u32(a, b)) \
    X(v_max_u32,          BINARY,  max_u32(a, b)) \
    X(v_min_i32,          BINARY,  min_i32(a, b)) \
    X(v_max_i32,          BINARY,  max_i32(a, b)) \
    X(v_and_b32,          BINARY,  (a & b)) \
    X(v_or_b32,           BINARY,  a | b) \
    X(v_xor_b32,          BINARY,  a ^ b) \
    X(v_xnor_b32,         BINARY,  ~(a ^ b)) \
    X(v_lshlrev_b32,      BINARY,  b << (a & 31)) \
    X(v_lshrrev_b32,      BINARY,  b >> (a & 31)) \
    X(v_ashrrev_i32,      BINARY,  ashr_i32(b, a)) \
    X(v_bfm_b32,          BINARY,  low_bits(a) << (b & 31)) \
    X(v_bcnt_u32_b32,     BINARY,  count_lane_bits(a) + b) \
    X(v_mad_u32,          TERNARY, a * b + c) \
    X(v_add3_u32,         TERNARY, a + b + c) \
    X(v_lshl_add_u32,     TERNARY, (a << (b & 31)) + c) \
    X(v_add_lshl_u32,     TERNARY, (a + b) << (c & 31)) \
    X(v_lshl_or_b32,      TERNARY, a << (b & 31) | c) \
    X(v_and_or_b32,       TERNARY, (a & b) | c) \
    X(v_or3_b32,          TERNARY, a | b | c) \
    X(v_xor3_b32,         TERNARY, a ^ b ^ c) \
    X(v_xad_u32,          TERNARY, (a ^ b) + c) \
    X(v_sad_u32,          TERNARY, max_u32(a, b) - min_u32(a, b) + c) \
    X(v_mad_u32_u24,      TERNARY, u24(a) * u24(b) + c) \
    X(v_mad_i32_i24,      TERNARY, i24(a) * i24(b) + c) \
    X(v_bfe_u32,          TERNARY, a >> (b & 31) & low_bits(c)) \
    X(v_bfe_i32,          TERNARY, extract_signed(a, b, c)) \
    X(v_bfi_b32,          TERNARY, (a & b) | (~a & c)) \
    X(v_alignbit_b32,     "v1 x1 x1 h1", funnel(a, b, c & 31)) \
    X(v_alignbyte_b32,    "v1 x1 x1 h1", funnel(a, b, (c & 3) * 8)) \
    X(v_perm_b32,         TERNARY, permute(a, b, c)) \
    X(v_min3_u32,         TERNARY, min_u32(min_u32(a, b), c)) \
    X(v_max3_u32,         TERNARY, max_u32(max_u32(a, b), c)) \
    X(v_min3_i32,         TERNARY, min_i32(min_i32(a, b), c)) \
    X(v_max3_i32,         TERNARY, max_i32(max_i32(a, b), c)) \
    X(v_med3_u32,         TERNARY, max_u32(min_u32(a, b), min_u32(max_u32(a, b), c))) \
    X(v_med3_i32,         TERNARY, max_i32(min_i32(a, b), min_i32(max_i32(a, b), c))) \
    X(v_minmax_u32,       TERNARY, max_u32(min_u32(a, b), c)) \
    X(v_maxmin_u32,       TERNARY, min_u32(max_u32(a, b), c)) \
    X(v_minmax_i32,       TERNARY, max_i32(min_i32(a, b), c)) \
    X(v_maxmin_i32,       TERNARY, min_i32(max_i32(a, b), c))
/* clang-format on */

OPERATIONS(DEFINE_LANE_OPERATION)
DEFINE_LANE_OPERATION(v_bitop2_b32, BINARY, look_up_bits(a, b, 0, instruction->truth_table))
DEFINE_LANE_OPERATION(v_bitop3_b32, TERNARY, look_up_bits(a, b, c, instruction->truth_table))

static void v_cndmask(struct wave *wave, const struct instruction *instruction)
{
    const struct operand *operands = instruction->operands;
    struct row spares[3];
    const uint32_t *if_clear = row_read(wave, &operands[1], &spares[1]);
    const uint32_t *if_set = row_read(wave, &operands[2], &spares[2]);
    uint32_t *result = row_open(wave, &operands[0], 0, &spares[0]);
    row_select(wave, mask_read(wave, &operands[3]), if_set, if_clear, result);
    row_close(wave, &operands[0], 0, result, &spares[0]);
}

/* Adds how many lanes below this one are set, in the half of a mask that starts at lane `half`. */
static void count_lanes_below(struct wave *wave, const struct instruction *instruction,
                              ptrdiff_t half)
{
    const struct operand *operands = instruction->operands;
    struct row spares[3];
    const uint32_t *mask = row_read(wave, &operands[1], &spares[1]);
    const uint32_t *start = row_read(wave, &operands[2], &spares[2]);
    uint32_t *result = row_open(wave, &operands[0], 0, &spares[0]);
    EACH_BLOCK (wave, first) {
        const uint32_t some = first == half ? UINT32_MAX : 0, all = first > half ? UINT32_MAX : 0;
        EACH_LANE_OF_BLOCK (first, lane)
            result[lane] =
                start[lane] +
                count_lane_bits(mask[lane] & (((lane_bits.lanes[lane] - 1) & some) | all));
    }
    row_close(wave, &operands[0], 0, result, &spares[0]);
}

static void v_mbcnt_lo(struct wave *wave, const struct instruction *instruction)
{
    count_lanes_below(wave, instruction, 0);
}

static void v_mbcnt_hi(struct wave *wave, const struct instruction *instruction)
{
    count_lanes_below(wave, instruction, BLOCK_LANES);
}

#define ROW(name, signature, expression)                                                           \
    OPCODE(#name, signature, name, .modifiers = MODIFIER_SDWA | MODIFIER_OP_SEL)

/* clang-format off */
const struct opcode VARIANT_TABLE(vector_integer)[] = {
    OPERATIONS(ROW)
    OPCODE("v_bitop2_b32",  BINARY,        v_bitop2_b32, .modifiers = MODIFIER_TRUTH_TABLE)
    OPCODE("v_bitop3_b32",  TERNARY,       v_bitop3_b32, .modifiers = MODIFIER_TRUTH_TABLE)
    OPCODE("v_cndmask_b32", "v1 f1 f1 w1", v_cndmask,    .modifiers = MODIFIER_SDWA)
    OPCODE("v_cndmask_b32", "v1 f1 f1 c1", v_cndmask,    .modifiers = MODIFIER_SDWA)
    OPCODE("v_cndmask_b16", "n1 h1 h1 c1", v_cndmask,    .modifiers = MODIFIER_OP_SEL)
    OPCODE("v_mbcnt_lo_u32_b32", BINARY,   v_mbcnt_lo)
    OPCODE("v_mbcnt_hi_u32_b32", BINARY,   v_mbcnt_hi)
    {0},
};
/* clang-format on */
