/* SPDX-License-Identifier: MIT */
/* Follows "Initial Kernel Execution State" in LLVM's AMDGPUUsage. */
#include "sim/cp/kernel.h"

#include <hsa/amd_hsa_kernel_code.h>
#include <string.h>

enum {
    MAX_GROUP_ITEMS = 1024,
    ITEM_ID_BITS = 10,
    /* Code that preloads arguments starts with this much for firmware that cannot. */
    PRELOAD_HEADER_BYTES = 256,
    INDEX_STRIDE_SHIFT = 21,
    INDEX_STRIDE_32 = 2,
    INDEX_STRIDE_64 = 3,
    TTMP_GROUP_ID_YZ = 7,
    TTMP_WAVE_ID = 8,
    TTMP_GROUP_ID_X = 9,
    TTMP_WAVE_ID_SHIFT = 25,
    FIRST_WAVE_SHIFT = 31,
};

static unsigned user_sgpr_count(const struct kernel *kernel)
{
    if (kernel->gpu->from_gfx1250) /* it has one more bit */
        return bit_field(kernel->descriptor.resources_2,
                         AMD_COMPUTE_PGM_RSRC_TWO_USER_SGPR_COUNT_SHIFT,
                         AMD_COMPUTE_PGM_RSRC_TWO_USER_SGPR_COUNT_WIDTH + 1);
    return AMD_HSA_BITS_GET(kernel->descriptor.resources_2,
                            AMD_COMPUTE_PGM_RSRC_TWO_USER_SGPR_COUNT);
}

static unsigned item_id_axes(const struct kernel *kernel)
{
    const unsigned last_axis = AMD_HSA_BITS_GET(kernel->descriptor.resources_2,
                                                AMD_COMPUTE_PGM_RSRC_TWO_ENABLE_VGPR_WORKITEM_ID);
    return last_axis < AXES ? last_axis + 1 : AXES;
}

static unsigned preloaded_words(const struct kernel *kernel)
{
    const bool can_preload = kernel->gpu->unified_vgprs || kernel->gpu->from_gfx1250;
    return can_preload ? bit_field(kernel->descriptor.preload, 0, 7) : 0;
}

static unsigned waves_for(const struct kernel *kernel, uint64_t items)
{
    return (unsigned)((items + kernel->lanes - 1) / kernel->lanes);
}

static bool refuse(enum kfd_queue_exception *exception, enum kfd_queue_exception reason)
{
    *exception = reason;
    return false;
}

static bool read_grid(struct kernel *kernel, enum kfd_queue_exception *exception)
{
    const hsa_kernel_dispatch_packet_t *packet = &kernel->packet;
    const uint32_t grid_size[AXES] = {packet->grid_size_x, packet->grid_size_y,
                                      packet->grid_size_z};
    const uint32_t group_size[AXES] = {packet->workgroup_size_x, packet->workgroup_size_y,
                                       packet->workgroup_size_z};
    uint64_t items = 1;
    kernel->group_count = 1;
    for (unsigned axis = 0; axis < AXES; axis++) {
        const uint64_t size = kernel->group_size[axis] = group_size[axis];
        kernel->grid_size[axis] = grid_size[axis];
        items *= size;
        if (!items || items > MAX_GROUP_ITEMS)
            return refuse(exception, KFD_EXCEPTION_GROUP_SIZE_INVALID);
        kernel->groups[axis] = (uint32_t)((grid_size[axis] + size - 1) / size);
        if (__builtin_mul_overflow(kernel->group_count, kernel->groups[axis], &kernel->group_count))
            return refuse(exception, KFD_EXCEPTION_DIMENSIONS_INVALID);
    }
    kernel->waves_per_group = waves_for(kernel, items);
    return true;
}

bool kernel_read(struct kernel *kernel, enum kfd_queue_exception *exception)
{
    const struct gpu *gpu = kernel->gpu;
    struct kernel_descriptor *descriptor = &kernel->descriptor;
    if (memory_mapped_bytes(gpu->memory, gpu->index, kernel->packet.kernel_object) <
        sizeof *descriptor)
        return refuse(exception, KFD_EXCEPTION_CODE_INVALID);
    if (kernel->packet.group_segment_size > gpu->profile->lds_size_in_kb * 1024)
        return refuse(exception, KFD_EXCEPTION_GROUP_SEGMENT_INVALID);
    memcpy(descriptor,
           gpu_access(gpu, kernel->packet.kernel_object, sizeof *descriptor, "a kernel"),
           sizeof *descriptor);

    kernel->lanes =
        gpu->target.major >= 10 && descriptor->properties & KERNEL_PROPERTY_WAVE32 ? 32 : 64;
    const unsigned vgpr_granule = gpu->from_gfx1250                           ? 16
                                  : gpu->unified_vgprs || kernel->lanes == 32 ? 8
                                                                              : 4;
    const unsigned granules = AMD_HSA_BITS_GET(
        descriptor->resources_1, AMD_COMPUTE_PGM_RSRC_ONE_GRANULATED_WORKITEM_VGPR_COUNT);
    kernel->vgprs = (granules + 1) * vgpr_granule;
    return read_grid(kernel, exception);
}

