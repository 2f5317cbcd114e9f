/* SPDX-License-Identifier: MIT */
/* Plain C with no undefined behaviour, so a difference is the interpreter's or the compiler's. */
#include "tests/sim/isa/program_macros.h"

INLINE void arithmetic_32(u32 a, u32 b, u32 c, u32 *out)
{
    int32_t x = (int32_t)a, y = (int32_t)b, z = (int32_t)c;
    u32 count = c & 31, sum, difference;
    u32 carry = __builtin_add_overflow(a, c, &sum),
        borrow = __builtin_sub_overflow(b, c, &difference);
    EMIT(a + b, a - b, 1000 - a, a + b + c, a * b, a * b + c, a * 31, b + 0x7654, c - 0x7654);
    EMIT(sum, carry, difference, borrow, a + (b < c), a - (c < b), (a << 2) + b, (a + c) << 3);
    EMIT((u64)a * b >> 32, (int64_t)x * y >> 32, (a >> 8) * (b >> 8), (a >> 8) * (c >> 8) + b);
    EMIT((u32)(x >> 8) * (u32)(y >> 8), (u32)(x >> 8) * (u32)(z >> 8) + b);
    EMIT((u64)(b >> 8) * (c >> 8) >> 32, (int64_t)(y >> 8) * (z >> 8) >> 32);
    EMIT(a / (b | 1), a % (c | 1), x / ((y >> 1 | 1) * 2), x % ((z >> 1 | 1) * 2), a / 7, x / 10);
    EMIT((a & 0xffff) / ((b & 0xff) + 1), ((int16_t)a | 1) / ((int8_t)c | 1));
    EMIT(a & b, a | b, a ^ b, ~a, b & ~c, b | ~c, ~(a ^ c), ~(b & c), ~(b | c), b ^ c ^ sum);
    EMIT((a & sum) | (~a & c), (sum & c) | b, a | c | difference, (a ^ sum) + c, a << 7 | b);
    EMIT(a << count, a >> count, x >> count, a << count | a >> (-count & 31), (1U << count) - 1);
    EMIT(((u64)a << 32 | b) >> count, a >> 5 & 0x7ff, (int32_t)(a << 5) >> 20, (int8_t)b,
         (int16_t)b);
    EMIT(b | 1U << count, b & ~(1U << count), b >> count & 1 ? a : c, a & 0x100 ? b : c);
    EMIT(MIN(a, b), MAX(a, b), MIN(x, y), MAX(x, y), x < 0 ? -a : a, MIN(MAX(z, -99), 1000));
    EMIT(MIN(MIN(a, c), sum), MAX(MAX(a, c), sum), MIN(MIN(x, z), (int32_t)sum));
    EMIT(MAX(MAX(x, z), (int32_t)sum), MAX(MIN(b, c), sum), MIN(MAX(b, sum), a),
         MIN(MAX(c, 9), 60));
    EMIT(a > b ? a - b : 0, a + b < a ? UINT32_MAX : a + b, ORDER(a, b), ORDER(x, y));
    EMIT(a <= c ? b : sum, x >= z ? b : sum, b > 0x9000 ? a : c, y < -0x1234 ? a : c);
    EMIT(__builtin_popcount(a), b ? __builtin_clz(b) : 32, c ? __builtin_ctz(c) : 32);
    EMIT(__builtin_bswap32(a), (a & 0xffff) | b << 16, a >> 16 | (c & 0xffff0000));
    EMIT((a & 0xff00ff00) | (c >> 8 & 0xff00ff), (a >> 24) + (b >> 8 & 0xff), (a >> 16) ^ (u8)c);
}

INLINE void arithmetic_64(const u32 *in, u32 *out)
{
    u64 a = (u64)in[1] << 32 | in[0], b = (u64)in[3] << 32 | in[2];
    int64_t x = (int64_t)a, y = (int64_t)b;
    u32 count = in[4] & 63;
    EMIT_AS(u64, a + b, a - b, 5 - a, a * b, (a << 3) + b, a + 0xfffffff0, a - 0x12345678);
    EMIT_AS(u64, (u64)in[4] * in[5] + a, (u64)((int64_t)(int32_t)in[4] * (int32_t)in[5]) + b);
    EMIT_AS(u64, a / (b | 1), a % (in[4] | 1), x / ((y >> 1 | 1) * 2), a / 1000);
    EMIT_AS(u64, a << count, a >> count, x >> count, a & b, a | ~b, a ^ b, a & 0xffffff00);
    EMIT_AS(u64, MIN(a, b), MAX(x, y), (int32_t)in[5], (int16_t)in[5], in[6] & 1 ? a : 0x80000000);
    EMIT(ORDER(a, b), ORDER(x, y), a > 0x90000000, x < -0x70000000, __builtin_popcountll(a));
    EMIT(a ? __builtin_clzll(a) : 64, b ? __builtin_ctzll(b) : 64, a >> count & 1 ? 3 : in[7]);
}

PROGRAM(vector_32)
{
    arithmetic_32(in[0], in[1], in[2], out);
}

