/* SPDX-License-Identifier: MIT */
#include <stdlib.h>

#include "driver/gpu/code_object.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct code_object code;
    struct error error;
    if (!code_object_parse(&code, data, size, &error))
        return 0;
    isa_fit(code.isa, "gfx90a:sramecc+:xnack-");
    if (code.kernel_count)
        free(code_object_with_frame(&code, code.kernels[0].symbol, 64, &error));
    code_object_free(&code);
    return 0;
}
