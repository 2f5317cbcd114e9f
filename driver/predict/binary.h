/* SPDX-License-Identifier: MIT */
/* The GPU kernels in a code object, an offload bundle, or a host file that embeds bundles. */
#ifndef DRIVER_PREDICT_BINARY_H
#define DRIVER_PREDICT_BINARY_H

#include "driver/gpu/code_object.h"
#include "driver/predict/bytes.h"

/* One code object's kernels. Those of a bundle are the same source built for several ISAs. */
struct binary_object {
    size_t bundle;
    char isa[ISA_NAME_BYTES];
    struct code_kernel *kernels;
    size_t kernel_count;
};

struct binary {
    struct binary_object *objects; /* in order of bundle */
    size_t count;
};

/* `max_unpacked_bytes` limits each compressed bundle. On failure there is nothing to free. */
bool binary_parse(struct bytes file, size_t max_unpacked_bytes, struct binary *binary,
                  struct error *error);
bool binary_read(const char *path, struct binary *binary, struct error *error);
void binary_free(struct binary *binary);

#endif
