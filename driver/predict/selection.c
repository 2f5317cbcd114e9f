/* SPDX-License-Identifier: MIT */
#include "driver/predict/selection.h"

#include <stdlib.h>

#include "driver/base/memory.h"
#include "driver/model/arithmetic.h"

/* Whether XNACK and ECC are on depends on the machine, so every variant of a target counts. */
static unsigned fit(const struct binary_object *object, const char *target)
{
    return isa_fit(isa_processor(object->isa).name, target);
}

static int compare_kernels(const void *left_kernel, const void *right_kernel)
{
    const struct code_kernel *left = left_kernel;
    const struct code_kernel *right = right_kernel;
    int by_name = strcmp(left->symbol, right->symbol);
    if (by_name)
        return by_name;
    if (left->frame != right->frame)
        return left->frame < right->frame ? -1 : 1;
    if (left->wave != right->wave)
        return left->wave < right->wave ? -1 : 1;
    return left->dynamic_stack - right->dynamic_stack;
}

static size_t sort_without_repeats(struct code_kernel *kernels, size_t count)
{
    if (count == 0)
        return 0;
    qsort(kernels, count, sizeof *kernels, compare_kernels);
    size_t kept = 1;
    for (size_t i = 1; i < count; i++) {
        if (compare_kernels(&kernels[kept - 1], &kernels[i]) != 0)
            kernels[kept++] = kernels[i];
    }
    return kept;
}

static bool fail_with_targets(const struct binary *binary, const char *target, struct error *error)
{
    error_set(error, "it has no code for %s, only for", target);
    for (size_t i = 0; i < binary->count && binary->objects[i].bundle == binary->objects[0].bundle;
         i++) {
        struct error so_far = *error;
        error_set(error, "%s%s %s", so_far.message, i ? "," : "", binary->objects[i].isa);
    }
    return false;
}

bool selection_for_target(const struct binary *binary, const char *target,
                          struct code_kernel **kernels, size_t *count, struct error *error)
{
    const struct binary_object *objects = binary->objects;
    bool has_code = false;
    *kernels = NULL;
    *count = 0;
    for (size_t first = 0, end = 0; first < binary->count; first = end) {
        uint64_t best = 0;
        for (; end < binary->count && objects[end].bundle == objects[first].bundle; end++)
            best = larger(best, fit(&objects[end], target));
        has_code |= best > 0;

        for (size_t i = first; best > 0 && i < end; i++) {
            for (size_t k = 0; k < objects[i].kernel_count && fit(&objects[i], target) == best; k++)
                *ARRAY_APPEND(*kernels, *count) = objects[i].kernels[k];
        }
    }
    *count = sort_without_repeats(*kernels, *count);
    return has_code || fail_with_targets(binary, target, error);
}
