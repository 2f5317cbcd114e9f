/* SPDX-License-Identifier: MIT */
/* Comparisons, which give a bit for each active lane. v_cmpx also makes that the execution mask. */
#include "sim/isa/ops/arithmetic.h"
#include "sim/isa/ops/families.h"
#include "sim/isa/ops/lanes.h"

typedef bool relation_fn(uint32_t a, uint32_t b, uint32_t a_high, uint32_t b_high);

static ALWAYS_INLINE uint64_t compare(const struct wave *wave, const struct operand *sources,
                                      bool wide, relation_fn *relation)
{
    struct row spares[4], flags;
    const uint32_t *a = row_read(wave, &sources[0], &spares[0]);
    const uint32_t *b = row_read(wave, &sources[1], &spares[1]);
    const uint32_t *a_high = wide ? row_read_word(wave, &sources[0], 1, &spares[2]) : a;
    const uint32_t *b_high = wide ? row_read_word(wave, &sources[1], 1, &spares[3]) : b;
    EACH_LANE (wave, lane)
        flags.lanes[lane] = relation(a[lane], b[lane], a_high[lane], b_high[lane]) ? UINT32_MAX : 0;
    return row_to_mask(wave, flags.lanes);
}

/* Name, source, condition. The 64-bit conditions go by halves, which vectorises. */
/* clang-format off */
#define BY_HALVES(type, operator) \
    (((a_high == b_high) & (a operator b)) | ((a_high != b_high) & ((type)a_high operator (type)b_high)))

#define INTEGER(X, name, operator) \
    X(name##_u32, "x1", a operator b) \
    X(name##_i32, "x1", (int32_t)a operator (int32_t)b) \
    X(name##_u16, "h1", a << 16 operator b << 16) \
    X(name##_i16, "h1", (int32_t)(a << 16) operator (int32_t)(b << 16)) \
    X(name##_u64, "x2", BY_HALVES(uint32_t, operator)) \
    X(name##_i64, "i2", BY_HALVES(int32_t, operator))

#define FLOAT(X, name, operator) \
    X(name##_f32,    "f1", as_float(a) operator as_float(b)) \
    X(n##name##_f32, "f1", !(as_float(a) operator as_float(b)))

#define COMPARISONS(X) \
    INTEGER(X, eq, ==) INTEGER(X, ne, !=) INTEGER(X, lt, <) \
    INTEGER(X, le, <=) INTEGER(X, gt, >)  INTEGER(X, ge, >=) \
    FLOAT(X, eq, ==) FLOAT(X, lt, <) FLOAT(X, le, <=) FLOAT(X, gt, >) FLOAT(X, ge, >=)
/* clang-format on */

#define DEFINE_COMPARISON(name, source, condition)                                                 \
    static ALWAYS_INLINE bool is_##name(uint32_t a, uint32_t b, uint32_t a_high, uint32_t b_high)  \
    {                                                                                              \
        (void)a_high, (void)b_high;                                                                \
        return (condition);                                                                        \
    }                                                                                              \
    static void v_cmp_##name(struct wave *wave, const struct instruction *instruction)             \
    {                                                                                              \
        const struct operand *operands = instruction->operands;                                    \
        mask_write(wave, operands[0].index,                                                        \
                   compare(wave, &operands[1], (source)[1] == '2', is_##name));                    \
    }                                                                                              \
    static void v_cmpx_##name(struct wave *wave, const struct instruction *instruction)            \
    {                                                                                              \
        v_cmp_##name(wave, instruction);                                                           \
        mask_write(wave, REGISTER_EXEC, mask_read(wave, &instruction->operands[0]));               \
    }

COMPARISONS(DEFINE_COMPARISON)

/* From gfx10 on, v_cmpx writes only the execution mask. */
#define FORMS (MODIFIER_SDWA | MODIFIER_OP_SEL)
#define ROWS(name, source, condition)                                                              \
    OPCODE("v_cmp_" #name, "m1 " source " " source, v_cmp_##name, .modifiers = FORMS)              \
    OPCODE("v_cmpx_" #name, "m1 " source " " source, v_cmpx_##name, .modifiers = FORMS)            \
    OPCODE("v_cmpx_" #name, "e1 " source " " source, v_cmp_##name, .modifiers = FORMS)

const struct opcode VARIANT_TABLE(vector_compare)[] = {COMPARISONS(ROWS){0}};
