/* SPDX-License-Identifier: MIT */
#include "driver/run/envelope.h"

#include <stdlib.h>
#include <string.h>

#include "common/record.h"

static void add_text(struct fact *fact, const char *key, const char *text)
{
    if (text)
        fact_text(fact, key, text);
}

static bool append(const char *path, struct fact *fact, uint64_t sequence, struct error *error)
{
    struct record record;
    const bool opened = record_open(&record, path);
    atomic_store(&record.sequence, sequence);
    const bool written = opened && record_write(&record, fact);
    record_close(&record);
    return written || error_set(error, "%s: cannot write: %s", path,
                                strerror(atomic_load(&record.write_errno)));
}

bool envelope_write_header(const struct envelope *envelope, const struct child_setup *setup,
                           const struct words *command, struct error *error)
{
    struct fact fact;
    fact_begin(&fact, "header");
    fact_number(&fact, "format", RECORD_FORMAT);
    fact_text(&fact, "origin", envelope->origin);
    add_text(&fact, "case", envelope->case_name);
    add_text(&fact, "gpu", envelope->gpu);
    fact_number(&fact, "agent", envelope->agent);
    add_text(&fact, "machine", envelope->machine);
    fact_flag(&fact, "simulated", setup->machine != NULL);
    fact_number(&fact, "seed", setup->seed);
    add_text(&fact, "inject", setup->inject);
    add_text(&fact, "firmware_order", setup->settings->firmware_order);
    fact_flag(&fact, "guards", setup->machine && !setup->settings->no_guards);
    fact_flag(&fact, "kernels_skipped", setup->settings->skip_kernels);
    add_text(&fact, "reference", envelope->reference);
    char *quoted = words_quote(command);
    fact_text(&fact, "command", quoted);
    free(quoted);
    return append(setup->record, &fact, 0, error);
}

bool envelope_write_end(const char *record_path, const struct process_end *end,
                        const char *log_tail, struct error *error)
{
    struct fact fact;
    fact_begin(&fact, "end");
    if (end->signal)
        fact_number(&fact, "signal", (uint64_t)end->signal);
    else
        fact_number(&fact, "exit_code", (uint64_t)end->exit_code);
    fact_flag(&fact, "timed_out", end->timed_out);
    fact_flag(&fact, "interrupted", end->interrupted);
    fact_number(&fact, "max_rss_bytes", end->max_rss_bytes);
    add_text(&fact, "log_tail", log_tail);
    return append(record_path, &fact, 1, error);
}
