/* SPDX-License-Identifier: MIT */
#include "sim/kfd/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sim/base/report.h"
#include "sim/kfd/scratch_pages.h"

struct buffer {
    uint64_t address; /* also its handle, unless it has been set aside */
    uint64_t set_aside_from;
    uint64_t bytes;
    uint64_t file_offset;
    uint8_t *host; /* in the file, mapped at first use; or borrowed */
    struct scratch_pages *scratch;
    uint64_t mapped_on; /* a bit per GPU */
    uint32_t flags;
    unsigned gpu;
    bool is_imported;
    int exported; /* the descriptor of its share, or -1 */
};

struct memory {
    const struct machine *machine;
    int file;
    uint64_t file_bytes;
    uint8_t *doorbells;     /* the start of the file: a page of them for each GPU */
    struct buffer *buffers; /* by address */
    size_t count;
    size_t capacity;
    uint64_t vram_used[MACHINE_MAX_GPUS];
    uint64_t unplaced_bytes;
    bool overcommits;
    struct scratch_stock scratch;
};

static uint8_t *map_file(const struct memory *memory, uint64_t offset, uint64_t bytes)
{
    void *view = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, memory->file, (off_t)offset);
    if (view == MAP_FAILED)
        report_broken("cannot map %" PRIu64 " bytes of GPU memory: %s", bytes, strerror(errno));
    return view;
}

/* Offsets are never reused, so a stale mapping in the runtime cannot reach a newer buffer. */
static uint64_t extend_file(struct memory *memory, uint64_t bytes)
{
    const uint64_t offset = memory->file_bytes;
    memory->file_bytes += bytes;
    if (ftruncate(memory->file, (off_t)memory->file_bytes) != 0)
        report_broken("cannot extend the file that holds GPU memory: %s", strerror(errno));
    return offset;
}

static uint64_t all_doorbell_bytes(const struct memory *memory)
{
    return memory->machine->gpu_count * KFD_DOORBELL_PAGE_BYTES;
}

struct memory *memory_create(const struct machine *machine)
{
    struct memory *memory = require_memory(calloc(1, sizeof *memory));
    memory->machine = machine;
    memory->file = memfd_create("scratchcheck-gpu-memory", MFD_CLOEXEC);
    if (memory->file < 0)
        report_broken("cannot create the file that holds GPU memory: %s", strerror(errno));
    const uint64_t bytes = all_doorbell_bytes(memory);
    memory->doorbells = map_file(memory, extend_file(memory, bytes), bytes);
    return memory;
}

void memory_destroy(struct memory *memory)
{
    while (memory->count)
        memory_free(memory, memory->buffers[memory->count - 1].address);
    scratch_stock_free(&memory->scratch);
    munmap(memory->doorbells, all_doorbell_bytes(memory));
    close(memory->file);
    free(memory->buffers);
    free(memory);
}

int memory_file(const struct memory *memory)
{
    return memory->file;
}

