/* SPDX-License-Identifier: MIT */
/* Loads one ROCr and one HIP by path, so that a single build can test any ROCm. */
#ifndef DRIVER_GPU_LIBRARIES_H
#define DRIVER_GPU_LIBRARIES_H

#include <stddef.h>

#include "common/error.h"

struct library_symbol {
    const char *name;
    void **address; /* where to put it */
};

/* Returns the handle, or NULL if the library or one of the symbols is missing. */
void *library_load(const char *path, const struct library_symbol *symbols, size_t count,
                   struct error *error);

/* Fills in `hsa` and `hip`. Fails unless HIP is bound to that very ROCr. */
bool libraries_load(const char *hsa_path, const char *hip_path, struct error *error);

#endif
