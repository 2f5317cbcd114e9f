/* SPDX-License-Identifier: MIT */
/* The layouts are those of ROCr's registers.h, and the values those of its amd_aql_queue.cpp. */
#include "driver/judge/registers.h"

#include <inttypes.h>

#include "driver/base/memory.h"
#include "driver/model/arithmetic.h"

enum {
    WAVES_BITS = 12,
    LANES_OF_LANE_SIZE = 64,
    BASE_ALIGNMENT = 256,
    ADDRESS_BITS = 48,
    ATC_SHIFT = 24,
};

/* COMPUTE_TMPRING_SIZE. */
static const struct family {
    uint32_t major;
    unsigned wave_size_bits, wave_size_unit;
    bool counts_per_engine; /* else per XCC */
} families[] = {
    {9, 13, 1024, false},
    {10, 13, 1024, false},
    {11, 15, 256, true},
    {12, 18, 256, true},
};

/* The buffer descriptor's constant fields. From gfx10 the firmware fills in INDEX_STRIDE. */
static const struct {
    const char *name;
    uint32_t first_major, last_major;
    unsigned word, shift, bits;
    uint32_t value;
} descriptor_fields[] = {
    {"STRIDE", 9, 12, 1, 16, 14, 0},         {"CACHE_SWIZZLE", 9, 10, 1, 30, 1, 0},
    {"SWIZZLE_ENABLE", 9, 10, 1, 31, 1, 1},  {"SWIZZLE_ENABLE", 11, 12, 1, 30, 2, 1},
    {"DST_SEL_X", 9, 12, 3, 0, 3, 4},        {"DST_SEL_Y", 9, 12, 3, 3, 3, 5},
    {"DST_SEL_Z", 9, 12, 3, 6, 3, 6},        {"DST_SEL_W", 9, 12, 3, 9, 3, 7},
    {"NUM_FORMAT", 9, 9, 3, 12, 3, 4},       {"DATA_FORMAT", 9, 9, 3, 15, 4, 4},
    {"ELEMENT_SIZE", 9, 9, 3, 19, 2, 1},     {"INDEX_STRIDE", 9, 9, 3, 21, 2, 3},
    {"FORMAT", 10, 10, 3, 12, 7, 20},        {"FORMAT", 11, 12, 3, 12, 6, 20},
    {"ADD_TID_ENABLE", 9, 12, 3, 23, 1, 1},  {"HASH_ENABLE, HEAP and MTYPE", 9, 9, 3, 25, 5, 0},
    {"RESOURCE_LEVEL", 10, 10, 3, 24, 1, 1}, {"compression", 12, 12, 3, 24, 4, 0},
    {"reserved bits", 10, 10, 3, 19, 2, 0},  {"reserved bits", 11, 12, 3, 18, 3, 0},
    {"reserved bits", 10, 10, 3, 25, 3, 0},  {"reserved bits", 11, 11, 3, 24, 4, 0},
    {"OOB_SELECT", 10, 12, 3, 28, 2, 2},     {"TYPE", 9, 12, 3, 30, 2, 0},
};

struct reading {
    struct trial *trial;
    const struct timeline_program *program;
    const struct timeline_operation *grant;
    const struct gpu_geometry *gpu;
    size_t launch;
    uint32_t driver_aperture;
    uint64_t wave_bytes, waves; /* over all XCCs */
    uint32_t shares;            /* the engines or XCCs, to each of which WAVES applies */
};

static uint32_t field_of(uint32_t word, unsigned shift, unsigned bits)
{
    return word >> shift & ((UINT32_C(1) << bits) - 1);
}

static bool decode(struct reading *reading)
{
    const struct gpu_geometry *gpu = reading->gpu;
    const uint32_t tmpring = reading->program->tmpring_size;
    for (const struct family *family = families; family < families + COUNT_OF(families); family++) {
        if (family->major != gpu->gfx.major || !gpu->engines || !gpu->xccs)
            continue;
        reading->wave_bytes = (uint64_t)field_of(tmpring, WAVES_BITS, family->wave_size_bits) *
                              family->wave_size_unit;
        reading->shares = family->counts_per_engine ? gpu->engines : gpu->xccs;
        reading->waves = (uint64_t)field_of(tmpring, 0, WAVES_BITS) * reading->shares;
        return true;
    }
    return false;
}

