/* SPDX-License-Identifier: MIT */
#include "driver/stress/summary.h"

#include <inttypes.h>

#include "common/size.h"
#include "driver/base/json.h"
#include "driver/base/memory.h"
#include "driver/report/table.h"
#include "driver/run/provenance.h"

enum {
    SUMMARY_FORMAT = 1,
    NS_PER_MICROSECOND = 1000,
};

void summary_print_rates(const struct stress *stress, const struct tally *tally, FILE *stream)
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
    struct table table = {.indent = 2, .alignment = "lr"};
    table_cell(&table, "path taken:");
    for (enum scratch_path path = 0; path < PATH_COUNT; path++)
        if (columns & PATH_BIT(path))
            table_cell(&table, "%s", path_name(path));
    table_end_row(&table);
    for (enum scratch_path before = 0; before < PATH_COUNT; before++) {
        if (!(rows & PATH_BIT(before)))
            continue;
        if (before == PATH_NONE)
            table_cell(&table, "first on its queue");
        else
            table_cell(&table, "after %s", path_name(before));
        for (enum scratch_path path = 0; path < PATH_COUNT; path++)
            if (columns & PATH_BIT(path))
                table_cell(&table, "%" PRIu64, totals->transitions[before][path]);
        table_end_row(&table);
    }
    table_print(&table, stream);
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
    struct table table = {.indent = 2, .alignment = "lr"};
    for (enum gauge gauge = 0; gauge < GAUGE_COUNT; gauge++) {
        table_cell(&table, "%s", gauges[gauge].label);
        for (size_t period = 0; period < GROWTH_PERIODS; period++) {
            const uint64_t value = growth->lowest[gauge][period];
            if (!growth->has_reading[gauge][period])
                table_cell(&table, "-");
            else if (gauge == GAUGE_REQUEST_NS)
                table_cell(&table, "%.1f us", (double)value / NS_PER_MICROSECOND);
            else
                table_cell(&table, "%s", size_format(value).text);
        }
        if (!growth_is_complete(growth, gauge))
            table_cell(&table, "(too few to judge)");
        table_end_row(&table);
    }
    table_print(&table, stream);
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
    if (failure->reproducer)
        terminal_printf(stream, "    alone:  %s, with a report beside it\n", failure->reproducer);
}

void summary_print(const struct stress *stress, FILE *stream)
{
    for (size_t i = 0; i < stress->tally_count; i++) {
        const struct tally *tally = &stress->tallies[i];
        const struct coverage_totals totals = coverage_total(&tally->coverage);
        summary_print_rates(stress, tally, stream);
        if (totals.situations) {
            print_transitions(&totals, stream);
            print_counts("in flight", company_names, totals.companies, COMPANY_COUNT, stream);
            print_counts("just after", disturbance_names, totals.disturbances, DISTURBANCE_COUNT,
                         stream);
        }
        if (stress->options.soak)
            print_growth(&tally->growth, stream);
        for (size_t k = 0; k < tally->failure_count; k++)
            print_failure(&tally->failures[k], stream);
        if (tally_new_failures(tally) == 0 && tally->launches > 0)
            terminal_colour_printf(stream, COLOUR_GREEN, "  no new failure\n");
        else if (tally->failure_count == 0)
            terminal_colour_printf(stream, COLOUR_RED, "  nothing ran\n");
    }
}

static json_t *counts_to_json(const char *const *names, const uint64_t *counts, size_t count)
{
    json_t *object = json_object();
    for (size_t i = 0; i < count; i++)
        json_object_set_new(object, names[i], json_integer((json_int_t)counts[i]));
    return object;
}

static json_t *coverage_to_json(const struct coverage *coverage)
{
    const struct coverage_totals totals = coverage_total(coverage);
    json_t *transitions = json_array();
    for (enum scratch_path before = 0; before < PATH_COUNT; before++)
        for (enum scratch_path path = 0; path < PATH_COUNT; path++)
            if (totals.transitions[before][path] > 0)
                json_array_append_new(transitions,
                                      json_pack("{s:s, s:s, s:I}", "from", path_name(before), "to",
                                                path_name(path), "launches",
                                                (json_int_t)totals.transitions[before][path]));
    return json_pack("{s:I, s:o, s:o, s:o}", "situations", (json_int_t)totals.situations,
                     "transitions", transitions, "in_flight",
                     counts_to_json(company_names, totals.companies, COMPANY_COUNT), "just_after",
                     counts_to_json(disturbance_names, totals.disturbances, DISTURBANCE_COUNT));
}