/* They have the older, longer header in place of a descriptor. */
bool kernel_is_runtime_copy(const struct kernel *kernel)
{
    return kernel->packet.kernel_object % KFD_PAGE_BYTES == 0 &&
           kernel->descriptor.entry_offset == sizeof(amd_kernel_code_t) &&
           kernel->descriptor.argument_bytes == 0 && kernel->packet.private_segment_size == 0;
}

uint64_t kernel_wave_bytes(const struct kernel *kernel)
{
    return (uint64_t)kernel->packet.private_segment_size * kernel->lanes;
}

/* Along each axis all groups are whole but the last, so there are at most eight shapes. */
uint64_t kernel_wave_count(const struct kernel *kernel)
{
    uint64_t waves = 0;
    for (unsigned cut_axes = 0; cut_axes < 1U << AXES; cut_axes++) {
        uint64_t groups = 1;
        uint64_t items = 1;
        for (unsigned axis = 0; axis < AXES; axis++) {
            const uint32_t grid = kernel->grid_size[axis];
            const uint32_t size = kernel->group_size[axis];
            const bool is_cut = cut_axes >> axis & 1;
            groups *= is_cut ? 1 : grid / size;
            items *= is_cut ? grid % size : size;
        }
        waves += groups * waves_for(kernel, items);
    }
    return waves;
}

struct work_group kernel_group(const struct kernel *kernel, uint64_t ordinal)
{
    struct work_group group = {.items = 1};
    for (unsigned axis = 0; axis < AXES; axis++) {
        const uint32_t size = kernel->group_size[axis];
        group.id[axis] = (uint32_t)(ordinal % kernel->groups[axis]);
        ordinal /= kernel->groups[axis];
        const uint32_t left = kernel->grid_size[axis] - group.id[axis] * size;
        group.size[axis] = left < size ? left : size;
        group.items *= group.size[axis];
    }
    group.waves = waves_for(kernel, group.items);
    return group;
}

void kernel_bind(struct kernel *kernel, const struct binding *binding)
{
    uint32_t descriptor[DESCRIPTOR_WORDS];
    memcpy(descriptor, binding->descriptor, sizeof descriptor);
    /* Both wave widths share a binding, so from gfx10 on the runtime leaves this field to us. */
    if (kernel->gpu->target.major >= 10)
        descriptor[3] |= (kernel->lanes == 32 ? INDEX_STRIDE_32 : INDEX_STRIDE_64)
                         << INDEX_STRIDE_SHIFT;
    const uint32_t private_bytes = (kernel->packet.private_segment_size + 3) & ~3U;
    const struct {
        unsigned property;
        unsigned words;
        const void *value;
    } offers[] = {
        {AMD_KERNEL_CODE_PROPERTIES_ENABLE_SGPR_PRIVATE_SEGMENT_BUFFER, DESCRIPTOR_WORDS,
         descriptor},
        {AMD_KERNEL_CODE_PROPERTIES_ENABLE_SGPR_DISPATCH_PTR, 2, &kernel->packet_address},
        {AMD_KERNEL_CODE_PROPERTIES_ENABLE_SGPR_QUEUE_PTR, 2, &kernel->id.queue},
        {AMD_KERNEL_CODE_PROPERTIES_ENABLE_SGPR_KERNARG_SEGMENT_PTR, 2,
         &kernel->packet.kernarg_address},
        {AMD_KERNEL_CODE_PROPERTIES_ENABLE_SGPR_DISPATCH_ID, 2, &kernel->id.index},
        {AMD_KERNEL_CODE_PROPERTIES_ENABLE_SGPR_FLAT_SCRATCH_INIT, 2, &binding->base},
        {AMD_KERNEL_CODE_PROPERTIES_ENABLE_SGPR_PRIVATE_SEGMENT_SIZE, 1, &private_bytes},
    };
    unsigned used = 0;
    for (size_t i = 0; i < sizeof offers / sizeof *offers; i++) {
        if (!(kernel->descriptor.properties & offers[i].property))
            continue;
        memcpy(&kernel->user_sgprs[used], offers[i].value, offers[i].words * sizeof(uint32_t));
        used += offers[i].words;
    }

    const uint64_t preloaded = (uintptr_t)kernel->packet.kernarg_address +
                               bit_field(kernel->descriptor.preload, 7, 9) * sizeof(uint32_t);
    for (unsigned i = 0; i < preloaded_words(kernel) && used < KERNEL_MAX_USER_SGPRS; i++) {
        const uint32_t *word =
            gpu_access(kernel->gpu, preloaded + i * sizeof *word, sizeof *word, "an argument");
        kernel->user_sgprs[used++] = *word;
    }
}

