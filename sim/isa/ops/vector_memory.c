/* SPDX-License-Identifier: MIT */
/* How each kind of vector memory instruction forms its lanes' addresses. */
#include "sim/isa/ops/access.h"
#include "sim/isa/ops/families.h"
#include "sim/isa/ops/lanes.h"
#include "sim/isa/program.h"

enum {
    WORD_BYTES = sizeof(uint32_t),
    STRIDE64_ELEMENTS = 64,
    FLAT_LANE_SHIFT = 20, /* in the upper word of a flat pointer */
};

/* A buffer descriptor's fields, as gfx9 and gfx10 lay them out. */
enum {
    DESCRIPTOR_BASE_BITS = 48,
    DESCRIPTOR_STRIDE_SHIFT = 16, /* word 1 */
    DESCRIPTOR_STRIDE_MASK = 0x3fff,
    DESCRIPTOR_SWIZZLE_SHIFT = 31,
    DESCRIPTOR_INDEX_STRIDE_SHIFT = 21, /* word 3 */
    DESCRIPTOR_INDEX_STRIDE_MASK = 3,
    DESCRIPTOR_SMALLEST_INDEX_STRIDE = 8,
    DESCRIPTOR_ADD_LANE_SHIFT = 23,
};

/* An instruction's operands by their roles. */
struct roles {
    const struct operand *result; /* NULL if it has none; so is `data` */
    const struct operand *address;
    const struct operand *data;
    const struct operand *base;
};

/* Every kind but buffer_* orders them result, address, data, base. */
static inline struct roles roles_of(const struct instruction *instruction)
{
    const struct operand *next = instruction->operands;
    struct roles roles = {0};
    if (instruction->access.returns)
        roles.result = next++;
    roles.address = next++;
    if (instruction->access.kind != ACCESS_LOAD)
        roles.data = next++;
    roles.base = next;
    return roles;
}

/* A transfer whose results wait in rows of their own, since they may replace the addresses. */
struct staged_transfer {
    struct row results[MAX_ACCESS_WORDS];
    struct row data_field;
    struct transfer transfer;
};

static void stage(const struct wave *wave, const struct instruction *instruction,
                  const struct roles *roles, struct staged_transfer *staged)
{
    struct transfer *transfer = &staged->transfer;
    *transfer = (struct transfer){.form = instruction->access};
    for (unsigned word = 0; roles->data && word < roles->data->words; word++)
        transfer->data[word] = word ? vector_row(wave, roles->data, word)
                                    : row_read(wave, roles->data, &staged->data_field);
    for (unsigned word = 0; roles->result && word < roles->result->words; word++)
        transfer->result[word] = staged->results[word].lanes;
}

static void deliver(struct wave *wave, const struct roles *roles,
                    const struct staged_transfer *staged)
{
    for (unsigned word = 0; roles->result && word < roles->result->words; word++)
        row_write(wave, roles->result, word, staged->results[word].lanes);
}

/* True if all active lanes, of which there is at least one, hold the same value. */
static inline bool is_uniform(const struct wave *wave, const struct operand *operand, unsigned word,
                              uint32_t *value)
{
    *value = 0;
    if (operand->kind != OPERAND_VECTOR)
        return true;
    uint64_t active = active_lanes(wave);
    const uint32_t *row = vector_row(wave, operand, word);
    uint32_t expected = row[__builtin_ctzll(active)], differences = 0;
    EACH_BLOCK (wave, first) {
        uint32_t bits = (uint32_t)(active >> first);
        for (ptrdiff_t lane = first; lane < first + BLOCK_LANES; lane++)
            differences |= (row[lane] ^ expected) & (bits & lane_bits.lanes[lane] ? UINT32_MAX : 0);
    }
    *value = expected;
    return differences == 0;
}

static inline void copy_row(const struct wave *wave, uint32_t *to, const uint32_t *from)
{
    uint64_t active = active_lanes(wave);
    if (active == wave->all_lanes) {
        EACH_LANE (wave, lane)
            to[lane] = from[lane];
        return;
    }
    while (active) {
        unsigned lane = take_lane(&active);
        to[lane] = from[lane];
    }
}

static inline uint32_t offset_scale(const struct instruction *instruction)
{
    return instruction->scales_offset ? instruction->access.bytes : 1;
}

