/* SPDX-License-Identifier: MIT */
/* Loads one ROCr and one HIP by path, so that a single build can test any ROCm. */
#ifndef DRIVER_GPU_LIBRARIES_H
#define DRIVER_GPU_LIBRARIES_H

#include "common/error.h"

/* Fills in `hsa` and `hip`. Fails unless HIP is bound to that very ROCr. */
bool libraries_load(const char *hsa_path, const char *hip_path, struct error *error);

#endif
