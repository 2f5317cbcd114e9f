/* SPDX-License-Identifier: MIT */
#include "sim/cp/barrier.h"

#include "sim/base/report.h"

enum {
    PM4_NOP = 0x10,
    PM4_ACQUIRE_MEM = 0x58,
};

static bool dependencies_met(const struct gpu *gpu, const union aql_packet *packet, bool needs_all)
{
    unsigned named = 0;
    unsigned met = 0;
    for (unsigned i = 0; i < AQL_BARRIER_SIGNALS; i++) {
        if (!packet->dependencies[i])
            continue;
        named++;
        met += SHARED_LOAD(gpu_signal(gpu, packet->dependencies[i])->value) == 0;
    }
    return met == named || (!needs_all && met > 0);
}

static bool condition_met(const struct gpu *gpu, const struct aql_barrier_value *packet)
{
    if (!packet->signal)
        return true;
    const int64_t value = SHARED_LOAD(gpu_signal(gpu, packet->signal)->value) & packet->mask;
    switch (packet->condition) {
    case AQL_EQUAL:
        return value == packet->value;
    case AQL_NOT_EQUAL:
        return value != packet->value;
    case AQL_LESS:
        return value < packet->value;
    case AQL_GREATER_OR_EQUAL:
        return value >= packet->value;
    default:
        report_broken("barrier-value packet with condition %u", packet->condition);
    }
}

/* The runtimes send PM4 only to invalidate caches, of which the simulator has none. */
static void check_pm4(const struct gpu *gpu, const struct aql_pm4 *packet)
{
    const uint64_t address =
        (uint64_t)bit_field(packet->address_high, 0, 16) << 32 | (packet->address_low & ~3U);
    const uint32_t *words =
        gpu_access(gpu, address, packet->dwords * sizeof *words, "a PM4 buffer");
    for (uint32_t at = 0; at < packet->dwords; at += bit_field(words[at], 16, 14) + 2) {
        const uint32_t opcode = bit_field(words[at], 8, 8);
        if (opcode != PM4_NOP && opcode != PM4_ACQUIRE_MEM)
            report_broken("PM4 packet with opcode 0x%02x", opcode);
    }
}

bool barrier_is_open(const struct gpu *gpu, const union aql_packet *packet)
{
    const unsigned type = packet->header & AQL_TYPE_MASK;
    if (type == AQL_BARRIER_AND || type == AQL_BARRIER_OR)
        return dependencies_met(gpu, packet, type == AQL_BARRIER_AND);
    if (type != AQL_VENDOR)
        report_broken("AQL packet of type %u", type);
    if (packet->vendor_format == AQL_VENDOR_BARRIER_VALUE)
        return condition_met(gpu, &packet->barrier_value);
    if (packet->vendor_format != AQL_VENDOR_PM4)
        report_broken("vendor AQL packet of format %u", packet->vendor_format);
    check_pm4(gpu, &packet->pm4);
    return true;
}