/* The fast path: when all lanes name the same private words, each word is one row of memory. */
static inline bool move_whole_rows(struct wave *wave, const struct instruction *instruction,
                                   const struct roles *roles, const struct private_layout *layout,
                                   uint32_t shift)
{
    const struct access_form *form = &instruction->access;
    uint32_t offset;
    if (form->bytes < WORD_BYTES || form->kind == ACCESS_ATOMIC || layout->lanes != wave->lanes ||
        layout->ignores_lane || !is_uniform(wave, roles->address, 0, &offset))
        return false;
    offset = offset * offset_scale(instruction) + shift;
    uint64_t address = layout->base + (uint64_t)offset * wave->lanes;
    uint64_t bytes = form->bytes * wave->lanes;
    if ((offset | address) % WORD_BYTES != 0 || !access_is_in_slot(wave, address, bytes))
        return false;
    /* Rows that are neighbours on the GPU may be far apart on the host. */
    uint32_t *rows[MAX_ACCESS_WORDS];
    const unsigned words = form->bytes / WORD_BYTES;
    const uint64_t row_bytes = WORD_BYTES * wave->lanes;
    const bool writes = roles->data != NULL;
    for (unsigned word = 0; word < words; word++, address += row_bytes) {
        rows[word] = (void *)program_memory(wave->program, address, row_bytes, writes);
        if (!rows[word] || (wave->setup.caches &&
                            !access_rows_pass_caches(wave, address, rows[word], row_bytes, writes)))
            return false;
    }
    for (unsigned word = 0; word < words; word++) {
        if (writes)
            copy_row(wave, rows[word], vector_row(wave, roles->data, word));
        else if (roles->result)
            copy_row(wave, vector_row(wave, roles->result, word), rows[word]);
    }
    return true;
}

static void move_private_lanes(struct wave *wave, const struct instruction *instruction,
                               const struct roles *roles, const struct private_layout *layout,
                               uint32_t shift)
{
    struct staged_transfer staged;
    struct row spare, offsets;
    const uint32_t *given = row_read_word(wave, roles->address, 0, &spare);
    EACH_LANE (wave, lane)
        offsets.lanes[lane] = given[lane] * offset_scale(instruction);
    stage(wave, instruction, roles, &staged);
    access_private(wave, &staged.transfer, active_lanes(wave), layout, offsets.lanes, shift);
    deliver(wave, roles, &staged);
}

static inline void move_private(struct wave *wave, const struct instruction *instruction,
                                const struct roles *roles, const struct private_layout *layout,
                                uint32_t shift)
{
    if (active_lanes(wave) && !move_whole_rows(wave, instruction, roles, layout, shift))
        move_private_lanes(wave, instruction, roles, layout, shift);
}

static inline struct private_layout flat_scratch_layout(const struct wave *wave)
{
    return (struct private_layout){.base = pair_read(wave, REGISTER_FLAT_SCRATCH),
                                   .lanes = wave->lanes};
}

static bool has_negative_base(const struct wave *wave, const struct roles *roles)
{
    if ((int32_t)scalar_read(wave, roles->base) < 0)
        return true;
    if (roles->address->kind != OPERAND_VECTOR)
        return false;
    struct row signs;
    const uint32_t *bases = vector_row(wave, roles->address, 0);
    EACH_LANE (wave, lane)
        signs.lanes[lane] = -(bases[lane] >> 31);
    return row_to_mask(wave, signs.lanes) != 0;
}

static void scratch(struct wave *wave, const struct instruction *instruction)
{
    enum {
        FIRST_GENERATION_WITH_SIGNED_BASES = 12
    };
    struct roles roles = roles_of(instruction);
    /* LLVM's isFlatScratchBaseLegal: older chips take a base as unsigned, whatever the offset. */
    if (wave->setup.guarded && instruction->generation < FIRST_GENERATION_WITH_SIGNED_BASES &&
        has_negative_base(wave, &roles)) {
        wave_fail(wave, WAVE_FAULT_OUTSIDE_SLOT, "a scratch access has a negative base register");
        return;
    }
    struct private_layout layout = flat_scratch_layout(wave);
    move_private(wave, instruction, &roles, &layout,
                 (uint32_t)scalar_read(wave, roles.base) + instruction->offset);
}

