/* SPDX-License-Identifier: MIT */
#include "driver/report/detail.h"

#include <inttypes.h>
#include <string.h>

static void add_labelled(struct words *lines, const char *label, const char *text)
{
    struct words parts = {0};
    words_split(&parts, text ? text : "", '\n');
    for (size_t i = 0; i < parts.count; i++)
        words_add_format(lines, "%-11s %s", i ? "" : label, parts.items[i]);
    words_free(&parts);
}

static void add_finding(struct words *lines, const struct result_finding *finding)
{
    words_add_format(lines, "%s/%s: %s", finding->layer ? finding->layer : "?", finding->symptom,
                     finding->message ? finding->message : "");
    if (finding->kernel)
        words_add_format(lines,
                         "  launch:   step %" PRIu64 " (line %" PRIu64 "), %s, frame %" PRIu64,
                         finding->step, finding->line, finding->kernel, finding->frame);
    add_labelled(lines, "  expected:", finding->expected);
    add_labelled(lines, "  observed:", finding->observed);
    if (finding->occurrences > 1)
        words_add_format(lines, "  seen:     %" PRIu64 " times", finding->occurrences);
    add_labelled(lines, "  known:", finding->known);
}

void result_detail(const struct result *result, const char *folder, struct words *lines)
{
    add_labelled(lines, "reason:", result->reason);
    for (size_t i = 0; i < result->finding_count; i++)
        add_finding(lines, &result->findings[i]);
    for (size_t i = 0; i < result->notes.count; i++)
        add_labelled(lines, "note:", result->notes.items[i]);
    add_labelled(lines, "injected:", result->inject);
    add_labelled(lines, "promise:", result->about);
    add_labelled(lines, "reference:", result->reference);
    add_labelled(lines, "log:", result->log_tail);
    add_labelled(lines, "kernel log:", result->kernel_log);
    if (result->record)
        words_add_format(lines, "record:     %s/%s", folder, result->record);
    if (result->rerun)
        words_add_format(lines, "rerun:      %s", result->rerun);

    for (size_t i = 0; i < lines->count; i++)
        for (char *newline; (newline = strchr(lines->items[i], '\n'));)
            *newline = ' ';
}
