/* SPDX-License-Identifier: MIT */
#include "sim/isa/ops/access.h"

#include <inttypes.h>

#include "common/inline.h"
#include "sim/isa/cache.h"
#include "sim/isa/ops/arithmetic.h"
#include "sim/isa/program.h"

enum {
    WORD_BYTES = sizeof(uint32_t)
};

static const char *verb(bool write)
{
    return write ? "write to" : "read of";
}

static bool fail_at(struct wave *wave, uint64_t address, bool write)
{
    wave_fail(wave, WAVE_FAULT_MEMORY, "%s 0x%" PRIx64 ", which is %s", verb(write), address,
              program_memory(wave->program, address, 1, false) ? "read-only" : "not mapped");
    wave->fault->address = address;
    return false;
}

/* A constant size makes a single move, so that other threads never see half of a word. */
static inline void copy(void *to, const void *from, size_t bytes)
{
    if (bytes == sizeof(uint32_t))
        memcpy(to, from, sizeof(uint32_t));
    else if (bytes == sizeof(uint64_t))
        memcpy(to, from, sizeof(uint64_t));
    else
        memcpy(to, from, bytes);
}

static bool access_across_spans(struct wave *wave, uint64_t address, uint8_t *data, size_t bytes,
                                bool write)
{
    for (size_t byte = 0; byte < bytes; byte++) {
        uint8_t *host = program_memory(wave->program, address + byte, 1, write);
        if (!host)
            return fail_at(wave, address + byte, write);
        copy(write ? host : &data[byte], write ? &data[byte] : host, 1);
    }
    return true;
}

static inline bool move_bytes(struct wave *wave, uint64_t address, void *data, size_t bytes,
                              bool write)
{
    uint8_t *host = program_memory(wave->program, address, bytes, write);
    if (!host)
        return access_across_spans(wave, address, data, bytes, write);
    copy(write ? host : data, write ? data : host, bytes);
    return true;
}

bool access_bytes(struct wave *wave, uint64_t address, void *data, size_t bytes, bool write)
{
    return move_bytes(wave, address, data, bytes, write);
}

struct lane_data {
    uint32_t words[MAX_ACCESS_WORDS];
};

static inline struct lane_data gather(const struct transfer *transfer, unsigned lane)
{
    struct lane_data data = {0};
    for (size_t word = 0; word < MAX_ACCESS_WORDS && transfer->data[word]; word++)
        data.words[word] = transfer->data[word][lane];
    return data;
}

static inline void scatter(const struct transfer *transfer, unsigned lane, struct lane_data *data)
{
    if (transfer->form.is_signed && transfer->form.bytes < WORD_BYTES)
        data->words[0] = (uint32_t)sign_extend(data->words[0], transfer->form.bytes * 8);
    for (size_t word = 0; word < MAX_ACCESS_WORDS && transfer->result[word]; word++)
        transfer->result[word][lane] = data->words[word];
}

static inline uint64_t combine(const struct access_form *form, uint64_t old, uint64_t value,
                               uint64_t expected)
{
    unsigned bits = form->bytes * 8;
    bool below = form->is_signed
                     ? (int64_t)sign_extend(value, bits) < (int64_t)sign_extend(old, bits)
                     : value < old;
    switch ((enum atomic_operation)form->operation) {
    case ATOMIC_SWAP:
        break;
    case ATOMIC_COMPARE_SWAP:
        return old == expected ? value : old;
    case ATOMIC_ADD:
        return old + value;
    case ATOMIC_ADD_FLOAT:
        return form->bytes == sizeof(double)
                   ? double_bits(as_double(old) + as_double(value))
                   : as_bits(as_float((uint32_t)old) + as_float((uint32_t)value));
    case ATOMIC_SUBTRACT:
        return old - value;
    case ATOMIC_MIN:
        return below ? value : old;
    case ATOMIC_MAX:
        return below ? old : value;
    case ATOMIC_AND:
        return old & value;
    case ATOMIC_OR:
        return old | value;
    case ATOMIC_XOR:
        return old ^ value;
    case ATOMIC_INCREMENT:
        return old >= value ? 0 : old + 1;
    case ATOMIC_DECREMENT:
        return old == 0 || old > value ? value : old - 1;
    }
    return value;
}

/* A compare-and-swap has its new value at position 0, and the expected one at 1. */
static inline uint64_t lane_value(const struct transfer *transfer, unsigned lane, unsigned position)
{
    const bool is_wide = transfer->form.bytes > WORD_BYTES;
    const uint32_t *const *rows = &transfer->data[position << is_wide];
    return rows[0] ? rows[0][lane] | (is_wide ? (uint64_t)rows[1][lane] << 32 : 0) : 0;
}

