/* SPDX-License-Identifier: MIT */
/* Finds what to change. A setting is only advised if the model says that it then works. */
#include <inttypes.h>
#include <stdlib.h>

#include "common/size.h"
#include "driver/base/memory.h"
#include "driver/explain/forecast.h"
#include "driver/explain/steps.h"
#include "driver/explain/wording.h"
#include "driver/model/allocator.h"
#include "driver/model/arithmetic.h"

enum {
    /* Each forecast goes through the whole record, so only the worst troubles get them. */
    MAX_FORECAST_DIAGNOSES = 64,
    MAX_SETTING_REMEDIES = 2,
    /* HIP up to 6.3 silently cuts a larger stack to this. */
    OLD_HIP_STACK_CAP = 16384,
    STACK_GROWTH_FACTOR = 4,
};

#define TRANSIENT_PATHS (PATH_BIT(PATH_USE_ONCE) | PATH_BIT(PATH_REDUCED) | PATH_BIT(PATH_REFUSED))
#define SHORT_PATHS (PATH_BIT(PATH_REDUCED) | PATH_BIT(PATH_REFUSED))

struct patient {
    const struct explanation *explanation;
    struct diagnosis *diagnosis;
    const struct kernel_usage *kernel;
    const struct gpu_rules *gpu;
    struct dispatch_shape shape;
    bool may_forecast;
};

/* Takes over the text. */
static struct remedy *advise(const struct patient *patient, char *text)
{
    struct remedy *remedy =
        ARRAY_APPEND(patient->diagnosis->remedies, patient->diagnosis->remedy_count);
    remedy->text = text;
    return remedy;
}

static struct variable_change set_to(const char *name, uint64_t value)
{
    struct variable_change change = {.name = name};
    snprintf(change.value, sizeof change.value, "%" PRIu64, value);
    return change;
}

static char *describe_changes(const struct variable_change changes[REMEDY_MAX_CHANGES])
{
    struct words parts = {0};
    for (size_t i = 0; i < REMEDY_MAX_CHANGES && changes[i].name; i++) {
        if (*changes[i].value)
            words_add_format(&parts, "%s %s=%s", i ? "set" : "Set", changes[i].name,
                             changes[i].value);
        else
            words_add_format(&parts, "%s %s", i ? "unset" : "Unset", changes[i].name);
    }
    char *text = words_join(&parts, " and ");
    words_free(&parts);
    return text;
}

/* Advises the changes if the kernel then avoids `unwanted` paths, and no launch runs short. */
static void try_changes(const struct patient *patient, struct variable_change first,
                        struct variable_change second, unsigned unwanted, const char *effect)
{
    const struct variable_change changes[REMEDY_MAX_CHANGES] = {first, second};
    if (!patient->may_forecast || patient->diagnosis->remedy_count >= MAX_SETTING_REMEDIES)
        return;
    const struct forecast after =
        forecast_changes(patient->explanation, patient->diagnosis->kernel, changes);
    if ((after.kernel_paths & unwanted) || after.shortages)
        return;

    char *order = describe_changes(changes);
    struct remedy *remedy = advise(
        patient,
        text_format("%s: %s. The recorded launches then make %" PRIu64 " allocation%s in all, "
                    "%" PRIu64 " use-once. VRAM: %s stays retained, beside a reserve of %s.",
                    order, effect, after.allocations, plural(after.allocations), after.use_once,
                    bytes_exact(after.retained_bytes).text, size_format(after.reserve_bytes).text));
    free(order);
    remedy->changes[0] = first;
    remedy->changes[1] = second;
    remedy->vram_bytes = after.retained_bytes + after.reserve_bytes;
    remedy->allocations = after.allocations;
}

static void try_change(const struct patient *patient, struct variable_change change,
                       unsigned unwanted, const char *effect)
{
    try_changes(patient, change, (struct variable_change){0}, unwanted, effect);
}

static void try_unsetting(const struct patient *patient, enum scratch_variable variable,
                          unsigned unwanted, const char *effect)
{
    if (patient->gpu->settings.values[variable])
        try_change(patient, (struct variable_change){.name = scratch_variable_name(variable)},
                   unwanted, effect);
}

static void try_full_pool(const struct patient *patient, unsigned unwanted)
{
    try_unsetting(patient, SCRATCH_MEM, unwanted, "it shrinks the pool");
    try_unsetting(patient, SCRATCH_MAX_QUEUES, unwanted, "it shrinks the pool");
}

static bool program_sets_limit(const struct patient *patient)
{
    return patient->diagnosis->limit_bytes != patient->gpu->rules.use_once_limit;
}

static void advise_smaller_frame(const struct patient *patient)
{
    struct scratch_rules rules = patient->gpu->rules;
    rules.use_once_limit = patient->diagnosis->limit_bytes;
    const uint64_t frame = sizing_largest_primary_frame(&rules, patient->kernel->wave);
    if (frame && frame < patient->kernel->frame)
        advise(patient,
               text_format("Bring the %s down to %" PRIu64 " bytes per lane, the largest "
                           "that is retained as things are set.",
                           patient->kernel->dynamic_stack ? "stack limit" : "frame", frame));
}

