/* SPDX-License-Identifier: MIT */
#include "driver/judge/request.h"

#include <inttypes.h>

#include "common/size.h"
#include "driver/model/arithmetic.h"

static struct prediction predict_at(const struct request *request, uint64_t limit)
{
    struct scratch_rules rules = *request->rules;
    rules.use_once_limit = limit;
    return allocator_predict_request(&rules, &request->kept, &request->context, &request->shape);
}

static struct prediction predict(const struct request *request)
{
    struct prediction prediction = predict_at(request, request->limit.high);
    if (request->limit.low != request->limit.high)
        prediction.allowed |= predict_at(request, request->limit.low).allowed;
    return prediction;
}

static enum grant_check check_grant(const struct request *request,
                                    const struct prediction *prediction,
                                    const struct timeline_operation *alloc)
{
    struct scratch_rules rules = *request->rules;
    rules.use_once_limit = request->limit.high;
    return allocator_check_grant(&rules, prediction, &request->shape, alloc->path, alloc->bytes);
}

static void expect_prediction(struct finding *finding, const struct prediction *prediction)
{
    if (prediction->allowed != PATH_BIT(prediction->path))
        finding_expected(finding, "%s", path_set_format(prediction->allowed, " or ").text);
    else if (prediction->bound_bytes)
        finding_expected(finding, "%s, %" PRIu64 " bytes", path_name(prediction->path),
                         prediction->bound_bytes);
    else
        finding_expected(finding, "%s", path_name(prediction->path));
}

static void check_refusal(struct trial *trial, const struct request *request,
                          const struct prediction *prediction)
{
    size_t launch = trial_launch_of_dispatch(trial, request->dispatch);
    struct prediction alone = allocator_predict_first(request->rules, &request->shape);
    unsigned expected = trial_expected_paths(trial, launch);
    struct finding *finding = NULL;
    /* Without events, what the others hold is not known. */
    const unsigned allowed =
        prediction->allowed | (request->rules->events == EVENTS_NONE ? expected : 0);
    const bool may_lack_room =
        request->rules->events == EVENTS_NONE ||
        (prediction->allowed & (PATH_BIT(PATH_REDUCED) | PATH_BIT(PATH_REFUSED)));

    if (request->beside_use_once && may_lack_room && alone.path != PATH_REFUSED) {
        finding = trial_find(trial, SYMPTOM_REFUSED_INSTEAD_OF_WAITING, launch,
                             "a request for %s was refused while another queue held use-once "
                             "scratch that it was about to return",
                             size_format(alone.bound_bytes).text);
        finding_expected(finding, "a grant once that scratch is back");
    } else if (!(allowed & PATH_BIT(PATH_REFUSED))) {
        finding = trial_find(trial, SYMPTOM_UNEXPECTED_REFUSAL, launch,
                             "a request for %s was refused although there was room for it%s",
                             size_format(prediction->bound_bytes).text,
                             trial_phrase(trial, launch, TOPIC_REQUEST));
        expect_prediction(finding, prediction);
    } else if (expected && !(expected & PATH_BIT(PATH_REFUSED))) {
        finding = trial_find(trial, SYMPTOM_UNEXPECTED_REFUSAL, launch,
                             "the case leaves the runtime a way to run this launch");
        finding_expected(finding, "%s", path_set_format(expected, " or ").text);
    }
    finding_observed(finding, "out of resources");
}

/* What any runtime must give. Returns whether it did. */
static bool check_invariants(struct trial *trial, const struct request *request,
                             const struct scratch_demand *demand,
                             const struct timeline_operation *alloc)
{
    size_t launch = trial_launch_of_dispatch(trial, request->dispatch);
    uint64_t wave_bytes = request->shape.frame * request->shape.wave;
    uint64_t group_bytes = saturating_multiply(wave_bytes, demand->waves_per_group);
    uint64_t grid_bytes = saturating_multiply(
        wave_bytes, smaller(demand->waves, geometry_slots(&request->rules->gpu)));

    struct finding *finding;
    if (alloc->slots == 0 || alloc->bytes < group_bytes) {
        finding = trial_find(trial, SYMPTOM_UNDERSIZED_ALLOCATION, launch,
                             "the grant does not hold even one work-group");
        finding_expected(finding, "at least %" PRIu64 " bytes and 1 slot", group_bytes);
    } else if (request->context.cooperative && alloc->bytes < grid_bytes) {
        finding = trial_find(trial, SYMPTOM_COOPERATIVE_REDUCED, launch,
                             "a cooperative launch got room for fewer waves than it has");
        finding_expected(finding, "at least %" PRIu64 " bytes", grid_bytes);
    } else {
        return true;
    }
    finding_observed(finding, "%" PRIu64 " bytes and %" PRIu32 " slots", alloc->bytes,
                     alloc->slots);
    return false;
}

