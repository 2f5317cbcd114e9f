/* SPDX-License-Identifier: MIT */
#include <jansson.h>

#include "driver/base/json.h"
#include "driver/base/memory.h"
#include "driver/stress/summary.h"

enum {
    SUMMARY_FORMAT = 1
};

static json_t *text_or_null(const char *text)
{
    return text ? json_text(text) : json_null();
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
    json_t *object = json_pack("{s:o, s:s, s:I, s:o}", "symptom", text_or_null(failure->symptom),
                               "layer", layer_name(failure->layer), "runs",
                               (json_int_t)failure->runs, "known", text_or_null(failure->known));
    if (failure->known)
        return object;
    json_object_update_new(
        object, json_pack("{s:o, s:o, s:o, s:o, s:s?, s:I, s:I, s:b, s:i, s:i}", "message",
                          text_or_null(failure->message), "case", text_or_null(failure->case_path),
                          "record", text_or_null(failure->record_path), "rerun",
                          text_or_null(failure->rerun), "follows",
                          failure->follows ? failure->follows->symptom : NULL, "original_steps",
                          (json_int_t)failure->original_steps, "steps",
                          (json_int_t)steps_total(&failure->example.steps), "minimal",
                          failure->is_minimal, "attempts", (int)failure->attempts, "reproductions",
                          (int)failure->reproductions));
    return object;
}

static json_t *tally_to_json(const struct tally *tally, bool is_soak)
{
    json_t *failures = json_array();
    for (size_t i = 0; i < tally->failure_count; i++)
        json_array_append_new(failures, memory_require(failure_to_json(&tally->failures[i])));
    return json_pack(
        "{s:o, s:b, s:o, s:I, s:I, s:I, s:o, s:o*, s:o}", "gpu", text_or_null(tally->target->label),
        "simulated", tally->target->machine != NULL, "runtime",
        text_or_null(tally->target->runtime_version), is_soak ? "rounds" : "cases",
        (json_int_t)tally->cases, "launches", (json_int_t)tally->launches, "bytes_verified",
        (json_int_t)tally->bytes_verified, "coverage", coverage_to_json(&tally->coverage), "growth",
        is_soak ? growth_to_json(&tally->growth) : NULL, "failures", failures);
}

void summary_write_json(const struct stress *stress, FILE *stream)
{
    json_t *gpus = json_array();
    for (size_t i = 0; i < stress->tally_count; i++)
        json_array_append_new(
            gpus, memory_require(tally_to_json(&stress->tallies[i], stress->options.soak)));
    json_t *root = json_pack("{s:i, s:I, s:f, s:b, s:o}", "format", SUMMARY_FORMAT, "seed",
                             (json_int_t)stress->settings->seed, "seconds", stress->seconds,
                             "complete", !stress_must_stop(stress), "gpus", gpus);
    json_dumpf(memory_require(root), stream, JSON_INDENT(2));
    fputc('\n', stream);
    json_decref(root);
}