static void cure_use_once(const struct patient *patient)
{
    static const char *const retained = "this kernel's scratch is then retained";
    const struct diagnosis *diagnosis = patient->diagnosis;
    const struct variable_change one_queue = set_to(HARDWARE_QUEUES_VARIABLE, 1);
    const struct variable_change limit =
        set_to(scratch_variable_name(scratch_rules_limit_variable(&patient->gpu->rules)),
               diagnosis->needed_bytes);

    if (program_sets_limit(patient) && diagnosis->trouble == TROUBLE_LIMIT_CROSSED)
        advise(patient,
               text_format("The program sets the limit itself. Pass %" PRIu64 " or more "
                           "to hsa_amd_agent_set_async_scratch_limit or "
                           "hipExtLimitScratchCurrent. VRAM: %s for each queue.",
                           diagnosis->needed_bytes, size_format(diagnosis->needed_bytes).text));
    else if (diagnosis->trouble == TROUBLE_LIMIT_CROSSED)
        try_change(patient, limit, TRANSIENT_PATHS, retained);

    if (diagnosis->trouble != TROUBLE_POOL_CROWDED) {
        try_unsetting(patient, SCRATCH_ENABLE_ASYNC_RECLAIM, TRANSIENT_PATHS,
                      "async reclaim has a far higher limit");
        try_full_pool(patient, TRANSIENT_PATHS);
    }
    if (diagnosis->remedy_count == 0)
        try_change(patient, set_to(scratch_variable_name(SCRATCH_NO_RECLAIM), 1), TRANSIENT_PATHS,
                   diagnosis->trouble != TROUBLE_LIMIT_CROSSED
                       ? "every kernel's scratch is then retained"
                       : "a higher limit alone is no help, as only an eighth of the pool may be "
                         "retained, but this retains every kernel's scratch");
    if (diagnosis->trouble == TROUBLE_POOL_SHARE && diagnosis->others_bytes)
        try_change(patient, one_queue, TRANSIENT_PATHS,
                   "streams then share one queue and its scratch, and no longer overlap");
    advise_smaller_frame(patient);
}

/* Only a use-once block is sized by the grid. */
static void advise_smaller_grid(const struct patient *patient, uint64_t room)
{
    const struct gpu_geometry *gpu = &patient->gpu->rules.gpu;
    struct dispatch_shape shape = patient->shape;
    if (sizing_demand(gpu, &shape).use_once_bytes != patient->diagnosis->needed_bytes ||
        patient->gpu->rules.always_retain)
        return;
    uint64_t fits = 0;
    uint64_t too_many = geometry_slots(gpu) + 1;
    shape.groups[1] = shape.groups[2] = 1;
    while (fits + 1 < too_many) {
        shape.groups[0] = fits + (too_many - fits) / 2;
        *(sizing_demand(gpu, &shape).use_once_bytes <= room ? &fits : &too_many) = shape.groups[0];
    }
    if (fits && room < patient->diagnosis->needed_bytes &&
        patient->diagnosis->limit_bytes < sizing_demand(gpu, &shape).retained_bytes)
        advise(patient, text_format("Launch at most %" PRIu64 " work-group%s at a time, which need "
                                    "no more than the %s that there was room for.",
                                    fits, plural(fits), size_format(room).text));
}

static void advise_larger_reserve(const struct patient *patient)
{
    const uint64_t needed = patient->diagnosis->needed_bytes;
    struct scratch_rules rules = patient->gpu->rules;
    if (needed <= rules.reserve_bytes)
        return;
    rules.reserve_bytes = needed;
    if (sizing_usual_reserve(&rules) != needed)
        return;
    const struct variable_change change =
        set_to(scratch_variable_name(SCRATCH_SINGLE_LIMIT), needed);
    struct remedy *remedy = advise(
        patient, text_format("Set %s=%s: the runtime then sets that much aside as its reserve, if "
                             "eight times as much is free when the first queue is made. VRAM: %s, "
                             "which the program can no longer allocate.",
                             change.name, change.value, size_format(needed).text));
    remedy->changes[0] = change;
    remedy->vram_bytes = needed;
}

