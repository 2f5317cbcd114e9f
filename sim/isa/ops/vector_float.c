/* SPDX-License-Identifier: MIT */
/*
 * Plain arithmetic on 32-bit floats, which the sequences that divide integers also need. Results
 * are rounded to nearest and keep denormals, which is how HIP kernels start.
 */
#include "sim/isa/ops/arithmetic.h"
#include "sim/isa/ops/families.h"
#include "sim/isa/ops/lanes.h"

static inline float flush_denormal(float value)
{
    const uint32_t exponent = 0x7f800000;
    return as_bits(value) & exponent ? value : as_float(as_bits(value) & FLOAT_SIGN);
}

/* v_mad rounds twice and has no denormals. */
static inline float unfused(float a, float b, float c)
{
    float product = flush_denormal(flush_denormal(a) * flush_denormal(b));
    return flush_denormal(product + flush_denormal(c));
}

#define A as_float(a)
#define B as_float(b)
#define C as_float(c)

/* clang-format off */
#define OPERATIONS(X) \
    X(v_add_f32,        "v1 f1 f1",    as_bits(A + B)) \
    X(v_sub_f32,        "v1 f1 f1",    as_bits(A - B)) \
    X(v_subrev_f32,     "v1 f1 f1",    as_bits(B - A)) \
    X(v_mul_f32,        "v1 f1 f1",    as_bits(A * B)) \
    X(v_min_f32,        "v1 f1 f1",    float_min(a, b)) \
    X(v_max_f32,        "v1 f1 f1",    float_max(a, b)) \
    X(v_fma_f32,        "v1 f1 f1 f1", as_bits(fmaf(A, B, C))) \
    X(v_fmac_f32,       "v1 f1 f1 =1", as_bits(fmaf(A, B, C))) \
    X(v_mad_f32,        "v1 f1 f1 f1", as_bits(unfused(A, B, C))) \
    X(v_mac_f32,        "v1 f1 f1 =1", as_bits(unfused(A, B, C))) \
    X(v_rcp_f32,        "v1 f1",       as_bits(1 / A)) \
    X(v_trunc_f32,      "v1 f1",       as_bits(truncf(A))) \
    X(v_cvt_u32_f32,    "v1 f1",       float_to_u32(A)) \
    X(v_cvt_i32_f32,    "v1 f1",       float_to_i32(A)) \
    X(v_cvt_f32_u32,    "v1 x1",       as_bits((float)a)) \
    X(v_cvt_f32_i32,    "v1 x1",       as_bits((float)(int32_t)a)) \
    X(v_cvt_f32_ubyte0, "v1 x1",       as_bits((float)(a & 0xff))) \
    X(v_cvt_f32_ubyte1, "v1 x1",       as_bits((float)(a >> 8 & 0xff))) \
    X(v_cvt_f32_ubyte2, "v1 x1",       as_bits((float)(a >> 16 & 0xff))) \
    X(v_cvt_f32_ubyte3, "v1 x1",       as_bits((float)(a >> 24)))
/* clang-format on */

OPERATIONS(DEFINE_LANE_OPERATION)

#define ROW(name, signature, expression) OPCODE(#name, signature, name, .modifiers = MODIFIER_SDWA)

const struct opcode VARIANT_TABLE(vector_float)[] = {OPERATIONS(ROW){0}};