/* Operands: data, offset, descriptor, and a scalar offset that is not interleaved. */
static void buffer(struct wave *wave, const struct instruction *instruction)
{
    const struct operand *operands = instruction->operands;
    const uint32_t *descriptor = &wave->sgprs[operands[2].index];
    const uint64_t base =
        pair_read(wave, operands[2].index) % (UINT64_C(1) << DESCRIPTOR_BASE_BITS) +
        scalar_read(wave, &operands[3]);
    const bool swizzles = descriptor[1] >> DESCRIPTOR_SWIZZLE_SHIFT;
    const bool adds_lane = descriptor[3] >> DESCRIPTOR_ADD_LANE_SHIFT & 1;
    /* One that leads into the wave's slot came from the runtime, and is obeyed even if it is wrong.
     */
    if (!(swizzles && adds_lane) &&
        (base < wave->setup.slot_begin || base >= wave->setup.slot_end)) {
        wave_fail(wave, WAVE_FAULT_UNSUPPORTED,
                  "the buffer descriptor %08x %08x %08x %08x does not describe scratch",
                  descriptor[0], descriptor[1], descriptor[2], descriptor[3]);
        return;
    }
    const uint32_t index_stride =
        descriptor[3] >> DESCRIPTOR_INDEX_STRIDE_SHIFT & DESCRIPTOR_INDEX_STRIDE_MASK;
    const uint32_t lanes = swizzles ? DESCRIPTOR_SMALLEST_INDEX_STRIDE << index_stride : 1;
    struct private_layout layout = {
        .base = base,
        .lanes = lanes,
        .group_stride = (descriptor[1] >> DESCRIPTOR_STRIDE_SHIFT & DESCRIPTOR_STRIDE_MASK) * lanes,
        .ignores_lane = !adds_lane,
    };
    struct roles roles = {.address = &operands[1]};
    *(instruction->access.returns ? &roles.result : &roles.data) = &operands[0];
    move_private(wave, instruction, &roles, &layout, (uint32_t)instruction->offset);
}

/* A 64-bit address in each lane, or a 32-bit one to add to a scalar base. */
static void form_addresses(const struct wave *wave, const struct instruction *instruction,
                           const struct roles *roles, uint64_t *addresses)
{
    struct row zeros;
    uint64_t base = scalar_read(wave, roles->base) + instruction->offset;
    const uint32_t *low = vector_row(wave, roles->address, 0);
    const uint32_t *high =
        roles->address->words == 2 ? vector_row(wave, roles->address, 1) : row_broadcast(0, &zeros);
    const bool is_signed = roles->address->words == 1 && instruction->generation >= GENERATION_12_5;
    if (is_signed) {
        EACH_LANE (wave, lane)
            addresses[lane] = base + (uint64_t)(int32_t)low[lane] * offset_scale(instruction);
        return;
    }
    EACH_LANE (wave, lane)
        addresses[lane] = base + (low[lane] | (uint64_t)high[lane] << 32);
}

static void global(struct wave *wave, const struct instruction *instruction)
{
    struct roles roles = roles_of(instruction);
    struct staged_transfer staged;
    uint64_t addresses[MAX_LANES];
    form_addresses(wave, instruction, &roles, addresses);
    stage(wave, instruction, &roles, &staged);
    access_global(wave, &staged.transfer, active_lanes(wave), addresses);
    deliver(wave, &roles, &staged);
}

static uint64_t lanes_in_aperture(const struct wave *wave, const struct operand *address,
                                  unsigned base_register, uint32_t lane_step)
{
    struct row flags;
    const uint32_t *high = vector_row(wave, address, 1);
    uint32_t aperture = wave->sgprs[base_register + 1];
    EACH_LANE (wave, lane)
        flags.lanes[lane] = high[lane] == aperture + (uint32_t)lane * lane_step ? UINT32_MAX : 0;
    return row_to_mask(wave, flags.lanes);
}