static void report_slots(struct trial *trial, const struct request *request,
                         const struct scratch_demand *demand,
                         const struct timeline_operation *alloc)
{
    finding_compare(trial_find(trial, SYMPTOM_WRONG_SLOTS,
                               trial_launch_of_dispatch(trial, request->dispatch),
                               "the runtime counted the grid's slots differently"),
                    demand->slots, alloc->slots, "slots");
}

static void check_policy(struct trial *trial, const struct request *request,
                         const struct prediction *prediction,
                         const struct timeline_operation *alloc)
{
    size_t launch = trial_launch_of_dispatch(trial, request->dispatch);
    const struct scratch_demand *demand = &prediction->demand;
    const char *release = trial->policy->name;
    const enum scratch_path path = alloc->path;
    const enum grant_check check = check_grant(request, prediction, alloc);

    if (check == GRANT_WRONG_PATH) {
        struct finding *finding = trial_find(
            trial, SYMPTOM_WRONG_PATH, launch, "by the policy of %s, %s%s", release,
            path_cause_text(prediction->cause), trial_phrase(trial, launch, TOPIC_REQUEST));
        expect_prediction(finding, prediction);
        finding_observed(finding, "%s, %" PRIu64 " bytes", path_name(path), alloc->bytes);
    } else if (check == GRANT_WRONG_SIZE) {
        finding_compare(trial_find(trial, SYMPTOM_WRONG_SIZE, launch,
                                   "the %s grant is not of the size that the policy of %s gives%s",
                                   path_name(path), release,
                                   trial_phrase(trial, launch, TOPIC_REQUEST)),
                        path == PATH_PRIMARY ? demand->retained_bytes : demand->use_once_bytes,
                        alloc->bytes, "bytes");
    } else if (alloc->slots != demand->slots) {
        report_slots(trial, request, demand, alloc);
    } else if (alloc->wave_bytes && alloc->wave_bytes != demand->wave_bytes) {
        finding_compare(trial_find(trial, SYMPTOM_WRONG_STRIDE, launch,
                                   "the queue was programmed with another size per wave"),
                        demand->wave_bytes, alloc->wave_bytes, "bytes per wave");
    }
}

/* A GPU that is too small for a case, or is in use by others, says nothing about the runtime. */
static bool check_gpu_had_room(struct trial *trial, const struct request *request,
                               const struct prediction *prediction,
                               const struct timeline_operation *alloc)
{
    size_t launch = trial_launch_of_dispatch(trial, request->dispatch);
    unsigned expected = trial_expected_paths(trial, launch);
    uint64_t free_bytes = saturating_add(alloc->free_bytes, alloc->failed ? 0 : alloc->bytes);
    uint64_t needed = expected & PATH_BIT(PATH_PRIMARY) ? prediction->demand.retained_bytes
                                                        : prediction->demand.use_once_bytes;
    if (!alloc->has_free_bytes || !expected || (expected & PATH_BIT(alloc->path)) ||
        request->beside_use_once || free_bytes >= needed || case_took_memory(trial->timeline))
        return true;
    trial_find(trial, SYMPTOM_DEVICE_OUT_OF_MEMORY, launch,
               "the launch needs %s of scratch, and the GPU has only %s free",
               size_format(needed).text, size_format(free_bytes).text);
    return false;
}

void request_check(struct trial *trial, const struct request *request,
                   const struct timeline_operation *alloc)
{
    struct prediction prediction = predict(request);
    if (!check_gpu_had_room(trial, request, &prediction, alloc))
        return;
    if (alloc->path == PATH_REFUSED) {
        check_refusal(trial, request, &prediction);
        if (alloc->end_line && alloc->slots != prediction.demand.slots)
            report_slots(trial, request, &prediction.demand, alloc);
    } else if (check_invariants(trial, request, &prediction.demand, alloc)) {
        check_policy(trial, request, &prediction, alloc);
    }
}

void request_check_refusal(struct trial *trial, const struct request *request)
{
    struct prediction prediction = predict(request);
    check_refusal(trial, request, &prediction);
}
