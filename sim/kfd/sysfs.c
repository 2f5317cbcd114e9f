/* SPDX-License-Identifier: MIT */
#include "sim/kfd/sysfs.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/topology.h"
#include "sim/kfd/abi.h"

#define CAPABILITY_DOORBELL_TYPE 0x3000U
#define CAPABILITY_DOORBELL_64_BIT 0x2000U
#define CAPABILITY_SVM 0x08000000U
#define CAPABILITY_QUEUE_EXCEPTIONS 0x20008000U

#define FIRST_SIMD_ID 0x80000000U

enum {
    SIMD_IDS_PER_GPU = 0x1000,
    BUS_SHIFT = 8,
    /* Nothing depends on caches, but runtimes expect some. */
    CACHE_LEVELS = 2,
    CACHE_OF_CPU_DATA = 5,
    CACHE_OF_GPU_DATA = 9,
    LEVEL_1_KIB = 32,
    LEVEL_2_KIB = 4096,
};

struct node {
    const struct machine *machine;
    size_t number;
    const struct profile *gpu; /* NULL for a CPU */
    size_t gpu_index;
};

static size_t node_count(const struct machine *machine)
{
    return machine->cpu_count + machine->gpu_count;
}

/* Where the node's link with this index leads, or the node count if it has no such link. */
static size_t link_destination(const struct node *node, size_t index)
{
    size_t to = 0;
    for (; to < node_count(node->machine); to++)
        if (node->machine->links[node->number][to].type != MACHINE_LINK_NONE && index-- == 0)
            break;
    return to;
}

static size_t first_processor_id(const struct node *node)
{
    return node->gpu ? FIRST_SIMD_ID + node->gpu_index * SIMD_IDS_PER_GPU : 0;
}

static void write_gpu_properties(const struct node *node, FILE *stream)
{
    struct profile gpu = *node->gpu;
    gpu.capability &= ~(uint64_t)(CAPABILITY_DOORBELL_TYPE | CAPABILITY_SVM);
    gpu.capability |= CAPABILITY_DOORBELL_64_BIT | CAPABILITY_QUEUE_EXCEPTIONS;
    /* Cards in one machine must differ in these, even if they come from one profile. */
    if (!gpu.location_id)
        gpu.location_id = (node->gpu_index + 1) << BUS_SHIFT;
    if (!gpu.unique_id)
        gpu.unique_id = gpu.device_id << 32 | (node->gpu_index + 1);
    profile_write_kfd_fields(&gpu, stream);
    fprintf(stream, "cpu_cores_count 0\nsimd_id_base %zu\ndrm_render_minor %zu\n",
            first_processor_id(node), KFD_FIRST_RENDER_MINOR + node->gpu_index);
}

static void write_properties(const struct node *node, FILE *stream)
{
    size_t link_count = 0;
    while (link_destination(node, link_count) < node_count(node->machine))
        link_count++;
    if (node->gpu)
        write_gpu_properties(node, stream);
    else
        fprintf(stream, "cpu_cores_count %ld\nsimd_count 0\ncpu_core_id_base 0\n",
                sysconf(_SC_NPROCESSORS_ONLN));
    fprintf(stream, "mem_banks_count 1\ncaches_count %d\nio_links_count %zu\np2p_links_count 0\n",
            CACHE_LEVELS, link_count);
}

static bool write_bank(const struct node *node, size_t index, FILE *stream)
{
    enum kfd_heap_type heap = KFD_HEAP_SYSTEM;
    uint64_t bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE) /
                     node->machine->cpu_count;
    if (node->gpu) {
        heap = node->gpu->bar == PROFILE_BAR_LARGE ? KFD_HEAP_VRAM_PUBLIC : KFD_HEAP_VRAM_PRIVATE;
        bytes = node->gpu->vram_bytes;
    }
    fprintf(stream,
            "heap_type %d\nsize_in_bytes %" PRIu64 "\nflags 0\nwidth 256\nmem_clk_max 1000\n", heap,
            bytes);
    return index == 0;
}

static bool write_cache(const struct node *node, size_t index, FILE *stream)
{
    fprintf(
        stream,
        "processor_id_low %zu\nlevel %zu\nsize %d\ncache_line_size 64\ntype %d\nsibling_map 1\n",
        first_processor_id(node), index + 1, index ? LEVEL_2_KIB : LEVEL_1_KIB,
        node->gpu ? CACHE_OF_GPU_DATA : CACHE_OF_CPU_DATA);
    return index < CACHE_LEVELS;
}

static bool write_link(const struct node *node, size_t index, FILE *stream)
{
    const size_t to = link_destination(node, index);
    if (to == node_count(node->machine))
        return false;
    const struct machine_link *link = &node->machine->links[node->number][to];
    fprintf(stream, "type %u\nnode_from %zu\nnode_to %zu\nweight %u\nflags %u\n", link->type,
            node->number, to, link->weight, link->flags);
    return true;
}

/* Steps over "<folder>/<number>/". */
static bool take_numbered(const char **path, const char *folder, size_t *number)
{
    const size_t length = strlen(folder);
    if (strncmp(*path, folder, length) != 0 || (*path)[length] != '/')
        return false;
    const char *digits = *path + length + 1;
    char *end = NULL;
    *number = strtoul(digits, &end, 10);
    if (end == digits || *end != '/')
        return false;
    *path = end + 1;
    return true;
}

static bool write_node_file(const struct node *node, const char *path, FILE *stream)
{
    static const struct {
        const char *folder;
        bool (*write)(const struct node *node, size_t index, FILE *stream);
    } parts[] = {{"mem_banks", write_bank}, {"caches", write_cache}, {"io_links", write_link}};

    size_t index = 0;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (take_numbered(&path, parts[i].folder, &index))
            return strcmp(path, "properties") == 0 && parts[i].write(node, index, stream);

    if (strcmp(path, "properties") == 0)
        write_properties(node, stream);
    else if (strcmp(path, "gpu_id") == 0)
        fprintf(stream, "%zu\n", node->gpu ? KFD_FIRST_GPU_ID + node->gpu_index : 0);
    else
        return false;
    return true;
}

bool sysfs_write_file(const struct machine *machine, const char *path, FILE *stream)
{
    if (strcmp(path, "generation_id") == 0)
        return fputs("1\n", stream) >= 0;
    if (strcmp(path, "system_properties") == 0)
        return fputs("platform_oem 0\nplatform_id 0\nplatform_rev 0\n", stream) >= 0;

    struct node node = {.machine = machine};
    if (!take_numbered(&path, "nodes", &node.number) || node.number >= node_count(machine))
        return false;
    if (node.number >= machine->cpu_count) {
        node.gpu_index = node.number - machine->cpu_count;
        node.gpu = &machine->gpus[node.gpu_index];
    }
    return write_node_file(&node, path, stream);
}
