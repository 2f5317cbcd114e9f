/* SPDX-License-Identifier: MIT */
/* The one seam between the worker and a vendor's runtime: the `hip` table, and these functions. */
#ifndef DRIVER_GPU_PLATFORM_H
#define DRIVER_GPU_PLATFORM_H

#include "driver/gpu/agents.h"
#include "driver/gpu/code_object.h"
#include "driver/gpu/hip.h"

enum platform_state {
    PLATFORM_READY,
    PLATFORM_NO_GPU, /* none that this runtime can use */
    PLATFORM_BROKEN,
};

struct platform {
    const char *name;     /* of the library behind the table */
    int version_units[2]; /* what a major and a minor version count in hipRuntimeGetVersion */
    bool has_hsa;         /* without it, `hsa` stays empty and there are no scratch events */

    /* Fills in `hip`. Unless it is ready the error says why, and `agents` holds what was found. */
    enum platform_state (*open)(const char *hsa_path, const char *hip_path,
                                struct agent_list *agents, struct error *error);
    void (*close)(void);

    bool (*pick_code)(struct code_object *code, const struct agent *gpu, uint32_t wave,
                      struct error *error);
    /* An image, for the caller to free, whose any-size kernel has this frame. */
    void *(*resize_frame)(const struct code_object *code, uint32_t frame, struct error *error);

    /* Makes host pages coherent with running kernels, for good. Gives the GPU's address of them. */
    void *(*share_host_memory)(const struct agent *gpu, void *pages, size_t bytes,
                               struct error *error);
};

extern const struct platform platform_rocm;
extern const struct platform platform_cuda;

/* Whether AMD's kernel driver is there and not hidden, even if this user may not open it. */
bool platform_rocm_is_available(void);
/* Whether this is the optional CUDA build, on a machine with NVIDIA's driver and not AMD's. */
bool platform_is_cuda(void);

#endif