/* The lanes take their turns at one place, which the host's atomics see change once. */
static bool update_atomically(struct wave *wave, const struct transfer *transfer, uint64_t mask,
                              void *host)
{
    const struct access_form form = transfer->form;
    if ((uintptr_t)host % form.bytes != 0) {
        wave_fail(wave, WAVE_FAULT_ILLEGAL, "an atomic's address is not aligned");
        return false;
    }
    const bool is_wide = form.bytes > WORD_BYTES;
    for (bool is_stored = false; !is_stored;) {
        uint64_t old = is_wide ? __atomic_load_n((uint64_t *)host, __ATOMIC_RELAXED)
                               : __atomic_load_n((uint32_t *)host, __ATOMIC_RELAXED);
        uint64_t value = old;
        for (uint64_t left = mask; left;) {
            const unsigned lane = take_lane(&left);
            for (unsigned word = 0; form.returns && word <= is_wide; word++)
                transfer->result[word][lane] = (uint32_t)(value >> 32 * word);
            value =
                combine(&form, value, lane_value(transfer, lane, 0), lane_value(transfer, lane, 1));
            value = is_wide ? value : (uint32_t)value;
        }
        is_stored = is_wide ? __sync_bool_compare_and_swap((uint64_t *)host, old, value)
                            : __sync_bool_compare_and_swap((uint32_t *)host, (uint32_t)old,
                                                           (uint32_t)value);
    }
    return true;
}

/* The fast path of loads and stores. Returns the lanes from the first on that it cannot serve. */
static ALWAYS_INLINE uint64_t move_words(struct wave *wave, const struct transfer *transfer,
                                         uint64_t mask, const uint64_t *addresses, unsigned words,
                                         bool write)
{
    struct program *program = wave->program;
    if (!program_memory(program, addresses[__builtin_ctzll(mask)], words * WORD_BYTES, write))
        return mask;
    const struct memory_span span = program->spans[0];
    const struct transfer rows = *transfer;
    for (; mask; mask &= mask - 1) {
        const unsigned lane = (unsigned)__builtin_ctzll(mask);
        const uint64_t offset = addresses[lane] - span.address;
        if (offset > span.bytes - words * WORD_BYTES)
            break;
        uint32_t data[MAX_ACCESS_WORDS];
        for (unsigned word = 0; write && word < words; word++)
            data[word] = rows.data[word][lane];
        memcpy(write ? (void *)(span.host + offset) : data,
               write ? (void *)data : span.host + offset, words * WORD_BYTES);
        for (unsigned word = 0; !write && word < words; word++)
            rows.result[word][lane] = data[word];
    }
    return mask;
}

/* Each size and direction gets a loop of its own. */
static uint64_t move_whole_words(struct wave *wave, const struct transfer *transfer, uint64_t mask,
                                 const uint64_t *addresses)
{
#define MOVE(words)                                                                                \
    case (words) * WORD_BYTES:                                                                     \
        return transfer->form.kind == ACCESS_STORE                                                 \
                   ? move_words(wave, transfer, mask, addresses, words, true)                      \
                   : move_words(wave, transfer, mask, addresses, words, false)
    switch (transfer->form.bytes) {
        MOVE(1);
        MOVE(2);
        MOVE(3);
        MOVE(4);
    default:
        return mask;
    }
#undef MOVE
}

static void update_global(struct wave *wave, const struct transfer *transfer, uint64_t mask,
                          const uint64_t *addresses)
{
    while (mask) {
        const uint64_t address = addresses[__builtin_ctzll(mask)];
        const uint64_t from_first = mask;
        while (mask && addresses[__builtin_ctzll(mask)] == address)
            take_lane(&mask);
        uint8_t *host = program_memory(wave->program, address, transfer->form.bytes, true);
        if (host ? !update_atomically(wave, transfer, from_first & ~mask, host)
                 : !fail_at(wave, address, true))
            return;
    }
}

void access_global(struct wave *wave, const struct transfer *transfer, uint64_t mask,
                   const uint64_t *addresses)
{
    const struct access_form *form = &transfer->form;
    if (!mask || form->kind == ACCESS_ATOMIC) {
        update_global(wave, transfer, mask, addresses);
        return;
    }
    for (mask = move_whole_words(wave, transfer, mask, addresses); mask;) {
        unsigned lane = take_lane(&mask);
        struct lane_data data = gather(transfer, lane);
        if (!move_bytes(wave, addresses[lane], data.words, form->bytes, form->kind == ACCESS_STORE))
            return;
        scatter(transfer, lane, &data);
    }
}