static void flat(struct wave *wave, const struct instruction *instruction)
{
    struct roles roles = roles_of(instruction);
    struct private_layout layout = flat_scratch_layout(wave);
    uint32_t shift = (uint32_t)instruction->offset;
    uint64_t active = active_lanes(wave);
    /* A pointer into another lane's scratch is not modelled, and faults. */
    const uint32_t lane_step =
        instruction->generation >= GENERATION_12_5 ? 1 << FLAT_LANE_SHIFT : 0;
    uint64_t private = lanes_in_aperture(wave, roles.address, REGISTER_PRIVATE_BASE, lane_step);
    if (private == active) {
        move_private(wave, instruction, &roles, &layout, shift);
        return;
    }
    uint64_t shared = lanes_in_aperture(wave, roles.address, REGISTER_SHARED_BASE, 0);
    const uint32_t *offsets = vector_row(wave, roles.address, 0);
    struct staged_transfer staged;
    uint64_t addresses[MAX_LANES];
    form_addresses(wave, instruction, &roles, addresses);
    stage(wave, instruction, &roles, &staged);
    access_private(wave, &staged.transfer, private, &layout, offsets, shift);
    if (wave->state != WAVE_FAULTED)
        access_global(wave, &staged.transfer, active & ~private & ~shared, addresses);
    access_shared(wave, &staged.transfer, shared, offsets, shift);
    deliver(wave, &roles, &staged);
}

static void lds(struct wave *wave, const struct instruction *instruction)
{
    struct roles roles = roles_of(instruction);
    struct staged_transfer staged;
    stage(wave, instruction, &roles, &staged);
    access_shared(wave, &staged.transfer, active_lanes(wave), vector_row(wave, roles.address, 0),
                  (uint32_t)instruction->offset);
    deliver(wave, &roles, &staged);
}

/* The new and the expected value are separate operands here, and gfx11 turned them round. */
static void lds_compare_swap(struct wave *wave, const struct instruction *instruction)
{
    struct roles roles = roles_of(instruction);
    const bool new_is_first = instruction->generation >= 11;
    const struct operand *values = roles.address + 1;
    const unsigned words = values->words;
    struct staged_transfer staged;
    stage(wave, instruction, &roles, &staged);
    for (unsigned word = 0; word < words; word++) {
        staged.transfer.data[word] = vector_row(wave, &values[!new_is_first], word);
        staged.transfer.data[words + word] = vector_row(wave, &values[new_is_first], word);
    }
    access_shared(wave, &staged.transfer, active_lanes(wave), vector_row(wave, roles.address, 0),
                  (uint32_t)instruction->offset);
    deliver(wave, &roles, &staged);
}

/* Two elements, at offsets that count `stride` elements. A store has an operand for each. */
static void move_lds_pair(struct wave *wave, const struct instruction *instruction, uint32_t stride)
{
    struct roles roles = roles_of(instruction);
    const uint32_t offsets[] = {instruction->offset, instruction->second_offset};
    unsigned words = instruction->access.bytes / WORD_BYTES;
    struct staged_transfer staged = {0};
    for (unsigned element = 0; element < 2; element++) {
        struct transfer transfer = {.form = instruction->access};
        for (unsigned word = 0; word < words; word++) {
            if (roles.data)
                transfer.data[word] = vector_row(wave, &roles.data[element], word);
            else
                transfer.result[word] = staged.results[element * words + word].lanes;
        }
        access_shared(wave, &transfer, active_lanes(wave), vector_row(wave, roles.address, 0),
                      offsets[element] * stride * instruction->access.bytes);
    }
    deliver(wave, &roles, &staged);
}

static void lds_pair(struct wave *wave, const struct instruction *instruction)
{
    move_lds_pair(wave, instruction, 1);
}

static void lds_pair_stride64(struct wave *wave, const struct instruction *instruction)
{
    move_lds_pair(wave, instruction, STRIDE64_ELEMENTS);
}

/* clang-format off */
/* Suffix, operand, bytes, signed. */
#define LOADS(X) \
    X("u8",  "v1", 1, false)     X("i8",  "v1", 1, true) \
    X("u16", "v1", 2, false)     X("i16", "v1", 2, true) \
    X("b32", "v1", 4, false)     X("b64", "v2", 8, false) \
    X("b96", "v3", 12, false)    X("b128", "v4", 16, false) \
    X("d16_u8",  "n1", 1, false) X("d16_hi_u8",  "N1", 1, false) \
    X("d16_i8",  "n1", 1, true)  X("d16_hi_i8",  "N1", 1, true) \
    X("d16_b16", "n1", 2, false) X("d16_hi_b16", "N1", 2, false)