static json_t *growth_to_json(const struct growth *growth)
{
    json_t *object = json_object();
    for (enum gauge gauge = 0; gauge < GAUGE_COUNT; gauge++) {
        json_t *periods = json_array();
        for (size_t period = 0; period < GROWTH_PERIODS; period++)
            json_array_append_new(periods,
                                  growth->has_reading[gauge][period]
                                      ? json_integer((json_int_t)growth->lowest[gauge][period])
                                      : json_null());
        json_object_set_new(object, gauges[gauge].key, periods);
    }
    return object;
}

static json_t *failure_to_json(const struct failure *failure)
{
    json_t *object = json_pack("{s:o, s:s, s:I, s:o}", "symptom", json_text(failure->symptom),
                               "layer", layer_name(failure->layer), "runs",
                               (json_int_t)failure->runs, "known", json_text(failure->known));
    if (failure->known)
        return object;
    json_object_update_new(
        object,
        json_pack("{s:o, s:o, s:o, s:o, s:s?, s:I, s:I, s:b, s:i, s:i}", "message",
                  json_text(failure->message), "case", json_text(failure->case_path), "record",
                  json_text(failure->record_path), "rerun", json_text(failure->rerun), "follows",
                  failure->follows ? failure->follows->symptom : NULL, "original_steps",
                  (json_int_t)failure->original_steps, "steps",
                  (json_int_t)steps_total(&failure->example.steps), "minimal", failure->is_minimal,
                  "attempts", (int)failure->attempts, "reproductions",
                  (int)failure->reproductions));
    json_object_set_new(object, "reproducer", json_text(failure->reproducer));
    return object;
}

static json_t *stack_to_json(const struct target *target)
{
    struct result result = {0};
    provenance_of_run(target, NULL, &result);
    json_t *stack = result_stack_json(&result);
    result_free(&result);
    return stack;
}

static json_t *untested_to_json(const struct target_list *targets)
{
    json_t *untested = json_array();
    for (const struct target *target = targets->items; target < targets->items + targets->count;
         target++)
        if (target->problem)
            json_array_append_new(untested, json_pack("{s:o, s:o}", "gpu", json_text(target->label),
                                                      "reason", json_text(target->problem)));
    return untested;
}

static json_t *tally_to_json(const struct tally *tally, bool is_soak)
{
    json_t *failures = json_array();
    for (size_t i = 0; i < tally->failure_count; i++)
        json_array_append_new(failures, memory_require(failure_to_json(&tally->failures[i])));
    return json_pack(
        "{s:o, s:b, s:o, s:I, s:I, s:I, s:o, s:o*, s:o, s:o}", "gpu",
        json_text(tally->target->label), "simulated", tally->target->machine != NULL, "runtime",
        json_text(tally->target->runtime_version), is_soak ? "rounds" : "cases",
        (json_int_t)tally->cases, "launches", (json_int_t)tally->launches, "bytes_verified",
        (json_int_t)tally->bytes_verified, "coverage", coverage_to_json(&tally->coverage), "growth",
        is_soak ? growth_to_json(&tally->growth) : NULL, "failures", failures, "stack",
        stack_to_json(tally->target));
}

void summary_write_json(const struct stress *stress, FILE *stream)
{
    json_t *gpus = json_array();
    for (size_t i = 0; i < stress->tally_count; i++)
        json_array_append_new(
            gpus, memory_require(tally_to_json(&stress->tallies[i], stress->options.soak)));
    const struct result_origin *origin = &stress->origin;
    json_t *root = json_pack("{s:i, s:o, s:o, s:o, s:o, s:I, s:f, s:b, s:o, s:o}", "format",
                             SUMMARY_FORMAT, "run_id", json_text(origin->run_id), "started",
                             json_text(origin->started), "host", json_text(origin->host), "label",
                             json_text(origin->label), "seed", (json_int_t)stress->settings->seed,
                             "seconds", stress->seconds, "complete", !stress_must_stop(stress),
                             "gpus", gpus, "untested", untested_to_json(&stress->session->targets));
    json_print(memory_require(root), stream);
    json_decref(root);
}
