/* SPDX-License-Identifier: MIT */
/*
 * Operands as rows of lanes. An operation computes every lane, which vectorises, and the execution
 * mask is applied when the result is written.
 */
#ifndef SIM_ISA_OPS_LANES_H
#define SIM_ISA_OPS_LANES_H

#include "common/inline.h"
#include "sim/isa/state.h"

enum {
    BLOCK_LANES = 32,
    MAX_SOURCES = 3
};

/*
 * A loop without a tail: the indices are signed so that the compiler can count a block's turns. Two
 * rows are the same or disjoint, so no lane depends on another.
 */
#define EACH_BLOCK(wave, first)                                                                    \
    for (ptrdiff_t first = 0, lanes_ = (wave)->lanes; (first) < lanes_; (first) += BLOCK_LANES)
/* NOLINTBEGIN(bugprone-macro-parentheses): OpenMP wants the bare variable. */
#define EACH_LANE_OF_BLOCK(first, lane)                                                            \
    _Pragma("omp simd") for (ptrdiff_t lane = (first); lane < (first) + BLOCK_LANES; lane++)
/* NOLINTEND(bugprone-macro-parentheses) */
#define EACH_LANE(wave, lane)                                                                      \
    EACH_BLOCK (wave, first_)                                                                      \
        EACH_LANE_OF_BLOCK (first_, lane)

struct row {
    _Alignas(ROW_ALIGNMENT) uint32_t lanes[MAX_LANES];
};

/* Each lane's bit in its half of a mask. Testing against a table vectorises; shifting may not. */
extern const struct row lane_bits;

/* The general cases of row_read and row_write: fields, negation and absolute values. */
const uint32_t *row_read_modified(const struct wave *wave, const struct operand *operand,
                                  unsigned word, struct row *spare);
const uint32_t *row_place_field(const struct wave *wave, const struct operand *operand,
                                const uint32_t *values, struct row *spare);

static inline bool is_modified(const struct operand *operand)
{
    return (operand->field | operand->flags) != 0;
}

static inline const uint32_t *row_broadcast(uint32_t value, struct row *row)
{
#pragma omp simd
    for (size_t lane = 0; lane < MAX_LANES; lane++)
        row->lanes[lane] = value;
    return row->lanes;
}

/* One word of an operand in every lane: a register itself, or else `spare`. */
static inline const uint32_t *row_read_word(const struct wave *wave, const struct operand *operand,
                                            unsigned word, struct row *spare)
{
    if (operand->kind == OPERAND_VECTOR)
        return vector_row(wave, operand, word);
    return row_broadcast(operand->kind == OPERAND_SCALAR ? wave->sgprs[operand->index + word]
                                                         : (uint32_t)(operand->value >> 32 * word),
                         spare);
}

static inline const uint32_t *row_read(const struct wave *wave, const struct operand *operand,
                                       struct row *spare)
{
    return is_modified(operand) ? row_read_modified(wave, operand, 0, spare)
                                : row_read_word(wave, operand, 0, spare);
}

/* Each lane of `result` comes from `chosen` where the mask has its bit, else from `other`. */
static inline void row_select(const struct wave *wave, uint64_t mask, const uint32_t *chosen,
                              const uint32_t *other, uint32_t *result)
{
    EACH_BLOCK (wave, first) {
        uint32_t bits = (uint32_t)(mask >> first);
        EACH_LANE_OF_BLOCK (first, lane) {
            uint32_t take = bits & lane_bits.lanes[lane] ? UINT32_MAX : 0;
            result[lane] = (chosen[lane] & take) | (other[lane] & ~take);
        }
    }
}

/* The mask of the active lanes in which `flags`, each 0 or all ones, is set. */
static inline uint64_t row_to_mask(const struct wave *wave, const uint32_t *flags)
{
    uint64_t mask = 0;
    EACH_BLOCK (wave, first) {
        uint32_t bits = 0;
        for (ptrdiff_t lane = first; lane < first + BLOCK_LANES; lane++)
            bits |= flags[lane] & lane_bits.lanes[lane];
        mask |= (uint64_t)bits << first;
    }
    return mask & active_lanes(wave);
}

/* Writes the active lanes of one word of a result. */
static inline void row_write(struct wave *wave, const struct operand *operand, unsigned word,
                             const uint32_t *values)
{
    struct row spare;
    if (is_modified(operand))
        values = row_place_field(wave, operand, values, &spare);
    uint32_t *row = vector_row(wave, operand, word);
    row_select(wave, active_lanes(wave), values, row, row);
}

/* Where to compute a result: in its register if all of that is replaced, or else in `spare`. */
static inline uint32_t *row_open(const struct wave *wave, const struct operand *operand,
                                 unsigned word, struct row *spare)
{
    bool direct = active_lanes(wave) == wave->all_lanes && !is_modified(operand);
    return direct ? vector_row(wave, operand, word) : spare->lanes;
}

static inline void row_close(struct wave *wave, const struct operand *operand, unsigned word,
                             const uint32_t *opened, const struct row *spare)
{
    if (opened == spare->lanes)
        row_write(wave, operand, word, opened);
}

typedef uint32_t lane_fn(uint32_t a, uint32_t b, uint32_t c, const struct instruction *instruction);

/* Operand 0 becomes a function of the next `sources`. Inlined, so that the function is too. */
static ALWAYS_INLINE void lanes_apply(struct wave *wave, const struct instruction *instruction,
                                      unsigned sources, lane_fn *function)
{
    const struct operand *operands = instruction->operands;
    struct row spares[MAX_SOURCES + 1];
    const uint32_t *a = row_read(wave, &operands[1], &spares[1]);
    const uint32_t *b = sources > 1 ? row_read(wave, &operands[2], &spares[2]) : a;
    const uint32_t *c = sources > 2 ? row_read(wave, &operands[3], &spares[3]) : a;
    uint32_t *result = row_open(wave, &operands[0], 0, &spares[0]);
    EACH_LANE (wave, lane)
        result[lane] = function(a[lane], b[lane], c[lane], instruction);
    row_close(wave, &operands[0], 0, result, &spares[0]);
}

/* A signature is three characters for each operand, the result included. */
#define SOURCE_COUNT(signature) (sizeof(signature) / 3 - 1)

/* Defines an instruction by an expression in one lane's a, b and c. */
#define DEFINE_TYPED_OPERATION(type, apply, name, signature, expression)                           \
    static ALWAYS_INLINE type name##_lane(type a, type b, type c,                                  \
                                          const struct instruction *instruction)                   \
    {                                                                                              \
        (void)b, (void)c, (void)instruction;                                                       \
        return (expression);                                                                       \
    }                                                                                              \
    static void name(struct wave *wave, const struct instruction *instruction)                     \
    {                                                                                              \
        apply(wave, instruction, SOURCE_COUNT(signature), name##_lane);                            \
    }
#define DEFINE_LANE_OPERATION(...) DEFINE_TYPED_OPERATION(uint32_t, lanes_apply, __VA_ARGS__)

/* v_bitop3: bit (4a + 2b + c) of the table is the result for those source bits. */
static inline uint32_t look_up_bits(uint32_t a, uint32_t b, uint32_t c, unsigned table)
{
    uint32_t result = 0;
#pragma GCC unroll 8
    for (unsigned term = 0; term < 8; term++)
        result |=
            (term & 4 ? a : ~a) & (term & 2 ? b : ~b) & (term & 1 ? c : ~c) & -(table >> term & 1);
    return result;
}

#endif