uint64_t registers_reach(const struct gpu_geometry *gpu, const struct timeline_program *program)
{
    struct reading reading = {.program = program, .gpu = gpu};
    return decode(&reading) ? saturating_multiply(reading.waves, reading.wave_bytes) : 0;
}

static void compare_field(const struct reading *reading, const char *name, uint64_t expected,
                          uint64_t observed)
{
    if (observed == expected)
        return;
    struct finding *finding = trial_find(reading->trial, SYMPTOM_DESCRIPTOR_MISMATCH,
                                         reading->launch, "the queue's %s is wrong", name);
    finding_expected(finding, "0x%" PRIx64, expected);
    finding_observed(finding, "0x%" PRIx64, observed);
}

static void check_descriptor(const struct reading *reading)
{
    const struct timeline_program *program = reading->program;
    const uint32_t *words = program->descriptor;
    const uint32_t major = reading->gpu->gfx.major;
    const uint64_t base = (uint64_t)field_of(words[1], 0, ADDRESS_BITS - 32) << 32 | words[0];
    compare_field(reading, "BASE_ADDRESS", program->base, base);
    for (size_t i = 0; i < COUNT_OF(descriptor_fields); i++) {
        const __typeof__(*descriptor_fields) *field = &descriptor_fields[i];
        if (field->first_major <= major && major <= field->last_major)
            compare_field(reading, field->name, field->value,
                          field_of(words[field->word], field->shift, field->bits));
    }
    /* It is set only for a GPU that shares the host's page tables, where nothing is mapped. */
    if (major == 9 && reading->trial->timeline->block_count)
        compare_field(reading, "ATC", 0, field_of(words[3], ATC_SHIFT, 1));
    compare_field(reading, "IS_PTR64", 1, !program->has_narrow_pointers);
    if (!reading->grant)
        return;
    const uint64_t xcc_bytes = reading->grant->bytes / reading->gpu->xccs;
    compare_field(reading, "NUM_RECORDS", (uint32_t)xcc_bytes, words[2]);
    /* It is for debuggers, and from ROCm 7.0 is left 0. */
    if (program->xcc_bytes)
        compare_field(reading, "backing size per XCC", xcc_bytes, program->xcc_bytes);
}

static void check_addresses(const struct reading *reading)
{
    const struct timeline_program *program = reading->program;
    if (program->base % BASE_ALIGNMENT)
        trial_find(reading->trial, SYMPTOM_DESCRIPTOR_MISMATCH, reading->launch,
                   "the queue's scratch is at 0x%" PRIx64 ", which is no multiple of %d",
                   program->base, BASE_ALIGNMENT);
    /* An aperture lies where no memory can, or flat pointers to the one would hit the other. */
    if (program->aperture >> (ADDRESS_BITS - 32) == 0 ||
        program->aperture == program->group_aperture)
        trial_find(reading->trial, SYMPTOM_DESCRIPTOR_MISMATCH, reading->launch,
                   "the queue's private aperture is at 0x%" PRIx32
                   "00000000, among other addresses",
                   program->aperture);
    else if (reading->driver_aperture)
        compare_field(reading, "private aperture", reading->driver_aperture, program->aperture);
}

static const struct timeline_dispatch *requester(const struct reading *reading)
{
    const struct timeline_operation *grant = reading->grant;
    return grant && grant->dispatch != TIMELINE_NONE
               ? &reading->trial->timeline->dispatches[grant->dispatch]
               : NULL;
}

static bool check_wave_size(const struct reading *reading)
{
    const struct timeline_dispatch *dispatch = requester(reading);
    const uint64_t needed = dispatch ? (uint64_t)dispatch->frame * dispatch->wave : 0;
    const uint64_t offered = (uint64_t)reading->program->lane_bytes * LANES_OF_LANE_SIZE;
    if (reading->wave_bytes >= needed && reading->wave_bytes == offered)
        return true;
    struct finding *finding =
        reading->wave_bytes < needed
            ? trial_find(reading->trial, SYMPTOM_WAVE_SIZE_TOO_SMALL, reading->launch,
                         "COMPUTE_TMPRING_SIZE gives a wave less than the launch needs")
            : trial_find(reading->trial, SYMPTOM_WAVE_SIZE_MISMATCH, reading->launch,
                         "COMPUTE_TMPRING_SIZE gives a wave another size than the lane size does");
    finding_compare(finding, reading->wave_bytes < needed ? needed : offered, reading->wave_bytes,
                    "bytes");
    return false;
}