PROGRAM(scalar_32)
{
    arithmetic_32(uniform[0], uniform[1], uniform[2], out);
}

PROGRAM(vector_64)
{
    arithmetic_64(in, out);
}

PROGRAM(scalar_64)
{
    arithmetic_64(uniform, out);
}

PROGRAM(vector_16)
{
    const u16 *halves = (const u16 *)in;
    u16 a = halves[0], b = halves[1], c = halves[3], count = c & 15;
    int16_t x = (int16_t)a, y = (int16_t)b;
    u8 p = ((const u8 *)in)[9], q = ((const u8 *)in)[14];
    EMIT_AS(u16, a + b, a - b, 77 - a, (u32)a * b, (u32)a * c + b, a << count, a >> count,
            x >> count);
    EMIT_AS(u16, MIN(a, b), MAX(a, c), MIN(x, y), MAX(x, -5), ORDER(a, b), ORDER(x, y), a / 3, ~c);
    EMIT_AS(u16, a > b ? a - b : 0, (a & c) ^ b, a | c, p < q ? a : b);
    EMIT_AS(u8, p + q, p * q, p >> (q & 7), (int8_t)p >> (q & 7), MIN(p, q), p ^ a, q - b, p / 5);
    EMIT((u32)a * b + in[5], (u32)(x * y) + in[6], (u16)(a + c), (int16_t)(b - c));
}

PROGRAM(packed)
{
    u16x2 a = (u16x2)in[0], b = (u16x2)in[1], counts = (u16x2)(in[2] & 0x000f000f);
    u16x2 swapped = {b[1], b[0]}, doubled = {a[1], a[1]};
    EMIT((u32)(a + b), (u32)(a - swapped), (u32)(doubled * b), (u32)(a + 3), (u32)(b - 1000));
    EMIT((u32)(a << counts), (u32)(a >> counts), (u32)((i16x2)a >> (i16x2)counts), (u32)(a < b));
    EMIT((u32)(a * swapped + (u16x2)uniform[0]));
}

PROGRAM(divergence)
{
    u32 value = in[0];
    for (u32 round = 0; round < in[1] % 9; round++) {
        switch ((value >> 7) % 5) {
        case 0:
            out[1 + round] = value;
            continue;
        case 1:
            for (; value % 3 != 0 && value > 40; value >>= 1)
                out[20 + value % 8] += value;
            break;
        case 2:
            if (value < in[2] && uniform[round % INPUT_WORDS] & 1)
                return;
            break;
        default:
            out[30 + round] ^= lane;
        }
        value = value * 69069 + in[round % INPUT_WORDS];
    }
    out[0] = value;
}

NOT_INLINE u32 descend(u32 depth, u32 value, const u32 *parent) /* NOLINT(misc-no-recursion) */
{
    u32 frame[5];
    for (u32 word = 0; word < 5; word++)
        frame[word] = value * (word + 3) + parent[(value + word) % 5];
    if (depth)
        value = descend(depth - 1, value * 5 + 1, frame);
    return value ^ frame[value % 5];
}

NOT_INLINE u32 twist(u32 value)
{
    return value * 33 ^ value >> 9;
}

NOT_INLINE u32 fold(u32 value)
{
    return value + (value >> 16);
}

PROGRAM(calls)
{
    u32 (*function)(u32) = in[2] & 4 ? twist : fold;
    CONCEAL(function);
    EMIT(descend(in[0] % 6, in[1], in), function(in[3]), in[4] & 1 ? twist(in[5]) : 0);
}

/* From a lane that is on, and in the same half of the wave. */
PROGRAM(shuffle)
{
    EMIT(FIRST_INPUT_OF(lane & (in[1] | 32)));
}

/* More values than a lane has registers for, in a work-group of the default limit of 1024. */
PROGRAM(spills)
{
    enum {
        LIVE_VALUES = 240
    };
    u32 values[LIVE_VALUES];
#pragma GCC unroll 240
    for (u32 i = 0; i < LIVE_VALUES; i++) {
        values[i] = in[i % INPUT_WORDS] + i;
        CONCEAL(values[i]);
    }
#pragma GCC unroll 240
    for (u32 i = 0; i < LIVE_VALUES; i++) {
        CONCEAL(values[LIVE_VALUES - 1 - i]);
        out[i] = values[LIVE_VALUES - 1 - i];
    }
}

enum {
    AREA_WORDS = 16,
    AREA_BYTES = AREA_WORDS * 4
};

#define BARRIER() __asm__ volatile("" : : : "memory")
#define AT(type, choice) ((type *)area)[(choice) % (AREA_BYTES / sizeof(type))]

struct __attribute__((packed)) unaligned {
    u32 value;
};

