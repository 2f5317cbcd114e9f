/* SPDX-License-Identifier: MIT */
#include "driver/base/json.h"
#include "driver/report/comparison.h"
#include "driver/report/text.h"

static const struct {
    const char *name;
    const char *heading;
    enum colour colour;
} kinds[CHANGE_KIND_COUNT] = {
    [CHANGE_REGRESSION] = {"regression", "Regressions", COLOUR_RED},
    [CHANGE_MISSING] = {"missing", "Gone missing", COLOUR_RED},
    [CHANGE_FIX] = {"fix", "Fixes", COLOUR_GREEN},
    [CHANGE_ALLOCATION] = {"changed", "Changed paths and sizes", COLOUR_YELLOW},
    [CHANGE_NEW] = {"new", "New", COLOUR_BOLD},
};

static void print_change(const struct change *change, FILE *stream)
{
    terminal_printf(stream, "  %s  %s: %s -> %s\n", change->gpu, change->case_name,
                    change->old_status, change->new_status);
    for (size_t i = 0; i < change->details.count; i++)
        terminal_printf(stream, "      %s\n", change->details.items[i]);
}

void comparison_write_terminal(const struct comparison *comparison, FILE *stream)
{
    for (size_t i = 0; i < comparison->pairs.count; i++)
        terminal_printf(stream, "%s\n", comparison->pairs.items[i]);
    for (enum change_kind kind = 0; kind < CHANGE_KIND_COUNT; kind++) {
        if (comparison->counts[kind])
            terminal_colour_printf(stream, kinds[kind].colour, "\n%s (%zu):\n", kinds[kind].heading,
                                   comparison->counts[kind]);
        for (size_t i = 0; i < comparison->change_count; i++)
            if (comparison->changes[i].kind == kind)
                print_change(&comparison->changes[i], stream);
    }
    fprintf(stream, "\nRun on both sides: %zu. Differences: %zu.\n", comparison->compared_count,
            comparison->change_count);
}

void comparison_write_json(const struct comparison *comparison, FILE *stream)
{
    json_t *changes = json_array();
    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct change *change = &comparison->changes[i];
        json_array_append_new(
            changes, json_pack("{s:s, s:o, s:o, s:s, s:s, s:o}", "kind", kinds[change->kind].name,
                               "gpu", json_text(change->gpu), "case", json_text(change->case_name),
                               "old", change->old_status, "new", change->new_status, "details",
                               json_words(&change->details)));
    }
    json_t *json = json_pack("{s:i, s:I, s:o}", "format", RESULTS_FORMAT, "compared",
                             (json_int_t)comparison->compared_count, "changes", changes);
    json_print(json, stream);
    json_decref(json);
}
