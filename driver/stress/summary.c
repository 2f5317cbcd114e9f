/* SPDX-License-Identifier: MIT */
#include "driver/stress/summary.h"

#include <inttypes.h>

#include "common/clock.h"
#include "common/size.h"
#include "driver/report/text.h"

enum {
    PROGRESS_SECONDS = 10,
    COLUMN_WIDTH = 11,
    LABEL_WIDTH = 26,
    NS_PER_MICROSECOND = 1000,
};

static void print_rates(const struct stress *stress, const struct tally *tally, FILE *stream)
{
    const double seconds = stress->seconds > 0 ? stress->seconds : 1;
    terminal_printf(stream,
                    "%s (%s): %" PRIu64 " %s in %.0f s, %" PRIu64 " launches (%.0f/s), "
                    "%s verified (%s/s), %" PRIu64 " situations\n",
                    tally->target->label, tally->target->machine ? "simulated" : "hardware",
                    tally->cases, stress->options.soak ? "rounds" : "cases", stress->seconds,
                    tally->launches, (double)tally->launches / seconds,
                    size_format(tally->bytes_verified).text,
                    size_format((uint64_t)((double)tally->bytes_verified / seconds)).text,
                    coverage_total(&tally->coverage).situations);
}

void summary_note_progress(struct stress *stress, uint64_t start_ns)
{
    const uint64_t lines_before = (uint64_t)stress->seconds / PROGRESS_SECONDS;
    stress->seconds = (double)(clock_now_ns() - start_ns) / NS_PER_SECOND;
    if ((uint64_t)stress->seconds / PROGRESS_SECONDS == lines_before ||
        stress->seconds >= stress->options.seconds)
        return;
    for (size_t i = 0; i < stress->tally_count; i++)
        print_rates(stress, &stress->tallies[i], stderr);
}

static void print_transitions(const struct coverage_totals *totals, FILE *stream)
{
    unsigned rows = 0;
    unsigned columns = 0;
    for (enum scratch_path before = 0; before < PATH_COUNT; before++) {
        for (enum scratch_path path = 0; path < PATH_COUNT; path++) {
            rows |= totals->transitions[before][path] ? PATH_BIT(before) : 0;
            columns |= totals->transitions[before][path] ? PATH_BIT(path) : 0;
        }
    }
    fprintf(stream, "  %-*s", LABEL_WIDTH, "path taken:");
    for (enum scratch_path path = 0; path < PATH_COUNT; path++)
        if (columns & PATH_BIT(path))
            fprintf(stream, "%*s", COLUMN_WIDTH, path_name(path));
    for (enum scratch_path before = 0; before < PATH_COUNT; before++) {
        if (!(rows & PATH_BIT(before)))
            continue;
        if (before == PATH_NONE)
            fprintf(stream, "\n  %-*s", LABEL_WIDTH, "first on its queue");
        else
            fprintf(stream, "\n  after %-*s", LABEL_WIDTH - (int)sizeof "after", path_name(before));
        for (enum scratch_path path = 0; path < PATH_COUNT; path++)
            if (columns & PATH_BIT(path))
                fprintf(stream, "%*" PRIu64, COLUMN_WIDTH, totals->transitions[before][path]);
    }
    fputc('\n', stream);
}

static void print_counts(const char *title, const char *const *names, const uint64_t *counts,
                         size_t count, FILE *stream)
{
    fprintf(stream, "  %s:", title);
    for (size_t i = 0; i < count; i++)
        fprintf(stream, " %s %" PRIu64 "%s", names[i], counts[i], i + 1 < count ? "," : "\n");
}

static void print_growth(const struct growth *growth, FILE *stream)
{
    fprintf(stream, "  lowest in each of %d periods:\n", GROWTH_PERIODS);
    for (enum gauge gauge = 0; gauge < GAUGE_COUNT; gauge++) {
        fprintf(stream, "  %-*s", LABEL_WIDTH, gauges[gauge].label);
        for (size_t period = 0; period < GROWTH_PERIODS; period++) {
            const uint64_t value = growth->lowest[gauge][period];
            if (!growth->has_reading[gauge][period])
                fprintf(stream, "%*s", COLUMN_WIDTH, "-");
            else if (gauge == GAUGE_REQUEST_NS)
                fprintf(stream, "%*.1f us", COLUMN_WIDTH - (int)sizeof "us",
                        (double)value / NS_PER_MICROSECOND);
            else
                fprintf(stream, "%*s", COLUMN_WIDTH, size_format(value).text);
        }
        fputs(growth_is_complete(growth, gauge) ? "\n" : "  (too few to judge)\n", stream);
    }
}

static void print_failure(const struct failure *failure, FILE *stream)
{
    terminal_colour_printf(stream, failure->known ? COLOUR_YELLOW : COLOUR_RED, "  %s %s",
                           failure->known ? "known" : "NEW", failure->symptom);
    terminal_printf(stream, " (%s, seen %" PRIu64 "x): %s\n", layer_name(failure->layer),
                    failure->runs, failure->known ? failure->known : failure->message);
    if (failure->known)
        return;
    if (failure->follows) {
        terminal_printf(stream, "    only ever with %s\n", failure->follows->symptom);
        return;
    }
    if (failure->attempts > 0)
        fprintf(stream, "    shrunk from %zu steps to %zu%s; fails %u of %u runs\n",
                failure->original_steps, steps_total(&failure->example.steps),
                failure->is_minimal ? "" : " before time ran out", failure->reproductions,
                failure->attempts);
    terminal_printf(stream, "    record: %s\n    rerun:  %s\n", failure->record_path,
                    failure->rerun);
}

void summary_print(const struct stress *stress, FILE *stream)
{
    for (size_t i = 0; i < stress->tally_count; i++) {
        const struct tally *tally = &stress->tallies[i];
        const struct coverage_totals totals = coverage_total(&tally->coverage);
        print_rates(stress, tally, stream);
        print_transitions(&totals, stream);
        print_counts("in flight", company_names, totals.companies, COMPANY_COUNT, stream);
        print_counts("just after", disturbance_names, totals.disturbances, DISTURBANCE_COUNT,
                     stream);
        if (stress->options.soak)
            print_growth(&tally->growth, stream);
        for (size_t k = 0; k < tally->failure_count; k++)
            print_failure(&tally->failures[k], stream);
        if (tally_new_failures(tally) == 0 && tally->launches > 0)
            terminal_colour_printf(stream, COLOUR_GREEN, "  no new failure\n");
    }
}