static bool fail_outside_slot(struct wave *wave, unsigned lane, uint32_t offset, uint64_t address,
                              bool write)
{
    wave_fail(wave, WAVE_FAULT_OUTSIDE_SLOT,
              "lane %u's %s private byte %" PRIu32 " is at 0x%" PRIx64
              ", outside its wave's slot of %" PRIu64 " bytes at 0x%" PRIx64,
              lane, verb(write), offset, address, wave->setup.slot_end - wave->setup.slot_begin,
              wave->setup.slot_begin);
    wave->fault->address = address;
    return false;
}

static bool prepare_store(struct wave *wave, uint64_t address, const uint8_t *host)
{
    if (caches_prepare_store(wave->setup.caches, wave->setup.cu, address, host))
        return true;
    wave_fail(wave, WAVE_FAULT_UNSUPPORTED, "out of host memory");
    return false;
}

bool access_rows_pass_caches(struct wave *wave, uint64_t address, const void *host, uint64_t bytes,
                             bool write)
{
    for (uint64_t at = 0; at < bytes; at += CACHE_LINE_BYTES - (address + at) % CACHE_LINE_BYTES)
        if ((write && !prepare_store(wave, address + at, (const uint8_t *)host + at)) ||
            caches_find(wave->setup.caches, wave->setup.cu, address + at))
            return false;
    return true;
}

static bool move_through_cache(struct wave *wave, uint64_t address, uint8_t *data, size_t bytes,
                               bool write)
{
    /* A ring that is out of line can put a word across two lines. That is not cached. */
    uint8_t *host = wave->setup.caches && address % CACHE_LINE_BYTES + bytes <= CACHE_LINE_BYTES
                        ? program_memory(wave->program, address, bytes, write)
                        : NULL;
    if (!host)
        return move_bytes(wave, address, data, bytes, write);
    if (write && !prepare_store(wave, address, host))
        return false;
    uint8_t *cached = caches_find(wave->setup.caches, wave->setup.cu, address);
    if (cached && write)
        copy(cached, data, bytes);
    copy(write ? host : data, write ? data : cached ? cached : host, bytes);
    return true;
}

/* An access is split wherever it crosses into another word. */
static bool move_private(struct wave *wave, const struct private_layout *layout, unsigned lane,
                         uint32_t offset, uint8_t *data, size_t bytes, bool write)
{
    const unsigned index = layout->ignores_lane ? 0 : lane;
    uint64_t lane_base = layout->base + (uint64_t)(index % layout->lanes) * WORD_BYTES +
                         (uint64_t)(index / layout->lanes) * layout->group_stride;
    while (bytes) {
        uint32_t within = offset % WORD_BYTES;
        uint32_t piece = min_u32(bytes, WORD_BYTES - within);
        uint64_t address = lane_base + (uint64_t)(offset - within) * layout->lanes + within;
        if (!access_is_in_slot(wave, address, piece))
            return fail_outside_slot(wave, lane, offset, address, write);
        if (!move_through_cache(wave, address, data, piece, write))
            return false;
        offset += piece;
        data += piece;
        bytes -= piece;
    }
    return true;
}

void access_private(struct wave *wave, const struct transfer *transfer, uint64_t mask,
                    const struct private_layout *layout, const uint32_t *offsets, uint32_t shift)
{
    const struct access_form *form = &transfer->form;
    if (mask && form->kind == ACCESS_ATOMIC) {
        wave_fail(wave, WAVE_FAULT_UNSUPPORTED, "atomics on private memory are not modelled");
        return;
    }
    while (mask) {
        unsigned lane = take_lane(&mask);
        struct lane_data data = gather(transfer, lane);
        if (!move_private(wave, layout, lane, offsets[lane] + shift, (uint8_t *)data.words,
                          form->bytes, form->kind == ACCESS_STORE)) {
            wave->fault->scratch = true;
            return;
        }
        scatter(transfer, lane, &data);
    }
}

/* As on the chip, a read beyond the group's LDS gives 0 and a write there is dropped. */
void access_shared(struct wave *wave, const struct transfer *transfer, uint64_t mask,
                   const uint32_t *offsets, uint32_t shift)
{
    const struct access_form *form = &transfer->form;
    while (mask) {
        unsigned lane = take_lane(&mask);
        struct lane_data data = gather(transfer, lane);
        uint32_t offset = offsets[lane] + shift;
        if ((uint64_t)offset + form->bytes > wave->setup.lds_bytes)
            data = (struct lane_data){0};
        else if (form->kind == ACCESS_LOAD)
            copy(data.words, wave->setup.lds + offset, form->bytes);
        else if (form->kind == ACCESS_STORE)
            copy(wave->setup.lds + offset, data.words, form->bytes);
        else if (update_atomically(wave, transfer, UINT64_C(1) << lane, wave->setup.lds + offset))
            continue;
        else
            return;
        scatter(transfer, lane, &data);
    }
}
