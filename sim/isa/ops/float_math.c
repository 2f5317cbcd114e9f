/* SPDX-License-Identifier: MIT */
/*
 * Doubles, and what vector_float.c lacks of floats. Where a chip only approximates, as in v_rsq and
 * v_exp, the result here is the closer one of the host's libm.
 */
#include "sim/isa/ops/arithmetic.h"
#include "sim/isa/ops/families.h"
#include "sim/isa/ops/reals.h"

static double mantissa_of(double value)
{
    int exponent;
    return frexp(value, &exponent);
}

static int exponent_of(double value)
{
    return isfinite(value) && value != 0 ? ilogb(value) + 1 : 0;
}

/* With a NaN among them, the least. */
static double median(double a, double b, double c)
{
    if (isnan(a) || isnan(b) || isnan(c))
        return real_min(real_min(a, b), c);
    return real_max(real_min(a, b), real_min(real_max(a, b), c));
}

/* The `clamp` modifier: into 0 to 1, with 0 for a NaN. */
static double clamp(double value)
{
    return value > 0 ? fmin(value, 1) : 0;
}

#define A a.value
#define B b.value
#define C c.value

/* Name, signature, kind of result, value. */
/* clang-format off */
#define UNARY(X, name, expression) \
    X(name##_f32, "v1 f1", float, expression) \
    X(name##_f64, "v2 f2", float, expression)

#define OPERATIONS(X) \
    X(v_add_f64,           "v2 f2 f2",    float,   A + B) \
    X(v_mul_f64,           "v2 f2 f2",    float,   (A * B)) \
    X(v_fma_f64,           "v2 f2 f2 f2", float,   fma(A, B, C)) \
    X(v_fmac_f64,          "v2 f2 f2 =2", float,   fma(A, B, C)) \
    X(v_min_f64,           "v2 f2 f2",    float,   real_min(A, B)) \
    X(v_max_f64,           "v2 f2 f2",    float,   real_max(A, B)) \
    X(v_rcp_f64,           "v2 f2",       float,   1 / A) \
    X(v_trunc_f64,         "v2 f2",       float,   trunc(A)) \
    UNARY(X, v_floor,                              floor(A)) \
    UNARY(X, v_ceil,                               ceil(A)) \
    UNARY(X, v_rndne,                              rint(A)) \
    UNARY(X, v_sqrt,                               sqrt(A)) \
    UNARY(X, v_rsq,                                1 / sqrt(A)) \
    UNARY(X, v_frexp_mant,                         mantissa_of(A)) \
    X(v_frexp_exp_i32_f32, "v1 f1",       integer, exponent_of(A)) \
    X(v_frexp_exp_i32_f64, "v1 f2",       integer, exponent_of(A)) \
    X(v_ldexp_f32,         "v1 f1 x1",    float,   ldexp(A, (int32_t)b.top)) \
    X(v_ldexp_f64,         "v2 f2 x1",    float,   ldexp(A, (int32_t)b.top)) \
    X(v_exp_f32,           "v1 f1",       float,   exp2(A)) \
    X(v_log_f32,           "v1 f1",       float,   log2(A)) \
    X(v_min3_f32,          "v1 f1 f1 f1", float,   real_min(real_min(A, B), C)) \
    X(v_max3_f32,          "v1 f1 f1 f1", float,   real_max(real_max(A, B), C)) \
    X(v_minmax_f32,        "v1 f1 f1 f1", float,   real_max(real_min(A, B), C)) \
    X(v_maxmin_f32,        "v1 f1 f1 f1", float,   real_min(real_max(A, B), C)) \
    X(v_med3_f32,          "v1 f1 f1 f1", float,   median(A, B, C)) \
    X(v_add_f32_clamp,     "v1 f1 f1",    float,   clamp(A + B)) \
    X(v_sub_f32_clamp,     "v1 f1 f1",    float,   clamp(A - B)) \
    X(v_mul_f32_clamp,     "v1 f1 f1",    float,   clamp(A * B)) \
    X(v_fma_f32_clamp,     "v1 f1 f1 f1", float,   clamp(fmaf((float)A, (float)B, (float)C))) \
    X(v_max_f32_clamp,     "v1 f1 f1",    float,   clamp(real_max(A, B))) \
    X(v_add_f64_clamp,     "v2 f2 f2",    float,   clamp(A + B)) \
    X(v_mul_f64_clamp,     "v2 f2 f2",    float,   clamp(A * B)) \
    X(v_fma_f64_clamp,     "v2 f2 f2 f2", float,   clamp(fma(A, B, C))) \
    X(v_max_f64_clamp,     "v2 f2 f2",    float,   clamp(real_max(A, B))) \
    X(v_cvt_f64_f32,       "v2 f1",       float,   A) \
    X(v_cvt_f32_f64,       "v1 f2",       float,   A) \
    X(v_cvt_f64_u32,       "v2 x1",       float,   a.top) \
    X(v_cvt_f64_i32,       "v2 x1",       float,   (int32_t)a.top) \
    X(v_cvt_u32_f64,       "v1 f2",       integer, A > 0 ? fmin(A, UINT32_MAX) : 0) \
    X(v_cvt_i32_f64,       "v1 f2",       integer, isnan(A) ? 0 : median(INT32_MIN, A, INT32_MAX))
/* clang-format on */

#define DEFINE_OPERATION(name, signature, kind, expression)                                        \
    DEFINE_REAL_FN(name##_lane, expression)                                                        \
    static void name(struct wave *wave, const struct instruction *instruction)                     \
    {                                                                                              \
        double results[MAX_LANES];                                                                 \
        reals_compute(wave, &instruction->operands[1], name##_lane, results);                      \
        reals_write_##kind(wave, &instruction->operands[0], results);                              \
    }

OPERATIONS(DEFINE_OPERATION)

#define ROW(name, signature, ...) OPCODE(#name, signature, name)

const struct opcode float_math_opcodes[] = {OPERATIONS(ROW){0}};
