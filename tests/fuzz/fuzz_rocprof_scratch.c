/* SPDX-License-Identifier: MIT */
#include <stdlib.h>

#include "driver/explain/rocprof_file.h"
#include "driver/explain/rocprof_scratch.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    struct rocprof_scratch scratch = {0};
    char *text = rocprof_text_decode("trace", (const char *)data, size, &error);
    if (text && rocprof_scratch_parse("trace", text, &scratch, &error))
        json_decref(rocprof_scratch_json(&scratch, "trace"));
    rocprof_scratch_free(&scratch);
    free(text);
    return 0;
}
