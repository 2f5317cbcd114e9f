/* SPDX-License-Identifier: MIT */
/* Sizes come from records and binaries, so they saturate instead of wrapping. */
#ifndef DRIVER_MODEL_ARITHMETIC_H
#define DRIVER_MODEL_ARITHMETIC_H

#include <stdint.h>

static inline uint64_t saturating_add(uint64_t a, uint64_t b)
{
    uint64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? UINT64_MAX : sum;
}

static inline uint64_t saturating_subtract(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}

static inline uint64_t saturating_multiply(uint64_t a, uint64_t b)
{
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

static inline uint64_t divide_up(uint64_t value, uint64_t divisor)
{
    return value / divisor + (value % divisor != 0);
}

static inline uint64_t round_up(uint64_t value, uint64_t multiple)
{
    return saturating_multiply(divide_up(value, multiple), multiple);
}

static inline uint64_t round_down(uint64_t value, uint64_t multiple)
{
    return value - value % multiple;
}

static inline uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

#endif