#define STORES(X) \
    X("b8",  "l1", 1)  X("d16_hi_b8",  "u1", 1) \
    X("b16", "l1", 2)  X("d16_hi_b16", "u1", 2) \
    X("b32", "a1", 4)  X("b64",  "a2", 8) \
    X("b96", "a3", 12) X("b128", "a4", 16)

/* Name until gfx10, name from gfx11 and in LDS, type, operation, signed. */
#define ATOMICS(X) \
    X("add",  "add", "u", ATOMIC_ADD, false)       X("sub",  "sub", "u", ATOMIC_SUBTRACT, false) \
    X("umin", "min", "u", ATOMIC_MIN, false)       X("smin", "min", "i", ATOMIC_MIN, true) \
    X("umax", "max", "u", ATOMIC_MAX, false)       X("smax", "max", "i", ATOMIC_MAX, true) \
    X("and",  "and", "b", ATOMIC_AND, false)       X("or",   "or",  "b", ATOMIC_OR, false) \
    X("xor",  "xor", "b", ATOMIC_XOR, false)       X("swap", "swap", "b", ATOMIC_SWAP, false) \
    X("inc",  "inc", "u", ATOMIC_INCREMENT, false) X("dec",  "dec", "u", ATOMIC_DECREMENT, false)

#define ROW(name, signature, function, extra, ...) \
    OPCODE(name, signature, function, .modifiers = MODIFIER_OFFSET | MODIFIER_CACHE | (extra), \
           .access = {__VA_ARGS__})

#define LOAD_ROWS(suffix, result, size, sign) \
    LOAD_ROWS_WITH(suffix, result, .kind = ACCESS_LOAD, .bytes = (size), .is_signed = (sign), \
                   .returns = true)
#define LOAD_ROWS_WITH(suffix, result, ...) \
    ROW("scratch_load_" suffix, result " A1 B1",    scratch, MODIFIER_SCALE_OFFSET, __VA_ARGS__) \
    ROW("buffer_load_" suffix,  result " A1 b4 r1", buffer,  MODIFIER_OFFEN, __VA_ARGS__) \
    ROW("global_load_" suffix,  result " a2 o0",    global,  0, __VA_ARGS__) \
    ROW("global_load_" suffix,  result " a1 b2",    global,  MODIFIER_SCALE_OFFSET, __VA_ARGS__) \
    ROW("flat_load_" suffix,    result " a2",       flat,    0, __VA_ARGS__) \
    ROW("ds_load_" suffix,      result " a1",       lds,     0, __VA_ARGS__)

#define STORE_ROWS(suffix, data, size) \
    STORE_ROWS_WITH(suffix, data, .kind = ACCESS_STORE, .bytes = (size))
#define STORE_ROWS_WITH(suffix, data, ...) \
    ROW("scratch_store_" suffix, "A1 " data " B1", scratch, MODIFIER_SCALE_OFFSET, __VA_ARGS__) \
    ROW("buffer_store_" suffix,  data " A1 b4 r1", buffer,  MODIFIER_OFFEN, __VA_ARGS__) \
    ROW("global_store_" suffix,  "a2 " data " o0", global,  0, __VA_ARGS__) \
    ROW("global_store_" suffix,  "a1 " data " b2", global,  MODIFIER_SCALE_OFFSET, __VA_ARGS__) \
    ROW("flat_store_" suffix,    "a2 " data,       flat,    0, __VA_ARGS__) \
    ROW("ds_store_" suffix,      "a1 " data,       lds,     0, __VA_ARGS__)

#define ATOMIC(size, what, sign) \
    .kind = ACCESS_ATOMIC, .bytes = (size), .operation = (what), .is_signed = (sign)
#define MEMORY_ATOMIC_FORMS(name, result, data, ...) \
    ROW("global_atomic_" name, result "a2 " data " o0", global, 0, __VA_ARGS__) \
    ROW("global_atomic_" name, result "a1 " data " b2", global, MODIFIER_SCALE_OFFSET, __VA_ARGS__) \
    ROW("flat_atomic_" name,   result "a2 " data,       flat,   0, __VA_ARGS__)
