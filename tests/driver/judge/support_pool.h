/* SPDX-License-Identifier: MIT */
/* Scripts of an MI210's pool: its blocks, and the fields of the queues that hold them. */
#ifndef TESTS_DRIVER_JUDGE_SUPPORT_POOL_H
#define TESTS_DRIVER_JUDGE_SUPPORT_POOL_H

#include "common/size.h"
#include "tests/driver/judge/support_script.h"

#define POOL (UINT64_C(0x7f00) << 32)
#define POOL_BYTES (4 * GIB)
#define RESERVE_BYTES (140 * MIB)
/* Where the first retained and the first use-once block go. */
#define LOW (POOL + RESERVE_BYTES)
#define HIGH (POOL + POOL_BYTES - USE_ONCE_BYTES)
#define DRIVER_FREE (60 * GIB)
#define NO_CUTOFF ((uint64_t)INT64_MAX)

enum {
    DEVICE_SLOTS = 3328,
    OTHER_BYTES = 2 << 20,
    /* As ROCm 6.3.3 programs it on gfx9. */
    DESCRIPTOR_WORD_3 = 0xea4fac,
};

/* Added to the next `queue-scratch` facts, where a repeated key overrides. */
extern const char *fault;

void block(const char *change, uint64_t base, uint64_t bytes);
void census(int64_t credit);
void program(unsigned queue, uint64_t base, uint64_t bytes, unsigned frame);
void begin_with(uint64_t pool_bytes, uint64_t reserve_bytes);
void begin(void);
unsigned ask(unsigned queue, unsigned frame);
void end_request(unsigned queue, unsigned launch, uint64_t base, unsigned frame);
void answer(unsigned queue, unsigned launch, uint64_t base, unsigned frame);
void retain_new(unsigned queue, uint64_t base);
void use_new_once(unsigned queue, uint64_t base);
void take_cached(unsigned queue, uint64_t base, unsigned frame);
void destroy(unsigned queue);
/* The driver refuses three times, and the request falls back on the reserve. */
void take_reserve(unsigned queue);
const struct verdict *judged(void);

#endif