/* Stores and loads of every width, each at a place that `choices` decides. */
INLINE void mix_widths(u32 *area, const u32 *choices, const u32 *in, u32 *out)
{
    typedef u32 u32x4 __attribute__((vector_size(16)));
    typedef struct {
        u32 words[3];
    } u32x3;
    for (u32 word = 0; word < AREA_WORDS; word++)
        area[word] = in[word % INPUT_WORDS] * (2 * word + 1);
    BARRIER();
    AT(u32x4, choices[0]) = *(const u32x4 *)in;
    AT(u32x3, choices[1]) = *(const u32x3 *)(in + 4);
    AT(u64, choices[2]) = (u64)in[0] * in[1];
    AT(u16, choices[3]) = (u16)in[2];
    AT(u16, choices[4]) = (u16)(in[2] >> 16);
    AT(u8, choices[5]) = (u8)in[3];
    AT(u8, choices[6]) = (u8)(in[3] >> 16);
    ((struct unaligned *)((u8 *)area + choices[7] % (AREA_BYTES - 3)))->value = in[4];
    BARRIER();
    *(u32x4 *)out = AT(u32x4, choices[7]);
    *(u32x3 *)(out + 4) = AT(u32x3, choices[6]);
    out += 8;
    EMIT_AS(u64, AT(u64, choices[5]));
    EMIT(AT(u8, choices[0]), AT(int8_t, choices[1]), AT(u16, choices[2]), AT(int16_t, choices[3]));
    EMIT((u32)((u16x2){AT(u16, choices[4]), AT(u16, choices[0])} + (u16x2)in[5]));
    EMIT((u32)((u16x2){AT(int8_t, choices[2]), AT(u8, choices[3])} + (u16x2)in[6]));
    EMIT(((struct unaligned *)((u8 *)area + choices[4] % (AREA_BYTES - 3)))->value);
    for (u32 word = 0; word < AREA_WORDS; word++)
        out[word] = area[word];
}

PROGRAM(private_widths)
{
    _Alignas(16) u32 area[AREA_WORDS];
    mix_widths(area, in, in, out);
}

/* The same place in every lane, with some lanes off: the whole-row path. */
PROGRAM(private_rows)
{
    _Alignas(16) u32 area[AREA_WORDS];
    if (uniform[0] & 1 || in[7] & 1)
        mix_widths(area, uniform, in, out);
}

enum {
    MOST_LANES = 64
};

/* One instruction reaches private memory, LDS or global memory, depending on the lane. */
PROGRAM(generic_widths)
{
    SHARED _Alignas(16) u32 shared[MOST_LANES][AREA_WORDS];
    _Alignas(16) u32 area[AREA_WORDS];
    u32 choice = uniform[0] & 1 ? 0 : in[7] % 3;
    u32 *pointer = choice == 0 ? area : choice == 1 ? (u32 *)shared[lane] : out + 64;
    CONCEAL(pointer);
    mix_widths(pointer, in, in, out);
}

PROGRAM(global_widths)
{
    mix_widths(out + 64, in, in, out);
}

PROGRAM(shared_widths)
{
    SHARED _Alignas(16) u32 shared[MOST_LANES][AREA_WORDS];
    mix_widths((u32 *)shared[lane], in, in, out);
}

#define ATOMIC_SEQUENCE(type, place, value)                                                        \
    do {                                                                                           \
        type expected = __atomic_exchange_n(place, value, __ATOMIC_RELAXED);                       \
        EMIT_AS(type, expected, __atomic_fetch_add(place, in[2], __ATOMIC_RELAXED));               \
        EMIT_AS(type, __atomic_fetch_sub(place, in[3], __ATOMIC_SEQ_CST));                         \
        EMIT_AS(type, __atomic_fetch_or(place, in[4], __ATOMIC_RELAXED));                          \
        EMIT_AS(type, __atomic_fetch_xor(place, value, __ATOMIC_RELAXED));                         \
        expected = __atomic_and_fetch(place, ~(type)in[5], __ATOMIC_RELAXED) + (in[6] & 1);        \
        EMIT_AS(type, __atomic_compare_exchange_n(place, &expected, value, 0, __ATOMIC_RELAXED,    \
                                                  __ATOMIC_RELAXED));                              \
    } while (0)

INLINE void mix_atomics(u64 *places, const u32 *in, u32 *out)
{
    u32 *narrow = (u32 *)places;
    ATOMIC_SEQUENCE(u32, narrow, in[0]);
    ATOMIC_SEQUENCE(u64, places + 1, (u64)in[0] << 32 | in[1]);
    *(float *)(narrow + 1) = (float)in[0];
    *(double *)(places + 2) = in[1];
    BARRIER();
    FLOAT_ADD((float *)(narrow + 1), (float)in[2]);
    FLOAT_ADD((double *)(places + 2), 0.3 * in[3]);
    BARRIER();
    EMIT_AS(u64, places[0], places[1], places[2]);
}

PROGRAM(atomics)
{
    mix_atomics((u64 *)(out + 64), in, out);
}

PROGRAM(shared_atomics)
{
    SHARED u64 shared[MOST_LANES][3];
    shared[lane][0] = shared[lane][1] = in[7];
    mix_atomics((u64 *)shared[lane], in, out);
}