#define MEMORY_ATOMIC_ROWS(name, result, data, ...) \
    MEMORY_ATOMIC_FORMS(name, "", data, __VA_ARGS__) \
    MEMORY_ATOMIC_FORMS(name, result " ", data, __VA_ARGS__, .returns = true)
#define LDS_ATOMIC_ROWS(name, type, result, data, ...) \
    ROW("ds_" name "_" type,     "a1 " data,         lds, 0, __VA_ARGS__) \
    ROW("ds_" name "_rtn_" type, result " a1 " data, lds, 0, __VA_ARGS__, .returns = true)
#define ATOMIC_ROWS(old, name, type, what, sign) \
    MEMORY_ATOMIC_ROWS(old,                "v1", "a1", ATOMIC(4, what, sign)) \
    MEMORY_ATOMIC_ROWS(name "_" type "32", "v1", "a1", ATOMIC(4, what, sign)) \
    MEMORY_ATOMIC_ROWS(old "_x2",          "v2", "a2", ATOMIC(8, what, sign)) \
    MEMORY_ATOMIC_ROWS(name "_" type "64", "v2", "a2", ATOMIC(8, what, sign)) \
    LDS_ATOMIC_ROWS(name, type "32", "v1", "a1", ATOMIC(4, what, sign)) \
    LDS_ATOMIC_ROWS(name, type "64", "v2", "a2", ATOMIC(8, what, sign))

#define FLOAT_ATOMIC_ROWS(type, result, data, size) \
    MEMORY_ATOMIC_ROWS("add_" type, result, data, ATOMIC(size, ATOMIC_ADD_FLOAT, false)) \
    LDS_ATOMIC_ROWS("add", type, result, data, ATOMIC(size, ATOMIC_ADD_FLOAT, false))
#define LDS_COMPARE_SWAP_ROWS(type, result, data, size) \
    ROW("ds_cmpstore_" type,     "a1 " data " " data,         lds_compare_swap, 0, \
        ATOMIC(size, ATOMIC_COMPARE_SWAP, false)) \
    ROW("ds_cmpstore_rtn_" type, result " a1 " data " " data, lds_compare_swap, 0, \
        ATOMIC(size, ATOMIC_COMPARE_SWAP, false), .returns = true)

#define LDS_PAIR_ROWS(name, function) \
    ROW("ds_load_" name "_b32",  "v2 a1",    function, MODIFIER_OFFSET_PAIR, ACCESS_LOAD, 4, .returns = true) \
    ROW("ds_load_" name "_b64",  "v4 a1",    function, MODIFIER_OFFSET_PAIR, ACCESS_LOAD, 8, .returns = true) \
    ROW("ds_store_" name "_b32", "a1 a1 a1", function, MODIFIER_OFFSET_PAIR, ACCESS_STORE, .bytes = 4) \
    ROW("ds_store_" name "_b64", "a1 a2 a2", function, MODIFIER_OFFSET_PAIR, ACCESS_STORE, .bytes = 8)

const struct opcode VARIANT_TABLE(vector_memory)[] = {
    LOADS(LOAD_ROWS)
    STORES(STORE_ROWS)
    ATOMICS(ATOMIC_ROWS)
    MEMORY_ATOMIC_ROWS("cmpswap",     "v1", "a2", ATOMIC(4, ATOMIC_COMPARE_SWAP, false))
    MEMORY_ATOMIC_ROWS("cmpswap_b32", "v1", "a2", ATOMIC(4, ATOMIC_COMPARE_SWAP, false))
    MEMORY_ATOMIC_ROWS("cmpswap_x2",  "v2", "a4", ATOMIC(8, ATOMIC_COMPARE_SWAP, false))
    MEMORY_ATOMIC_ROWS("cmpswap_b64", "v2", "a4", ATOMIC(8, ATOMIC_COMPARE_SWAP, false))
    FLOAT_ATOMIC_ROWS("f32", "v1", "a1", 4)
    FLOAT_ATOMIC_ROWS("f64", "v2", "a2", 8)
    LDS_COMPARE_SWAP_ROWS("b32", "v1", "a1", 4)
    LDS_COMPARE_SWAP_ROWS("b64", "v2", "a2", 8)
    LDS_PAIR_ROWS("2addr", lds_pair)
    LDS_PAIR_ROWS("2addr_stride64", lds_pair_stride64)
    {0},
};
/* clang-format on */