static void check_wave_count(const struct reading *reading)
{
    const struct gpu_geometry *gpu = reading->gpu;
    if (reading->waves % gpu->engines)
        trial_find(reading->trial, SYMPTOM_UNEVEN_WAVE_COUNT, reading->launch,
                   "COMPUTE_TMPRING_SIZE has %" PRIu64
                   " waves, which %u engines cannot share equally",
                   reading->waves / gpu->xccs, gpu->engines / gpu->xccs);
    if (!reading->grant || !reading->wave_bytes)
        return;
    const uint64_t device_waves = (uint64_t)gpu->cus * gpu->slots_per_cu;
    const uint32_t field = field_of(reading->program->tmpring_size, 0, WAVES_BITS);
    const uint64_t room = reading->grant->bytes / reading->wave_bytes;
    /* ROCr holds each share to the whole GPU's waves, so only a lone share is cut short by that. */
    const uint64_t usable =
        smaller(smaller(room, geometry_slots(gpu)), device_waves * reading->shares);
    /* Each engine's share is rounded down. */
    if (reading->waves > room || reading->waves + gpu->engines <= usable)
        finding_compare(
            trial_find(reading->trial, SYMPTOM_WRONG_WAVE_COUNT, reading->launch,
                       "COMPUTE_TMPRING_SIZE has %s waves than the scratch has room for",
                       reading->waves > room ? "more" : "fewer"),
            usable, reading->waves, "waves");
    else if (field > device_waves)
        finding_compare(trial_find(reading->trial, SYMPTOM_WRONG_WAVE_COUNT, reading->launch,
                                   "COMPUTE_TMPRING_SIZE has more waves than the GPU has slots"),
                        device_waves, field, "waves");
}

/* The runtime may edit a packet that waits for scratch, but its submitter relies on the fences. */
static void check_header(const struct reading *reading)
{
    static const struct {
        const char *name;
        unsigned shift, bits;
    } promises[] = {{"barrier bit", 8, 1}, {"acquire fence", 9, 2}, {"release fence", 11, 2}};
    const struct timeline_program *program = reading->program;
    for (size_t i = 0; i < COUNT_OF(promises); i++) {
        if (field_of(program->header, promises[i].shift, promises[i].bits) <
            field_of(program->header_before, promises[i].shift, promises[i].bits))
            trial_find(reading->trial, SYMPTOM_FENCE_WEAKENED, reading->launch,
                       "the runtime weakened the %s of the packet that asked", promises[i].name);
    }
}

void registers_check(struct trial *trial, const struct timeline_program *program,
                     const struct timeline_operation *grant)
{
    const struct timeline *timeline = trial->timeline;
    const struct timeline_agent *agent = &timeline->agents[timeline->queues[program->queue].agent];
    struct reading reading = {
        .trial = trial,
        .program = program,
        .grant = grant,
        .gpu = &agent->geometry,
        .driver_aperture = agent->pool.aperture,
        .launch = trial_launch_of_dispatch(trial, grant ? grant->dispatch : TIMELINE_NONE),
    };
    if (!decode(&reading)) {
        trial_note(trial, "the scratch registers of %s are unknown, and were not judged",
                   agent->target);
        return;
    }
    check_descriptor(&reading);
    check_addresses(&reading);
    check_header(&reading);
    if (check_wave_size(&reading))
        check_wave_count(&reading);
}

void registers_check_initial(struct trial *trial, const struct timeline_program *program)
{
    const struct timeline *timeline = trial->timeline;
    const struct timeline_queue *queue = &timeline->queues[program->queue];
    const struct timeline_agent *agent = &timeline->agents[queue->agent];
    struct reading reading = {
        .trial = trial, .program = program, .gpu = &agent->geometry, .launch = NO_LAUNCH};
    if (!program->cus)
        return;
    compare_field(&reading, "count of CUs", reading.gpu->cus, program->cus);
    compare_field(&reading, "count of waves per CU", reading.gpu->waves_per_cu,
                  program->waves_per_cu);
    if (!program->tmpring_size || !decode(&reading))
        return;
    check_descriptor(&reading);
    if (program->lane_bytes < queue->frame ||
        reading.wave_bytes < (uint64_t)program->lane_bytes * LANES_OF_LANE_SIZE)
        trial_find(trial, SYMPTOM_WAVE_SIZE_TOO_SMALL, NO_LAUNCH,
                   "queue %u gives a wave less than the frame that it was created with", queue->id);
}
