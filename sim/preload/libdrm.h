/* SPDX-License-Identifier: MIT */
/* The calls of libdrm and libdrm_amdgpu that the runtimes make, so that neither header is needed.
 */
#ifndef SIM_PRELOAD_LIBDRM_H
#define SIM_PRELOAD_LIBDRM_H

#include "sim/preload/amdkfd.h"

struct amdgpu_device;

struct amdgpu_gpu_info {
    uint32_t asic_id;
    uint32_t revisions[2];
    uint32_t family_id;
    uint64_t ids_flags;
    uint32_t unused_1[12];
    uint32_t gpu_counter_khz;
    uint32_t unused_2[85];
};

INTERPOSER int drmOpenRender(int minor);
INTERPOSER int drmClose(int fd);
INTERPOSER int amdgpu_device_initialize(int fd, uint32_t *major, uint32_t *minor,
                                        struct amdgpu_device **device);
INTERPOSER int amdgpu_device_deinitialize(struct amdgpu_device *device);
INTERPOSER int amdgpu_device_get_fd(const struct amdgpu_device *device);
INTERPOSER const char *amdgpu_get_marketing_name(const struct amdgpu_device *device);
INTERPOSER int amdgpu_query_gpu_info(const struct amdgpu_device *device,
                                     struct amdgpu_gpu_info *info);
/* Every use of a buffer object starts here, and is refused. */
INTERPOSER int amdgpu_bo_import(struct amdgpu_device *device, int type, uint32_t handle,
                                void *result);

#endif
