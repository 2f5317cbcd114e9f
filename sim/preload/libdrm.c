/* SPDX-License-Identifier: MIT */
#include "sim/preload/libdrm.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    DRM_MAJOR = 3,
    DRM_MINOR = 57,
    IDS_FLAG_APU = 1,
};

/* From Linux's amdgpu_drm.h. */
enum family {
    FAMILY_GFX9 = 141,
    FAMILY_GFX10 = 143,
    FAMILY_GFX11 = 145,
    FAMILY_GFX11_5 = 150,
    FAMILY_GFX12 = 152,
};

_Static_assert(sizeof(struct amdgpu_gpu_info) == 416, "libdrm's amdgpu_gpu_info");

struct amdgpu_device {
    int fd;
    const struct profile *profile;
    char name[PROFILE_NAME_BYTES + sizeof "Simulated "];
};

int drmOpenRender(int minor)
{
    return amdkfd_open_render_node((unsigned long)minor);
}

int drmClose(int fd)
{
    return close(fd);
}

int amdgpu_device_initialize(int fd, uint32_t *major, uint32_t *minor,
                             struct amdgpu_device **device)
{
    unsigned gpu = 0;
    if (!amdkfd_render_node_gpu(fd, &gpu))
        return -EBADF;
    const int own_fd = amdkfd_open_render_node(KFD_FIRST_RENDER_MINOR + gpu);
    if (own_fd < 0)
        return -errno;
    struct amdgpu_device *opened = require_memory(malloc(sizeof *opened));
    opened->fd = own_fd;
    opened->profile = &amdkfd_settings()->machine->gpus[gpu];
    snprintf(opened->name, sizeof opened->name, "Simulated %s", opened->profile->name);
    *major = DRM_MAJOR;
    *minor = DRM_MINOR;
    *device = opened;
    return 0;
}

int amdgpu_device_deinitialize(struct amdgpu_device *device)
{
    close(device->fd);
    free(device);
    return 0;
}

int amdgpu_device_get_fd(const struct amdgpu_device *device)
{
    return device->fd;
}

const char *amdgpu_get_marketing_name(const struct amdgpu_device *device)
{
    return device->name;
}

static enum family family_of(struct profile_target target)
{
    switch (target.major) {
    case 9:
        return FAMILY_GFX9;
    case 10:
        return FAMILY_GFX10;
    case 11:
        return target.minor == 5 ? FAMILY_GFX11_5 : FAMILY_GFX11;
    default:
        return FAMILY_GFX12;
    }
}

int amdgpu_query_gpu_info(const struct amdgpu_device *device, struct amdgpu_gpu_info *info)
{
    *info = (struct amdgpu_gpu_info){
        .asic_id = (uint32_t)device->profile->device_id,
        .family_id = family_of(profile_target(device->profile)),
        .ids_flags = device->profile->integrated ? IDS_FLAG_APU : 0,
        .gpu_counter_khz = GPU_CLOCK_KHZ,
    };
    return 0;
}

int amdgpu_bo_import(struct amdgpu_device *device, int type, uint32_t handle, void *result)
{
    (void)device;
    (void)handle;
    (void)result;
    report_unsupported("importing a buffer of type %d through libdrm", type);
    return -ENOSYS;
}