/* The position of the first buffer that ends after the address. */
static size_t search(const struct memory *memory, uint64_t address)
{
    size_t low = 0;
    for (size_t high = memory->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (memory->buffers[middle].address + memory->buffers[middle].bytes <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct buffer *find(const struct memory *memory, uint64_t address)
{
    const size_t position = search(memory, address);
    const bool found = position < memory->count && memory->buffers[position].address <= address;
    return found ? &memory->buffers[position] : NULL;
}

static struct buffer *find_handle(const struct memory *memory, uint64_t handle)
{
    struct buffer *buffer = find(memory, handle);
    if (buffer && buffer->address == handle)
        return buffer;
    for (size_t i = search(memory, KFD_GPUVM_END); handle && i < memory->count; i++)
        if (memory->buffers[i].set_aside_from == handle)
            return &memory->buffers[i];
    return NULL;
}

static struct buffer *find_mapped(const struct memory *memory, unsigned gpu, uint64_t address)
{
    struct buffer *buffer = find(memory, address);
    return buffer && buffer->mapped_on >> gpu & 1 ? buffer : NULL;
}

static bool is_in_file(const struct buffer *buffer)
{
    return !buffer->is_imported &&
           !(buffer->flags & (KFD_IOC_ALLOC_MEM_FLAGS_USERPTR | KFD_IOC_ALLOC_MEM_FLAGS_DOORBELL));
}

/* A buffer without an address gets one beyond the GPU's, to serve as its handle. */
static bool find_room(struct memory *memory, uint64_t address, uint64_t bytes,
                      struct buffer *buffer)
{
    if (!bytes || bytes > KFD_GPUVM_END || address > KFD_GPUVM_END)
        return false;
    buffer->address = address ? address : 2 * KFD_GPUVM_END + memory->unplaced_bytes;
    buffer->bytes = (bytes + KFD_PAGE_BYTES - 1) / KFD_PAGE_BYTES * KFD_PAGE_BYTES;
    memory->unplaced_bytes += address ? 0 : buffer->bytes;
    const size_t position = search(memory, buffer->address);
    return position == memory->count ||
           memory->buffers[position].address >= buffer->address + buffer->bytes;
}

static void insert(struct memory *memory, const struct buffer *buffer)
{
    const size_t position = search(memory, buffer->address);
    if (memory->count == memory->capacity) {
        memory->capacity = 2 * memory->capacity + 1;
        memory->buffers =
            require_memory(realloc(memory->buffers, memory->capacity * sizeof *buffer));
    }
    struct buffer *place = &memory->buffers[position];
    memmove(place + 1, place, (memory->count++ - position) * sizeof *buffer);
    *place = *buffer;
}

static void take_out(struct memory *memory, struct buffer *buffer)
{
    const struct buffer *end = memory->buffers + --memory->count;
    memmove(buffer, buffer + 1, (size_t)(end - buffer) * sizeof *buffer);
}

/* Only a mapping claims an address. Up to 6.3, ROCr reserves one by a buffer that it never maps. */
static void set_aside_if_unmapped(struct memory *memory, uint64_t address)
{
    struct buffer *buffer = find(memory, address);
    if (!buffer || buffer->mapped_on)
        return;
    struct buffer moved = *buffer;
    moved.set_aside_from = buffer->address;
    take_out(memory, buffer);
    find_room(memory, 0, moved.bytes, &moved);
    insert(memory, &moved);
}

/*
 * An APU whose carve-out is smaller than its share of system memory gets "VRAM" from that share,
 * which the driver reports as its size. Host buffers that the driver allocates come out of it too.
 */
static bool takes_vram(const struct memory *memory, const struct buffer *buffer)
{
    const bool is_apu = memory->machine->gpus[buffer->gpu].integrated;
    return buffer->flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM ||
           (is_apu && buffer->flags & KFD_IOC_ALLOC_MEM_FLAGS_GTT);
}

int memory_allocate(struct memory *memory, unsigned gpu,
                    struct kfd_ioctl_alloc_memory_of_gpu_args *request)
{
    struct buffer buffer = {.flags = request->flags, .gpu = gpu, .exported = -1};
    if (!find_room(memory, request->va_addr, request->size, &buffer))
        return EINVAL;
    if (takes_vram(memory, &buffer)) {
        if (buffer.bytes > memory_vram_left(memory, gpu) && !memory->overcommits)
            return ENOMEM;
        memory->vram_used[gpu] += buffer.bytes;
    }

    if (is_in_file(&buffer))
        request->mmap_offset = buffer.file_offset = extend_file(memory, buffer.bytes);
    else if (buffer.flags & KFD_IOC_ALLOC_MEM_FLAGS_USERPTR)
        buffer.host = kfd_pointer(request->mmap_offset);
    else
        buffer.host = (uint8_t *)memory_doorbell(memory, gpu, 0);
    insert(memory, &buffer);
    request->handle = buffer.address;
    return 0;
}

int memory_free(struct memory *memory, uint64_t handle)
{
    struct buffer *buffer = find_handle(memory, handle);
    if (!buffer)
        return EINVAL;
    if (takes_vram(memory, buffer) && !buffer->is_imported)
        memory->vram_used[buffer->gpu] -= buffer->bytes;
    if (buffer->scratch)
        scratch_pages_destroy(buffer->scratch);
    if (buffer->host && (is_in_file(buffer) || buffer->is_imported))
        munmap(buffer->host, buffer->bytes);
    const bool is_shared =
        buffer->exported >= 0 && share_is_in_use(memory->file, buffer->file_offset, buffer->bytes);
    if (is_in_file(buffer) && !is_shared)
        fallocate(memory->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                  (off_t)buffer->file_offset, (off_t)buffer->bytes);
    if (buffer->exported >= 0)
        close(buffer->exported);
    take_out(memory, buffer);
    return 0;
}

int memory_set_mapped(struct memory *memory, uint64_t handle, unsigned gpu, bool mapped)
{
    struct buffer *buffer = find_handle(memory, handle);
    if (!buffer || (mapped && buffer->address > KFD_GPUVM_END))
        return EINVAL;
    buffer->mapped_on = (buffer->mapped_on & ~(UINT64_C(1) << gpu)) | (uint64_t)mapped << gpu;
    return 0;
}

int memory_export(struct memory *memory, uint64_t handle, int *descriptor)
{
    struct buffer *buffer = find_handle(memory, handle);
    if (!buffer || !(is_in_file(buffer) || buffer->is_imported))
        return EINVAL;
    if (buffer->exported < 0)
        buffer->exported = share_create((struct share){.offset = buffer->file_offset,
                                                       .bytes = buffer->bytes,
                                                       .owner = getpid(),
                                                       .file = memory->file,
                                                       .gpu = buffer->gpu,
                                                       .flags = buffer->flags});
    *descriptor = buffer->exported;
    return 0;
}

int memory_import(struct memory *memory, const struct share *share, uint64_t address,
                  uint64_t *handle)
{
    struct buffer buffer = {.flags = share->flags, .gpu = share->gpu, .is_imported = true};
    if (!find_room(memory, address, share->bytes, &buffer) || !(buffer.host = share_map(share)))
        return EINVAL;
    buffer.exported = share_keep(share);
    insert(memory, &buffer);
    *handle = buffer.address;
    return 0;
}

int memory_map_share(struct memory *memory, const struct share *share, unsigned gpu,
                     uint64_t address)
{
    set_aside_if_unmapped(memory, address);
    const struct buffer *there = find(memory, address);
    if (there ? !there->is_imported || there->mapped_on >> gpu & 1
              : memory_import(memory, share, address, &address) != 0)
        return EINVAL;
    return memory_set_mapped(memory, address, gpu, true);
}

int memory_unmap_share(struct memory *memory, unsigned gpu, uint64_t address)
{
    const struct buffer *buffer = find_mapped(memory, gpu, address);
    if (!buffer || !buffer->is_imported || memory_set_mapped(memory, address, gpu, false) != 0)
        return ENOENT;
    return buffer->mapped_on ? 0 : memory_free(memory, address);
}

uint64_t memory_vram_left(const struct memory *memory, unsigned gpu)
{
    const uint64_t all = memory->machine->gpus[gpu].vram_bytes;
    return all > memory->vram_used[gpu] ? all - memory->vram_used[gpu] : 0;
}

void memory_allow_overcommit(struct memory *memory)
{
    memory->overcommits = true;
}

uint64_t memory_doorbell_offset(unsigned gpu, unsigned doorbell)
{
    return (uint64_t)gpu * KFD_DOORBELL_PAGE_BYTES + doorbell * sizeof(uint64_t);
}

uint64_t *memory_doorbell(const struct memory *memory, unsigned gpu, unsigned doorbell)
{
    return (void *)(memory->doorbells + memory_doorbell_offset(gpu, doorbell));
}

bool memory_translate(struct memory *memory, unsigned gpu, uint64_t address,
                      struct memory_span *span)
{
    struct buffer *buffer = find_mapped(memory, gpu, address);
    if (!buffer)
        return false;
    *span = (struct memory_span){.address = buffer->address,
                                 .bytes = buffer->bytes,
                                 .writable = buffer->flags & KFD_MEMORY_WRITABLE};
    if (buffer->scratch) {
        const uint64_t page = (address - buffer->address) / KFD_PAGE_BYTES;
        span->address += page * KFD_PAGE_BYTES;
        span->bytes = KFD_PAGE_BYTES;
        span->host = scratch_pages_reach(buffer->scratch, page);
        return true;
    }
    if (!buffer->host)
        buffer->host = map_file(memory, buffer->file_offset, buffer->bytes);
    span->host = buffer->host;
    return true;
}

uint64_t memory_mapped_bytes(const struct memory *memory, unsigned gpu, uint64_t address)
{
    const struct buffer *buffer = find_mapped(memory, gpu, address);
    return buffer ? buffer->address + buffer->bytes - address : 0;
}

void memory_use_as_scratch(struct memory *memory, uint64_t address)
{
    struct buffer *buffer = find(memory, address);
    if (buffer && buffer->flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM && !buffer->scratch)
        buffer->scratch = scratch_pages_create(&memory->scratch);
}

void memory_discard_scratch(struct memory *memory, uint64_t address)
{
    const struct buffer *buffer = find(memory, address);
    if (buffer && buffer->scratch)
        scratch_pages_discard(buffer->scratch);
}

uint64_t memory_resident_scratch(const struct memory *memory)
{
    return memory->scratch.pages_in_use * KFD_PAGE_BYTES;
}
