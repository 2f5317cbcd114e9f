/* SPDX-License-Identifier: MIT */
#include <stdlib.h>

#include "common/size.h"
#include "driver/base/memory.h"
#include "driver/predict/selection.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* libelf may write to its input. */
    unsigned char *copy = memcpy(memory_zeroed(size, 1), data, size);
    struct binary binary;
    struct error error;
    if (binary_parse((struct bytes){copy, size}, MIB, &binary, &error)) {
        struct code_kernel *kernels;
        size_t count;
        selection_for_target(&binary, "gfx90a", &kernels, &count, &error);
        free(kernels);
        binary_free(&binary);
    }
    free(copy);
    return 0;
}
