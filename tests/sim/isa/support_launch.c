/* SPDX-License-Identifier: MIT */
#include "tests/sim/isa/support_launch.h"

#include <elf.h>
#include <stdlib.h>

#include "tests/unit.h"

enum {
    STACK_BYTES = 2048, /* for each lane, on top of the fixed frame */
    LDS_BYTES = 1 << 16,
    KERNARG_WORDS = 64, /* room for the hidden arguments, which stay 0 */
    MAX_INSTRUCTIONS = 1 << 24,
    ALL_VGPRS = 256,
};

struct descriptor {
    uint32_t lds_bytes;
    uint32_t frame;
    uint64_t unused;
    int64_t entry_offset;
    uint32_t reserved[6];
    uint32_t resources[2];
    uint16_t user_sgprs; /* a bit for each of enum user_sgpr */
};

enum user_sgpr {
    SCRATCH_BUFFER,
    DISPATCH,
    QUEUE,
    KERNARG,
    DISPATCH_ID,
    FLAT_SCRATCH,
    USER_KINDS
};

/* Returns the loaded segments, and turns an offset in the file into one among them. */
static uint8_t *load_segments(const struct code_object *object, size_t *bytes, size_t *offset)
{
    const Elf64_Ehdr *header = (const void *)object->image;
    const Elf64_Phdr *segments = (const void *)(object->image + header->e_phoff);
    *bytes = sizeof *header;
    for (const Elf64_Phdr *segment = segments; segment < segments + header->e_phnum; segment++)
        if (segment->p_type == PT_LOAD)
            *bytes = segment->p_vaddr + segment->p_memsz;
    uint8_t *image = calloc(1, *bytes);
    size_t in_file = *offset;
    for (const Elf64_Phdr *segment = segments; segment < segments + header->e_phnum; segment++) {
        if (segment->p_type != PT_LOAD)
            continue;
        memcpy(image + segment->p_vaddr, object->image + segment->p_offset, segment->p_filesz);
        if (in_file - segment->p_offset < segment->p_filesz)
            *offset = in_file - segment->p_offset + segment->p_vaddr;
    }
    return image;
}

static void push_pair(struct wave *wave, unsigned *sgpr, uint64_t value)
{
    wave_set_sgpr(wave, (*sgpr)++, (uint32_t)value);
    wave_set_sgpr(wave, (*sgpr)++, (uint32_t)(value >> 32));
}

static void set_registers(struct wave *wave, const struct descriptor *descriptor, unsigned lanes,
                          uint64_t scratch, uint64_t kernarg)
{
    const uint64_t swizzle = UINT64_C(1) << 63, add_lane = UINT64_C(1) << 55;
    const uint64_t index_stride = (uint64_t)(lanes == 64 ? 3 : 2) << 53;
    const uint64_t values[USER_KINDS] = {
        [SCRATCH_BUFFER] = scratch | swizzle, [KERNARG] = kernarg, [FLAT_SCRATCH] = scratch};
    unsigned sgpr = 0;
    for (unsigned kind = 0; kind < USER_KINDS; kind++) {
        if (!(descriptor->user_sgprs >> kind & 1))
            continue;
        push_pair(wave, &sgpr, values[kind]);
        if (kind == SCRATCH_BUFFER)
            push_pair(wave, &sgpr, add_lane | index_stride);
    }
    /* The private size, which nothing reads; the group's ids; the wave's offset in scratch. */
    for (unsigned pair = 0; pair < 3; pair++)
        push_pair(wave, &sgpr, 0);
    for (unsigned lane = 0; lane < lanes; lane++)
        wave_vgpr(wave, 0)[lane] = lane;
}

enum wave_state launch_run(const struct launch *launch, struct wave_fault *fault)
{
    const struct code_kernel *kernel = code_object_kernel(launch->object, launch->kernel);
    assert_non_null(kernel);
    size_t image_bytes, offset = kernel->descriptor_offset;
    uint8_t *image = load_segments(launch->object, &image_bytes, &offset);
    const struct descriptor *descriptor = (const void *)(image + offset);
    size_t scratch_bytes = (size_t)(kernel->frame + STACK_BYTES) * kernel->wave;
    uint8_t *scratch = calloc(1, scratch_bytes + LDS_BYTES);
    uint64_t kernarg[KERNARG_WORDS] = {launch->arguments[0], launch->arguments[1]};

    struct machine_memory memory = launch->memory;
    struct program_setup setup = machine_program(&memory, kernel->wave, ALL_VGPRS);
    setup.portable = launch->portable;
    struct error error;
    struct program *program = program_create(launch->isa, &setup, &error);
    uint64_t slot = machine_map(&memory, scratch, scratch_bytes, true);
    struct wave_setup start = {
        .pc = machine_map(&memory, image, image_bytes, false) + offset + descriptor->entry_offset,
        .exec = UINT64_MAX >> (64 - launch->active_lanes),
        .flat_scratch = descriptor->user_sgprs >> SCRATCH_BUFFER & 1 ? 0 : slot,
        .guarded = true,
        .slot_begin = slot,
        .slot_end = slot + scratch_bytes,
        .lds = scratch + scratch_bytes,
        .lds_bytes = descriptor->lds_bytes,
    };
    struct wave *wave = wave_create(program, &start);
    set_registers(wave, descriptor, kernel->wave, slot,
                  machine_map(&memory, kernarg, sizeof kernarg, false));
    enum wave_state state = wave_run(wave, MAX_INSTRUCTIONS, fault);

    wave_destroy(wave);
    program_destroy(program);
    free(scratch);
    free(image);
    return state;
}
