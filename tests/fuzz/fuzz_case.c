/* SPDX-License-Identifier: MIT */
/* Whatever reads as a case has to resolve without harm, and to read back once it is written. */
#include <stdlib.h>

#include "common/size.h"
#include "driver/case/resolve.h"

static void resolve(const struct test_case *test_case)
{
    static const struct gpu_geometry gpu = {.gfx = {11, 0, 0},
                                            .cus = 96,
                                            .engines = 6,
                                            .xccs = 1,
                                            .slots_per_cu = 32,
                                            .waves_per_cu = 32,
                                            .wave = 32};
    static const struct policy policy = {.single_limit = 140 * MIB,
                                         .pool_bytes = 4 * GIB,
                                         .max_wave_bytes = 8 * MIB,
                                         .async_families = {{11, 0, 0}},
                                         .async_family_count = 1,
                                         .async_limit_per_xcc = GIB};
    const struct case_target target = {
        .geometry = &gpu, .policy = &policy, .gpu_count = 2, .simulated = true};
    struct plan plan;
    struct error error;
    case_resolve(test_case, &target, &plan, &error);
    plan_free(&plan);
}

static void write_and_reread(const struct test_case *test_case)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    case_write(test_case, stream);
    fclose(stream);
    struct case_list cases = {0};
    struct error error;
    if (!case_parse("written", "written", text, size, &cases, &error)) {
        fprintf(stderr, "%s\n%s", error.message, text);
        abort();
    }
    case_list_free(&cases);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct case_list cases = {0};
    struct error error;
    if (case_parse("input", "input", (const char *)data, size, &cases, &error)) {
        resolve(&cases.items[cases.count - 1]);
        write_and_reread(&cases.items[cases.count - 1]);
    }
    case_list_free(&cases);
    return 0;
}
