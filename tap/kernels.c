/* SPDX-License-Identifier: MIT */
#include "tap/kernels.h"

#include <errno.h>
#include <hsa/hsa_ven_amd_loader.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#define DESCRIPTOR_SUFFIX ".kd"
#define TAGGED_PREFIX "scratchcheck_"

/* From "Kernel Descriptor" in LLVM's AMDGPUUsage. */
enum {
    DESCRIPTOR_PROPERTIES_OFFSET = 56,
    PROPERTY_WAVE32 = 1 << 10,
    PROPERTY_DYNAMIC_STACK = 1 << 11,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *kernels_by_object;
static hsa_ven_amd_loader_1_00_pfn_t loader;

static int compare_objects(const void *left, const void *right)
{
    const uint64_t a = ((const struct kernel *)left)->object;
    const uint64_t b = ((const struct kernel *)right)->object;
    return (a > b) - (a < b);
}

/* The descriptor is in device memory, which the host may not be able to read: use the copy. */
static void read_descriptor(struct kernel *kernel)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a kernel object is its descriptor's address */
    const void *on_device = (const void *)kernel->object;
    const void *on_host = NULL;
    if (!loader.hsa_ven_amd_loader_query_host_address ||
        loader.hsa_ven_amd_loader_query_host_address(on_device, &on_host) != HSA_STATUS_SUCCESS)
        return;
    uint16_t properties = 0;
    memcpy(&properties, (const char *)on_host + DESCRIPTOR_PROPERTIES_OFFSET, sizeof properties);
    kernel->wave = properties & PROPERTY_WAVE32 ? 32 : 64;
    kernel->dynamic_stack = properties & PROPERTY_DYNAMIC_STACK;
}

static struct kernel *describe(hsa_executable_symbol_t symbol, uint64_t object)
{
    uint32_t length = 0;
    if (next.hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH,
                                            &length) != HSA_STATUS_SUCCESS)
        return NULL;
    struct kernel *kernel = calloc(1, sizeof *kernel + length + 1);
    if (!kernel)
        return NULL;
    next.hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_NAME, kernel->name);
    char *suffix = strrchr(kernel->name, '.');
    if (suffix && strcmp(suffix, DESCRIPTOR_SUFFIX) == 0)
        *suffix = '\0';
    kernel->object = object;
    kernel->has_tag = strncmp(kernel->name, TAGGED_PREFIX, strlen(TAGGED_PREFIX)) == 0;
    read_descriptor(kernel);
    return kernel;
}

static bool same_kernel(const struct kernel *a, const struct kernel *b)
{
    return a->wave == b->wave && a->dynamic_stack == b->dynamic_stack &&
           strcmp(a->name, b->name) == 0;
}

/* An unloaded kernel's address can be reused. Its entry leaks: another thread may be reading it. */
static void remember(struct kernel *kernel)
{
    pthread_mutex_lock(&lock);
    struct kernel **entry = (struct kernel **)tsearch(kernel, &kernels_by_object, compare_objects);
    if (entry && (*entry == kernel || !same_kernel(*entry, kernel)))
        *entry = kernel;
    else
        free(kernel);
    pthread_mutex_unlock(&lock);
}

static hsa_status_t symbol_get_info(hsa_executable_symbol_t symbol,
                                    hsa_executable_symbol_info_t attribute, void *value)
{
    const hsa_status_t status = next.hsa_executable_symbol_get_info(symbol, attribute, value);
    if (status != HSA_STATUS_SUCCESS || attribute != HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT)
        return status;

    const int saved_errno = errno;
    const uint64_t object = *(const uint64_t *)value;
    struct kernel *kernel = object ? describe(symbol, object) : NULL;
    if (kernel)
        remember(kernel);
    errno = saved_errno;
    return status;
}

void kernels_wrap(struct api *wrappers)
{
    next.hsa_system_get_major_extension_table(HSA_EXTENSION_AMD_LOADER, 1, sizeof loader, &loader);
    wrappers->hsa_executable_symbol_get_info = symbol_get_info;
}

const struct kernel *kernel_find(uint64_t object)
{
    const struct kernel key = {.object = object};
    pthread_mutex_lock(&lock);
    struct kernel **entry = (struct kernel **)tfind(&key, &kernels_by_object, compare_objects);
    const struct kernel *kernel = entry ? *entry : NULL;
    pthread_mutex_unlock(&lock);
    return kernel;
}