/* The model's forecasts assume memory to spare, so they say nothing here. */
static void cure_vram_shortage(const struct patient *patient)
{
    const struct diagnosis *diagnosis = patient->diagnosis;
    const struct scratch_rules *rules = &patient->gpu->rules;
    const uint64_t for_grid = sizing_demand(&rules->gpu, &patient->shape).use_once_bytes;
    advise(
        patient,
        text_format(
            "Leave %s of VRAM free for this launch, %s more than there was.",
            bytes_exact(diagnosis->needed_bytes).text,
            size_format(saturating_subtract(diagnosis->needed_bytes, diagnosis->free_bytes)).text))
        ->vram_bytes = diagnosis->needed_bytes;
    if (patient->gpu->settings.values[SCRATCH_NO_RECLAIM] && rules->always_retain &&
        diagnosis->needed_bytes > diagnosis->limit_bytes) {
        const char *name = scratch_variable_name(SCRATCH_NO_RECLAIM);
        struct remedy *remedy =
            advise(patient,
                   text_format("Unset %s: the launch then asks only for its grid, %s, and may run "
                               "with fewer waves if that does not fit.",
                               name, bytes_exact(for_grid).text));
        remedy->changes[0].name = name;
        remedy->vram_bytes = for_grid;
    }
    advise_larger_reserve(patient);
    advise_smaller_grid(patient, diagnosis->free_bytes);
}

static void cure_pool_shortage(const struct patient *patient)
{
    const struct scratch_rules *rules = &patient->gpu->rules;
    if (patient->diagnosis->others_bytes)
        try_change(patient, set_to(HARDWARE_QUEUES_VARIABLE, 1), SHORT_PATHS,
                   "streams then share one queue, so that their launches take turns at the pool");
    try_full_pool(patient, SHORT_PATHS);
    try_unsetting(patient, SCRATCH_NO_RECLAIM, SHORT_PATHS,
                  "large kernels then ask only for their grid");
    advise_smaller_grid(
        patient,
        saturating_subtract(rules->pool_bytes, saturating_add(rules->reserve_bytes,
                                                              patient->diagnosis->others_bytes)));
    advise_smaller_frame(patient);
}

static void cure_stack(const struct patient *patient)
{
    const struct scratch_rules *rules = &patient->gpu->rules;
    struct dispatch_shape shape = patient->shape;
    shape.frame =
        smaller(shape.frame * STACK_GROWTH_FACTOR, sizing_largest_frame(rules, shape.wave));
    const struct prediction prediction = allocator_predict_first(rules, &shape);
    advise(patient,
           text_format(
               "Raise the stack with hipDeviceSetLimit(hipLimitStackSize, %" PRIu64 "), and "
               "further if that is not enough: a record cannot show how deep the calls go. "
               "The launch is then %s. VRAM: %s.%s",
               shape.frame, path_name(prediction.path), bytes_exact(prediction.bound_bytes).text,
               shape.frame > OLD_HIP_STACK_CAP
                   ? " HIP up to 6.3 silently cuts a stack to 16384 bytes."
                   : ""))
        ->vram_bytes = prediction.bound_bytes;
}

static void cure(const struct patient *patient)
{
    const struct diagnosis *diagnosis = patient->diagnosis;
    const struct scratch_rules *rules = &patient->gpu->rules;
    switch (diagnosis->trouble) {
    case TROUBLE_FRAME_TOO_LARGE:
        advise(patient,
               text_format("Bring the frame down to %" PRIu64 " bytes per lane. No setting "
                           "raises this maximum.",
                           sizing_largest_frame(rules, patient->kernel->wave)));
        break;
    case TROUBLE_VRAM_EXHAUSTED:
    case TROUBLE_POOL_EXHAUSTED:
    case TROUBLE_OCCUPANCY_CUT:
        (diagnosis_lacks_vram(diagnosis, rules) ? cure_vram_shortage : cure_pool_shortage)(patient);
        break;
    case TROUBLE_STACK_TOO_SMALL:
        cure_stack(patient);
        break;
    case TROUBLE_LIMIT_CROSSED:
    case TROUBLE_POOL_SHARE:
    case TROUBLE_POOL_CROWDED:
        cure_use_once(patient);
        break;
    case TROUBLE_DISPLACED:
        advise(patient, text_format("Apply the remedy for %s, or launch that on a stream with a "
                                    "queue of its own.",
                                    patient->explanation->kernels[diagnosis->displacer].name));
        break;
    case TROUBLE_RECLAIMED:
        advise(patient, text_format("Leave %s of VRAM unallocated, and keep the async limit at or "
                                    "above that.",
                                    bytes_exact(diagnosis->needed_bytes).text));
        break;
    default:
        break;
    }
}

void remedies_find(struct explanation *explanation)
{
    for (size_t i = 0; i < explanation->diagnosis_count; i++) {
        struct diagnosis *diagnosis = &explanation->diagnoses[i];
        const struct kernel_usage *kernel = &explanation->kernels[diagnosis->kernel];
        const struct patient patient = {
            .explanation = explanation,
            .diagnosis = diagnosis,
            .kernel = kernel,
            .gpu = &explanation->gpus[kernel->agent],
            .shape =
                timeline_dispatch_shape(&explanation->timeline->dispatches[diagnosis->dispatch]),
            .may_forecast = i < MAX_FORECAST_DIAGNOSES,
        };
        if (patient.gpu->policy)
            cure(&patient);
    }
}
