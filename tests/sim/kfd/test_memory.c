/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "common/size.h"
#include "sim/kfd/memory.h"
#include "sim/kfd/scratch_pages.h"
#include "tests/unit.h"

#define ADDRESS (64 * GIB)

static struct machine *machine;
static struct memory *memory;

static int open_memory(void **state)
{
    struct error error;
    machine = machine_parse("mi210:vram_bytes=16GiB+mi210", NULL, SOURCE_ROOT "/sim/gpus", &error);
    assert_non_null(machine);
    memory = memory_create(machine);
    return 0;
}

static int close_memory(void **state)
{
    memory_destroy(memory);
    free(machine);
    return 0;
}

static struct kfd_ioctl_alloc_memory_of_gpu_args vram(uint64_t address, uint64_t bytes)
{
    return (struct kfd_ioctl_alloc_memory_of_gpu_args){.va_addr = address,
                                                       .size = bytes,
                                                       .flags = KFD_IOC_ALLOC_MEM_FLAGS_VRAM |
                                                                KFD_MEMORY_WRITABLE};
}

static struct kfd_ioctl_alloc_memory_of_gpu_args add_mapped(uint64_t address, uint64_t bytes)
{
    struct kfd_ioctl_alloc_memory_of_gpu_args request = vram(address, bytes);
    assert_int_equal(memory_allocate(memory, 0, &request), 0);
    assert_int_equal(memory_set_mapped(memory, request.handle, 0, true), 0);
    return request;
}

static uint8_t *device_byte(uint64_t address)
{
    struct memory_span span;
    assert_true(memory_translate(memory, 0, address, &span));
    assert_true(address - span.address < span.bytes);
    return span.host + (address - span.address);
}

static void host_and_device_see_the_same_bytes(void **state)
{
    add_mapped(ADDRESS + MIB, MIB);
    const struct kfd_ioctl_alloc_memory_of_gpu_args buffer = add_mapped(ADDRESS, MIB);
    uint8_t *host = mmap(NULL, MIB, PROT_READ | PROT_WRITE, MAP_SHARED, memory_file(memory),
                         (off_t)buffer.mmap_offset);
    host[MIB - 1] = 7;
    assert_int_equal(*device_byte(ADDRESS + MIB - 1), 7);
    assert_int_equal(*device_byte(ADDRESS + 2 * MIB - 1), 0);
    munmap(host, MIB);
}

static void a_gpu_reaches_only_what_is_mapped_for_it(void **state)
{
    const struct kfd_ioctl_alloc_memory_of_gpu_args buffer = add_mapped(ADDRESS, MIB);
    struct memory_span span;
    assert_false(memory_translate(memory, 0, ADDRESS - 1, &span));
    assert_false(memory_translate(memory, 0, ADDRESS + MIB, &span));
    assert_false(memory_translate(memory, 1, ADDRESS, &span));
    assert_int_equal(memory_mapped_bytes(memory, 0, ADDRESS + KIB), MIB - KIB);
    memory_set_mapped(memory, buffer.handle, 0, false);
    assert_false(memory_translate(memory, 0, ADDRESS, &span));
}

static void vram_runs_out_and_comes_back(void **state)
{
    const struct kfd_ioctl_alloc_memory_of_gpu_args most = add_mapped(ADDRESS, 16 * GIB - MIB);
    struct kfd_ioctl_alloc_memory_of_gpu_args overlapping = vram(ADDRESS - KFD_PAGE_BYTES, MIB);
    struct kfd_ioctl_alloc_memory_of_gpu_args more = vram(2 * ADDRESS, MIB + 1);
    assert_int_equal(memory_allocate(memory, 0, &overlapping), EINVAL);
    assert_int_equal(memory_allocate(memory, 0, &more), ENOMEM);
    assert_int_equal(memory_vram_left(memory, 0), MIB);
    assert_int_equal(memory_vram_left(memory, 1), 64 * GIB);

    assert_int_equal(memory_free(memory, most.handle), 0);
    assert_int_equal(memory_free(memory, most.handle), EINVAL);
    assert_int_equal(memory_allocate(memory, 0, &more), 0);
}

