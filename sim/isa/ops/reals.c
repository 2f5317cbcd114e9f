/* SPDX-License-Identifier: MIT */
#include "sim/isa/ops/reals.h"

#include "sim/isa/ops/arithmetic.h"
#include "sim/isa/ops/lanes.h"

static void read_source(const struct wave *wave, const struct operand *operand, struct real *reals)
{
    const bool is_double = operand->words == 2;
    struct row spares[2];
    const uint32_t *low = row_read_word(wave, operand, 0, &spares[0]);
    const uint32_t *top = row_read_modified(wave, operand, is_double, &spares[1]);
    for (size_t lane = 0; lane < wave->lanes; lane++)
        reals[lane] = (struct real){
            .value =
                is_double ? as_double((uint64_t)top[lane] << 32 | low[lane]) : as_float(top[lane]),
            .top = top[lane],
            .is_double = is_double,
        };
}

void reals_compute(const struct wave *wave, const struct operand *sources, real_fn *function,
                   double *results)
{
    struct real reals[MAX_SOURCES][MAX_LANES];
    for (size_t source = 0; source < MAX_SOURCES; source++)
        read_source(wave, &sources[source], reals[source]);
    for (size_t lane = 0; lane < wave->lanes; lane++)
        results[lane] = function(reals[0][lane], reals[1][lane], reals[2][lane]);
}

void reals_write_float(struct wave *wave, const struct operand *operand, const double *results)
{
    for (unsigned word = 0; word < operand->words; word++) {
        struct row row = {0};
        for (size_t lane = 0; lane < wave->lanes; lane++)
            row.lanes[lane] = operand->words == 2
                                  ? (uint32_t)(double_bits(results[lane]) >> 32 * word)
                                  : as_bits((float)results[lane]);
        row_write(wave, operand, word, row.lanes);
    }
}

void reals_write_integer(struct wave *wave, const struct operand *operand, const double *results)
{
    struct row row = {0};
    for (size_t lane = 0; lane < wave->lanes; lane++)
        row.lanes[lane] = (uint32_t)(int64_t)results[lane];
    row_write(wave, operand, 0, row.lanes);
}

void reals_write_mask(struct wave *wave, const struct operand *operand, const double *results)
{
    uint64_t mask = 0;
    for (size_t lane = 0; lane < wave->lanes; lane++)
        mask |= (uint64_t)(results[lane] != 0) << lane;
    mask_write(wave, operand->index, mask & active_lanes(wave));
}