static void set_sgprs(const struct kernel *kernel, struct wave *wave,
                      const struct work_group *group, unsigned wave_in_group,
                      uint64_t scratch_offset)
{
    const uint32_t wants = kernel->descriptor.resources_2;
    unsigned next = 0;
    for (; next < user_sgpr_count(kernel) && next < KERNEL_MAX_USER_SGPRS; next++)
        wave_set_sgpr(wave, next, kernel->user_sgprs[next]);
    if (kernel->gpu->target.major >= 12) {
        wave_set_ttmp(wave, TTMP_GROUP_ID_X, group->id[0]);
        wave_set_ttmp(wave, TTMP_GROUP_ID_YZ, group->id[1] | group->id[2] << 16);
        wave_set_ttmp(wave, TTMP_WAVE_ID, wave_in_group << TTMP_WAVE_ID_SHIFT);
    }
    for (unsigned axis = 0; axis < AXES; axis++)
        if (wants & AMD_COMPUTE_PGM_RSRC_TWO_ENABLE_SGPR_WORKGROUP_ID_X << axis)
            wave_set_sgpr(wave, next++, group->id[axis]);
    if (wants & AMD_COMPUTE_PGM_RSRC_TWO_ENABLE_SGPR_WORKGROUP_INFO)
        wave_set_sgpr(wave, next++, (uint32_t)!wave_in_group << FIRST_WAVE_SHIFT | group->waves);
    if (wants & AMD_COMPUTE_PGM_RSRC_TWO_ENABLE_SGPR_PRIVATE_SEGMENT_WAVE_BYTE_OFFSET &&
        !kernel->gpu->architected_scratch)
        wave_set_sgpr(wave, next, (uint32_t)scratch_offset);
}

static void set_item_ids(const struct kernel *kernel, struct wave *wave,
                         const struct work_group *group, unsigned first_item)
{
    const unsigned axes = item_id_axes(kernel);
    const bool is_packed = kernel->gpu->packed_item_ids;
    uint32_t *registers[AXES];
    for (unsigned axis = 0; axis < axes; axis++) {
        registers[axis] = wave_vgpr(wave, is_packed ? 0 : axis);
        memset(registers[axis], 0, kernel->lanes * sizeof(uint32_t));
    }
    uint32_t id[AXES] = {first_item % group->size[0], first_item / group->size[0] % group->size[1],
                         first_item / group->size[0] / group->size[1]};
    const unsigned left = group->items - first_item;
    const unsigned lanes = left < kernel->lanes ? left : kernel->lanes;
    /* A run of lanes along x at a time: mostly the whole wave. */
    for (unsigned first = 0, end; first < lanes; first = end) {
        const unsigned run = group->size[0] - id[0];
        end = run < lanes - first ? first + run : lanes;
        for (unsigned axis = 0; axis < axes; axis++) {
            const uint32_t value = id[axis] << (is_packed ? axis * ITEM_ID_BITS : 0);
            for (unsigned lane = first; lane < end; lane++)
                registers[axis][lane] |= axis ? value : value + lane - first;
        }
        id[0] = 0;
        for (unsigned axis = 1; axis < AXES && ++id[axis] == group->size[axis]; axis++)
            id[axis] = 0;
    }
}

struct wave *kernel_start_wave(const struct kernel *kernel, struct program *program,
                               const struct work_group *group, unsigned wave_in_group,
                               struct wave_setup setup, uint64_t scratch_offset)
{
    const unsigned first_item = wave_in_group * kernel->lanes;
    const unsigned left = group->items - first_item;
    setup.exec = UINT64_MAX >> (64 - (left < kernel->lanes ? left : kernel->lanes));
    setup.pc = kernel->packet.kernel_object + (uint64_t)kernel->descriptor.entry_offset +
               (preloaded_words(kernel) && !kernel->gpu->from_gfx1250 ? PRELOAD_HEADER_BYTES : 0);
    setup.flat_scratch = kernel->gpu->architected_scratch ? setup.slot_begin : 0;

    struct wave *wave = require_memory(wave_create(program, &setup));
    set_sgprs(kernel, wave, group, wave_in_group, scratch_offset);
    set_item_ids(kernel, wave, group, first_item);
    return wave;
}