static void scratch_is_poison_and_costs_only_what_is_touched(void **state)
{
    const struct kfd_ioctl_alloc_memory_of_gpu_args ring = add_mapped(ADDRESS, 10 * GIB);
    memory_use_as_scratch(memory, ADDRESS);
    for (uint64_t slot = 0; slot < 10; slot++) {
        assert_int_equal(*device_byte(ADDRESS + slot * GIB + 5), SCRATCH_POISON_BYTE);
        *device_byte(ADDRESS + slot * GIB + 5) = 1;
    }
    assert_int_equal(*device_byte(ADDRESS + 5), 1);
    assert_int_equal(memory_resident_scratch(memory), 10 * KFD_PAGE_BYTES);

    memory_discard_scratch(memory, ADDRESS);
    assert_int_equal(*device_byte(ADDRESS + 5), SCRATCH_POISON_BYTE);
    assert_int_equal(memory_resident_scratch(memory), KFD_PAGE_BYTES);
    memory_free(memory, ring.handle);
    assert_int_equal(memory_resident_scratch(memory), 0);
}

static void scratch_pages_keep_apart_and_pass_to_the_next_buffer_as_poison(void **state)
{
    enum {
        PAGES = 1500,
        SCATTER = 7
    };
    for (unsigned buffer = 0; buffer < 2; buffer++) {
        const uint64_t handle = add_mapped(ADDRESS, PAGES * KFD_PAGE_BYTES).handle;
        memory_use_as_scratch(memory, ADDRESS);
        for (uint64_t i = 0; i < PAGES; i++) {
            const uint64_t page = i * SCATTER % PAGES;
            uint8_t *last = device_byte(ADDRESS + (page + 1) * KFD_PAGE_BYTES - 1);
            assert_int_equal(*last, SCRATCH_POISON_BYTE);
            *last = page % 101;
        }
        for (uint64_t page = 0; page < PAGES; page++)
            assert_int_equal(*device_byte(ADDRESS + (page + 1) * KFD_PAGE_BYTES - 1), page % 101);
        assert_int_equal(memory_resident_scratch(memory), PAGES * KFD_PAGE_BYTES);
        memory_free(memory, handle);
    }
}

#define MEMORY_TEST(test) cmocka_unit_test_setup_teardown(test, open_memory, close_memory)

static void an_apus_host_buffers_come_out_of_its_device_memory(void **state)
{
    struct kfd_ioctl_alloc_memory_of_gpu_args host = {
        .va_addr = ADDRESS, .size = GIB, .flags = KFD_IOC_ALLOC_MEM_FLAGS_GTT};
    for (unsigned is_apu = 0; is_apu < 2; is_apu++) {
        machine->gpus[0].integrated = is_apu;
        assert_int_equal(memory_allocate(memory, 0, &host), 0);
        assert_int_equal(memory_vram_left(memory, 0), (16 - is_apu) * GIB);
        assert_int_equal(memory_free(memory, host.handle), 0);
        assert_int_equal(memory_vram_left(memory, 0), 16 * GIB);
    }
    host.size = 17 * GIB;
    assert_int_equal(memory_allocate(memory, 0, &host), ENOMEM);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEMORY_TEST(host_and_device_see_the_same_bytes),
        MEMORY_TEST(a_gpu_reaches_only_what_is_mapped_for_it),
        MEMORY_TEST(an_apus_host_buffers_come_out_of_its_device_memory),
        MEMORY_TEST(vram_runs_out_and_comes_back),
        MEMORY_TEST(scratch_is_poison_and_costs_only_what_is_touched),
        MEMORY_TEST(scratch_pages_keep_apart_and_pass_to_the_next_buffer_as_poison),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
