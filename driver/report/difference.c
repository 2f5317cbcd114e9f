/* SPDX-License-Identifier: MIT */
#include "driver/report/difference.h"

#include <inttypes.h>
#include <stdlib.h>

#include "driver/base/memory.h"

enum {
    MAX_LINES = 8
};

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_launches(const void *left, const void *right)
{
    const struct result_launch *a = left;
    const struct result_launch *b = right;
    int order = compare_numbers(a->step, b->step);
    order = order ? order : compare_numbers(a->path, b->path);
    return order ? order : compare_numbers(a->bound_bytes, b->bound_bytes);
}

/* Threads launch in any order, so the launches of one step are compared as a set. */
static struct result_launch *sorted_launches(const struct result *result)
{
    struct result_launch *launches = memory_zeroed(result->launch_count, sizeof *launches);
    for (size_t i = 0; i < result->launch_count; i++) {
        launches[i] = result->launches[i];
        if (!launches[i].step)
            launches[i].step = i + 1;
    }
    qsort(launches, result->launch_count, sizeof *launches, compare_launches);
    return launches;
}

static void describe_launch(const struct result_launch *before, const struct result_launch *now,
                            struct words *lines)
{
    words_add_format(lines, "step %" PRIu64 ": %s, %" PRIu64 " bytes -> %s, %" PRIu64 " bytes%s",
                     now->step, path_name(before->path), before->bound_bytes, path_name(now->path),
                     now->bound_bytes, before->frame == now->frame ? "" : " (another frame)");
}

static void describe_run(const struct result *before, const struct result *now, struct words *lines)
{
    struct result_launch *old = sorted_launches(before);
    struct result_launch *new = sorted_launches(now);
    size_t changes = 0;
    for (size_t i = 0; i < before->launch_count && i < now->launch_count; i++)
        if (compare_launches(&old[i], &new[i]) != 0 && changes++ < MAX_LINES)
            describe_launch(&old[i], &new[i], lines);
    if (changes > MAX_LINES)
        words_add_format(lines, "and %zu more launches", changes - MAX_LINES);
    if (before->launch_count != now->launch_count)
        words_add_format(lines, "%zu launches -> %zu", before->launch_count, now->launch_count);
    free(new);
    free(old);
}

void describe_changed_launches(const struct matrix_cell *before, const struct result *now,
                               struct words *lines)
{
    for (size_t i = 0; i < before->run_count; i++) {
        struct words changes = {0};
        describe_run(before->runs[i].result, now, &changes);
        const bool is_same = changes.count == 0;
        words_free(&changes);
        if (is_same)
            return;
    }
    describe_run(before->runs[0].result, now, lines);
}

bool cell_has_symptom(const struct matrix_cell *cell, const char *symptom)
{
    for (size_t i = 0; i < cell->run_count; i++)
        if (result_has_symptom(cell->runs[i].result, symptom))
            return true;
    return false;
}
