/* SPDX-License-Identifier: MIT */
/* Which files a `--rocm` folder stands for. Nothing is loaded here. */
#ifndef DRIVER_GPU_RUNTIME_LOCATION_H
#define DRIVER_GPU_RUNTIME_LOCATION_H

#include "common/error.h"

struct runtime_location {
    char *hip;
    char *hsa;
    char *library_folder; /* HIP's, where the libraries that it needs are */
    char *loader;         /* the private ld.so that programs must run under, or NULL */
    bool overlay;         /* `hsa` is laid over the default prefix */
};

/*
 * `folder` is a ROCm prefix, or holds only libhsa-runtime64, which is then laid over the default.
 * NULL is the default: $ROCM_PATH, else the prefix that the build found, else the system's.
 * Every path is absolute.
 */
bool runtime_location_find(struct runtime_location *location, const char *folder,
                           struct error *error);
void runtime_location_free(struct runtime_location *location);

#endif
